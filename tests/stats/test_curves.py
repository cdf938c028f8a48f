import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from tempomix.stats.curves import curve_basis
from tempomix.stats.design import SHARED, Design

TIMES = np.array([0, 15, 30, 60, 120, 180, 240, 600.0])
ONE_CONDITION = Design.of_samples(TIMES, np.zeros(8, int))


def test_polynomial_coefficients_are_reported_on_the_users_time():
    basis = curve_basis(ONE_CONDITION, "polynomial", 3)
    coefficients = np.array([1.0, -2, 0.5, 0.3])
    expected = np.polynomial.polynomial.polyval(basis.times, basis.reported @ coefficients)
    np.testing.assert_allclose(basis.at_points @ coefficients, expected, atol=1e-10)


def test_a_full_spline_is_the_natural_spline_through_the_real_times():
    basis = curve_basis(ONE_CONDITION, "spline", 7)
    values = np.random.default_rng(0).normal(size=8)
    expected = CubicSpline(TIMES, values, bc_type="natural")(basis.times)
    np.testing.assert_allclose(basis.at_points @ values, expected, atol=1e-10)


@pytest.mark.parametrize(("kind", "n_free"), [("points", 14), ("spline", 8), ("polynomial", 4)])
def test_conditions_meet_at_a_shared_start_and_centre_together(kind, n_free):
    design = Design.of_samples(
        np.concatenate([TIMES, TIMES[1:]]), np.array([SHARED] + [0] * 7 + [1] * 7)
    )
    basis = curve_basis(design, kind, centred=True)
    first, second = basis.at_points[basis.times == 0]
    np.testing.assert_allclose(first, second, atol=1e-12)
    np.testing.assert_allclose(basis.at_groups.mean(axis=0), 0, atol=1e-12)
    assert basis.n_coefficients == np.linalg.matrix_rank(basis.at_groups) == n_free
