import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import nan_euclidean_distances

from tempomix.stats.numerics.profiles import correlations, distances, standardized


@pytest.fixture(params=range(5))
def rows(request):
    rng = np.random.default_rng(request.param)
    values = rng.normal(rng.normal(0, 50, (30, 1)), 1, (30, 9))
    values[rng.random(values.shape) < 0.2] = np.nan
    values[0], values[1] = np.nan, 7.3
    return values


def test_correlations_are_pairwise_complete(rows):
    expected = pd.DataFrame(rows.T).corr().to_numpy()
    np.testing.assert_allclose(correlations(rows, rows), expected, atol=1e-8)


def test_distances_pass_over_missing_cells(rows):
    curves = np.arange(27.0).reshape(3, 9)
    expected = nan_euclidean_distances(rows, curves) / np.sqrt(9)
    np.testing.assert_allclose(distances(rows, curves), expected)


def test_standardized_rows_are_z_scores_and_a_constant_row_is_zero(rows):
    frame = pd.DataFrame(rows[2:].T)
    np.testing.assert_allclose(standardized(rows)[2:].T, (frame - frame.mean()) / frame.std(ddof=0))
    np.testing.assert_allclose(standardized(rows)[1], 0, atol=1e-4)
