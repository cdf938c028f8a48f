"""When each cluster is highest, which gives it its number."""

import numpy as np

from tempomix.experiment.layout import Layout
from tempomix.stats.arrays import FloatArray, IntArray


def peak_times(curves: FloatArray, layout: Layout) -> FloatArray:
    return layout.design.group_times[np.nanargmax(_where_it_moves(curves, layout), axis=1)]


def peak_order(curves: FloatArray, layout: Layout) -> IntArray:
    """By the time of the highest value; among equals, by the curve's centre of mass in time."""
    moving = _where_it_moves(curves, layout)
    heights = np.nan_to_num(moving - np.nanmin(moving, axis=1, keepdims=True) + 1e-12)
    ranks = np.unique(layout.design.group_times, return_inverse=True)[1]
    return np.lexsort((heights @ ranks / heights.sum(axis=1), peak_times(curves, layout)))


def _where_it_moves(curves: FloatArray, layout: Layout) -> FloatArray:
    """NaN outside the condition with the widest range, as the top of a flat control is noise."""
    # Analyses of format 1 have no reference, and keep the numbers that all conditions gave them.
    if layout.reference is None:
        return curves
    design = layout.design
    courses = [design.groups_of(condition) for condition in range(design.n_conditions)]
    widest = np.argmax([np.ptp(curves[:, own], axis=1) for own in courses], axis=0)
    members = np.array([np.isin(np.arange(design.n_groups), own) for own in courses])
    return np.where(members[widest], curves, np.nan)
