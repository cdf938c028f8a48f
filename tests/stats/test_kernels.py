import numpy as np
import pytest
from scipy import special

from tempomix.stats.numerics import kernels

POSITIVE = np.geomspace(1e-6, 1e12, 400)


@pytest.mark.parametrize(
    ("ours", "reference", "points"),
    [
        (kernels.exp, np.exp, np.linspace(-700, 700, 401)),
        (kernels.log, np.log, np.geomspace(1e-300, 1e300, 400)),
        (kernels.log_gamma, special.gammaln, POSITIVE),
        (kernels.digamma, special.digamma, POSITIVE),
        (kernels.trigamma, lambda x: special.polygamma(1, x), POSITIVE),
    ],
)
def test_special_functions_match_scipy(ours, reference, points):
    np.testing.assert_allclose([ours(x) for x in points], reference(points), rtol=1e-10, atol=1e-11)


def test_solve_each_matches_numpy():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(9, 5, 8))
    matrices, vectors = factors @ factors.mT, rng.normal(size=(9, 5))
    solved = vectors.T.copy()
    kernels.solve_each(matrices.T.copy(), solved, np.ones((5, 5), bool))
    np.testing.assert_allclose(solved.T, np.linalg.solve(matrices, vectors[..., None])[..., 0])
