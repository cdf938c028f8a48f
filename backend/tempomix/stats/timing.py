"""How far a curve moves, and when. The curves may be those of genes or of clusters."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.design import Design


class Timing(NamedTuple):
    """An entry for each curve. One that does not move has no times, and is not transient."""

    move: FloatArray
    """The largest change from the first time, with its sign. NaN if there is none to measure."""
    peak_time: FloatArray
    """When that is reached, be it a peak or a trough."""
    half_time: FloatArray
    """When half of it is first reached, on a straight line between two time points."""
    is_transient: BoolArray
    """Whether less than half of it is left at the last time."""


@np.errstate(invalid="ignore", divide="ignore")
def timing(curves: FloatArray, times: FloatArray) -> Timing:
    """`curves` is (n_curves, n_times) on a log-like scale, NaN where missing."""
    rows, changes = np.arange(len(curves)), curves - curves[:, :1]
    seen = ~np.isnan(changes)
    peak = np.fmax(np.abs(changes), 0).argmax(axis=1)
    move = np.where(seen[:, 1:].any(axis=1), changes[rows, peak], np.nan).astype(float)
    moves = np.abs(move) > 0

    progress = np.divide(changes, changes[rows, peak, None], out=changes)
    after = (progress >= 0.5).argmax(axis=1)
    before = _last(seen & (np.arange(len(times)) < after[:, None]))
    low, high = progress[rows, before], progress[rows, after]
    half_time = times[before] + (0.5 - low) / (high - low) * (times[after] - times[before])
    return Timing(
        move,
        np.where(moves, times[peak], np.nan),
        np.where(moves, half_time, np.nan),
        moves & (progress[rows, _last(seen)] < 0.5),
    )


def largest_response(profiles: FloatArray, design: Design) -> tuple[Timing, IntArray]:
    """For (n_curves, n_groups): the timing in the condition where each moves most, and which."""
    courses = map(design.groups_of, range(design.n_conditions))
    each = [timing(profiles.take(own, axis=1), design.group_times[own]) for own in courses]
    conditions = np.fmax(np.abs([one.move for one in each]), -1).argmax(axis=0)
    rows = np.arange(len(profiles))
    fields = (np.array(field)[conditions, rows] for field in zip(*each, strict=True))
    return Timing(*fields), conditions


def _last(marks: BoolArray) -> IntArray:
    return marks.shape[1] - 1 - marks[:, ::-1].argmax(axis=1)
