"""Signs that the genes of a matrix were chosen for their change, which biases size factors."""

from math import erfc, sqrt

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design

_LEAST_COUNT = 5  # a ratio of smaller counts is mostly noise
_FEWEST_GENES = 300  # the 1% quantile of fewer is one or two genes
_WINDOW = 9  # percentiles
# The window at the foot of a normal distribution is 4.6 times as wide as that at its peak.
_WIDEST_AT_A_CLIFF = 1.8
_GAP = 2.0  # one percentile that spans so many of the densest windows
_LOPSIDED = 1 / 3  # whole matrices of under 10,000 genes gave 0.41 or more


def depth_by_design(size_factors: FloatArray, design: Design) -> tuple[float, float]:
    """The fold range of depth over the design, and the p-value of an F test that it has none.

    Depth has a mean for each group or, without replicates, a parabola in the rank of time.
    """
    logs = np.log(size_factors)
    predictors = np.eye(design.n_groups)[design.group_of_sample]
    if not design.is_replicated:
        predictors = np.vander(_ranks_of_time(design).astype(float), 3)
    coefficients, _, rank, _ = np.linalg.lstsq(predictors, logs)
    fitted = predictors @ coefficients
    df, residual_df = int(rank) - 1, len(logs) - int(rank)
    if not (df and residual_df):
        return 1.0, 1.0
    f = (fitted.var() / df) / ((logs - fitted).var() / residual_df + 1e-12)
    return float(np.exp(np.ptp(fitted))), _f_tail(f, df, residual_df)


def percentiles_of_change(normalized: FloatArray, design: Design) -> list[FloatArray]:
    """The 101 percentiles of the genes' log changes to each later time, and of their slopes.

    An error in depth shifts all genes' changes alike, so their spread keeps the mark of a
    selection. `normalized` is (n_samples, n_genes).
    """
    ranks = _ranks_of_time(design)
    at_time = 1.0 * (np.arange(ranks.max() + 1)[:, None] == ranks)
    observed = ~np.isnan(normalized)
    means = at_time @ np.where(observed, normalized, 0) / np.maximum(at_time @ observed, 1)
    logs = np.log(np.where(means >= _LEAST_COUNT, means, np.nan))
    slopes = (np.arange(len(logs)) - (len(logs) - 1) / 2) @ logs
    changes = (np.sort(row[~np.isnan(row)]) for row in (*(logs[1:] - logs[0]), slopes))
    return [
        row[np.linspace(0, len(row) - 1, 101).astype(int)]
        for row in changes
        if len(row) >= _FEWEST_GENES
    ]


def has_cliff(percentiles: FloatArray) -> bool:
    """Whether the genes are about densest right where they stop: at an end, or beside a gap."""
    inner = percentiles[1:-1]
    widths = inner[_WINDOW:] - inner[:-_WINDOW]
    stops = np.concatenate([[True], np.diff(inner) > _GAP * widths.min(), [True]])
    is_at_a_stop = stops[: len(widths)] | stops[-len(widths) :]
    return bool((widths[is_at_a_stop] < _WIDEST_AT_A_CLIFF * widths.min()).any())


def is_lopsided(percentiles: FloatArray) -> bool:
    """Whether one tail reaches much farther from the median than the other."""
    reaches = abs(percentiles[[1, 99]] - percentiles[50])
    return bool(reaches.min() < _LOPSIDED * reaches.max())


def _ranks_of_time(design: Design) -> IntArray:
    return np.unique(design.group_times, return_inverse=True)[1][design.group_of_sample]


def _f_tail(f: float, df: int, residual_df: int) -> float:
    """Paulson's normal approximation, as importing SciPy would slow every inspection."""
    above, below, root = 2 / (9 * df), 2 / (9 * residual_df), f ** (1 / 3)
    z = ((1 - below) * root - (1 - above)) / sqrt(below * root**2 + above)
    return erfc(z / sqrt(2)) / 2
