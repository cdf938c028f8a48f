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
_ALIGNMENTS = 6  # rounds, after which the cut-offs hardly move
_FEWEST_PEAKS = 20  # at one time point, to show its cut-off
_CLEAR_COUNT = 20  # the scatter of lower genes is mostly counting noise
_PARTS = 6  # of the genes along an axis, so that the outermost fits in a small flat group
_STEADIER = 0.84  # simulations with half of the genes flat gave 0.85 or more
_FEWEST_GROUPS = 5  # fewer leave too little to scatter in, beside the level and an axis


def depth_by_design(size_factors: FloatArray, design: Design) -> tuple[float, float]:
    """The fold range of depth over the design, and the p-value of an F test that it has none.

    Depth has a mean for each group or, without replicates, a parabola in the rank of time.
    """
    if not design.is_replicated:
        return trend_of_depth(size_factors, design)
    return _range_and_test(np.log(size_factors), np.eye(design.n_groups)[design.group_of_sample])


def trend_of_depth(size_factors: FloatArray, design: Design) -> tuple[float, float]:
    """The same for the parabola alone, which still shows where replicates are out of step."""
    return _range_and_test(np.log(size_factors), np.vander(1.0 * _ranks_of_time(design), 3))


def _range_and_test(logs: FloatArray, predictors: FloatArray) -> tuple[float, float]:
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
    means = _means(normalized, _ranks_of_time(design))
    logs = np.log(np.where(means >= _LEAST_COUNT, means, np.nan))
    slopes = (np.arange(len(logs)) - (len(logs) - 1) / 2) @ logs
    changes = (row[~np.isnan(row)] for row in (*(logs[1:] - logs[0]), slopes))
    return [_percentiles(row) for row in changes if len(row) >= _FEWEST_GENES]


def peaks_have_floor(normalized: FloatArray, design: Design) -> bool:
    """Whether the genes' largest rises from the first time, or falls, are densest at the least."""
    means = _means(normalized, _ranks_of_time(design))
    logs = np.log1p(means[:, means.max(axis=0) >= 2 * _LEAST_COUNT])
    if logs.shape[1] < _FEWEST_GENES:
        return False
    changes = logs[1:] - logs[0]
    widths = (_widths(_percentiles(_aligned_peaks(way))) for way in (changes, -changes))
    return any(each[0] < _WIDEST_AT_A_CLIFF * each.min() for each in widths)


def is_steadiest_at_an_end(normalized: FloatArray, design: Design) -> bool:
    """Whether the genes at an end of a main axis of change scatter less than those taken for flat.

    The more a gene responds, the farther it strays from the shared course. So the flat genes are
    those that scatter least about the axis, wherever the size factors have put them on it.
    """
    logs = np.log1p(_means(normalized, design.group_of_sample))
    logs = logs[:, logs.all(axis=0) & (logs.mean(axis=0) >= np.log(_CLEAR_COUNT))]
    if logs.shape[1] < _FEWEST_GENES or len(logs) < _FEWEST_GROUPS:
        return False
    levels, n_end = logs.mean(axis=0), logs.shape[1] // _PARTS
    profiles, trend = logs - levels, np.vander(levels, 3)
    for scores in np.linalg.eigh(profiles @ profiles.T)[1].T[-2:] @ profiles:
        scatter = np.log((profiles**2).sum(axis=0) - scores**2 + 1e-9)
        scatter -= trend @ np.linalg.lstsq(trend, scatter)[0]
        middle = scatter[np.argsort(abs(scores))[:n_end]].mean()
        parts = np.array(
            [part.mean() for part in np.array_split(scatter[scores.argsort()], _PARTS)]
        )
        ends, inner = parts[[0, -1]], parts[[1, -2]]
        if ((ends < middle + np.log(_STEADIER)) & (ends < inner)).any():
            return True
    return False


def has_cliff(percentiles: FloatArray) -> bool:
    """Whether the genes are about densest right where they stop: at an end, or beside a gap."""
    inner, widths = percentiles[1:-1], _widths(percentiles)
    stops = np.concatenate([[True], np.diff(inner) > _GAP * widths.min(), [True]])
    is_at_a_stop = stops[: len(widths)] | stops[-len(widths) :]
    return bool((widths[is_at_a_stop] < _WIDEST_AT_A_CLIFF * widths.min()).any())


def is_lopsided(percentiles: FloatArray) -> bool:
    """Whether one tail reaches much farther from the median than the other."""
    reaches = abs(percentiles[[1, 99]] - percentiles[50])
    return bool(reaches.min() < _LOPSIDED * reaches.max())


def _aligned_peaks(changes: FloatArray) -> FloatArray:
    """Each gene's highest change, once the lowest peaks of all time points are made level.

    Errors in depth put a cut-off at another height for each time, which would blur it.
    """
    changes = changes - np.median(changes, axis=1, keepdims=True)
    for _ in range(_ALIGNMENTS):
        peaks, times = changes.max(axis=0), changes.argmax(axis=0)
        floor = _percentiles(peaks)[1]
        for time in np.flatnonzero(np.bincount(times) >= _FEWEST_PEAKS):
            changes[time] -= _percentiles(peaks[times == time])[2] - floor
    return changes.max(axis=0)


def _widths(percentiles: FloatArray) -> FloatArray:
    """Of a sliding window that leaves out the extremes. It is narrow where genes are dense."""
    return percentiles[1 + _WINDOW : -1] - percentiles[1 : -1 - _WINDOW]


def _percentiles(values: FloatArray) -> FloatArray:
    return np.sort(values)[np.arange(101) * (len(values) - 1) // 100]


def _means(normalized: FloatArray, groups: IntArray) -> FloatArray:
    """(n_groups, n_genes), with 0 where a gene has no value."""
    members, observed = np.eye(groups.max() + 1)[:, groups], ~np.isnan(normalized)
    return members @ np.where(observed, normalized, 0) / np.maximum(members @ observed, 1)


def _ranks_of_time(design: Design) -> IntArray:
    return np.unique(design.group_times, return_inverse=True)[1][design.group_of_sample]


def _f_tail(f: float, df: int, residual_df: int) -> float:
    """Paulson's normal approximation, as importing SciPy would slow every inspection."""
    above, below, root = 2 / (9 * df), 2 / (9 * residual_df), f ** (1 / 3)
    z = ((1 - below) * root - (1 - above)) / sqrt(below * root**2 + above)
    return erfc(z / sqrt(2)) / 2
