"""Comparing rows of numbers in which some are missing. NaN marks what cannot be had."""

import numpy as np

from tempomix.stats.arrays import FloatArray


@np.errstate(invalid="ignore", divide="ignore")
def observed_mean(values: FloatArray, axis: int = 1) -> FloatArray:
    """As `np.nanmean`, without its warning when nothing was observed."""
    return np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)


def centered(rows: FloatArray) -> FloatArray:
    return rows - observed_mean(rows)[:, None]


def standardized(rows: FloatArray) -> FloatArray:
    """Each row with mean 0 and standard deviation 1. A constant row is all 0."""
    deviations = centered(rows)
    return deviations / np.maximum(np.sqrt(observed_mean(deviations**2)), 1e-9)[:, None]


def directions(rows: FloatArray) -> FloatArray:
    """Rows whose products are correlations, if a missing cell is taken to be its row's mean."""
    rows = np.nan_to_num(standardized(rows))
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


@np.errstate(invalid="ignore", divide="ignore")
def correlations(left: FloatArray, right: FloatArray) -> FloatArray:
    """(n_left, n_right) Pearson correlations, each over the columns that both rows have."""
    (x, has_x), (y, has_y) = _filled(centered(left)), _filled(centered(right))
    n, sum_x, sum_y = has_x @ has_y.T, x @ has_y.T, has_x @ y.T
    spread_x, spread_y = x**2 @ has_y.T - sum_x**2 / n, has_x @ (y**2).T - sum_y**2 / n
    correlation = (x @ y.T - sum_x * sum_y / n) / np.sqrt(spread_x * spread_y)
    return np.where(np.minimum(spread_x, spread_y) > 1e-12, correlation.clip(-1, 1), np.nan)


@np.errstate(invalid="ignore", divide="ignore")
def distances(rows: FloatArray, curves: FloatArray) -> FloatArray:
    """(n_rows, n_curves) root mean square differences, over the columns that a row has."""
    x, has_x = _filled(rows)
    squares = (x**2).sum(axis=1)[:, None] - 2 * x @ curves.T + has_x @ (curves**2).T
    return np.sqrt(squares.clip(0) / has_x.sum(axis=1)[:, None])


def _filled(rows: FloatArray) -> tuple[FloatArray, FloatArray]:
    observed = ~np.isnan(rows)
    return np.where(observed, rows, 0.0), observed.astype(float)
