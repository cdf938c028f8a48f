"""Pairs of samples that clearly carry each other's labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.quality.sample_distances import SampleDistances, nearest

# Ratios of distances. A culture that runs a little fast or slow is like the next time point.
_CLEARLY_CLOSER, _CLEARLY_CLOSER_IF_NEXT = 1.4, 2.2
_CLEARLY_LONGER = 1.2  # a course that is only a little smoother may be the wrong one
_MOST_DISORDER = 1.2  # sound labels give about 1
# With more exchanges than these, shuffled labels could be put in some order too.
_MOST_SWAPS, _SAMPLES_PER_SWAP = 4, 12


class Swap(NamedTuple):
    pair: tuple[int, ...]
    rivals: tuple[int, ...] = ()
    """The other two samples, where the data cannot tell which of two pairs was swapped."""


def find_swaps(apart: SampleDistances) -> list[Swap]:
    """None, unless a few exchanges put the whole experiment in order."""
    swaps: list[Swap] = []
    while pair := _best_exchange(apart):
        if len(swaps) == min(_MOST_SWAPS, 1 + len(apart.groups) // _SAMPLES_PER_SWAP):
            return []
        swaps.append(_likelier(pair, apart.squares, apart.design))
        apart = replace(apart, design=_exchanged(apart.design, swaps[-1].pair))
    moved = [sample for swap in swaps for sample in (*swap.pair, *swap.rivals)]
    is_simple = swaps and len(set(moved)) == len(moved)
    return swaps if is_simple and _is_in_order(apart, moved) else []


def _best_exchange(apart: SampleDistances) -> tuple[int, ...]:
    """Of the pairs whose exchange makes both groups clearly tighter, the one that gains most."""
    squares, groups = apart.squares, apart.groups
    n_replicates = np.bincount(groups)[groups, None] - 1
    # Entry [a, b] is the mean squared distance from sample b to the replicates of sample a.
    misfits = ((_members(apart.design) @ squares)[groups] - squares) / np.maximum(n_replicates, 1)
    own = np.diag(misfits)[:, None]
    # The four farthest are left out, as a swap can part most of the replicates of a short course.
    to_own = np.sort(nearest(apart.same_group, apart.distances)[apart.replicated])
    usual = apart.unit * (np.median(to_own[:-4]) if len(to_own) > 4 else 1)
    # To be closer than replicates usually are, as one donor's samples can be, counts for nothing.
    factors = np.where(apart.next_in_time, _CLEARLY_CLOSER_IF_NEXT, _CLEARLY_CLOSER)
    fits_better = (factors**2 * np.maximum(misfits, usual**2) < own) & ~apart.same_group
    gains = np.where(fits_better & fits_better.T, own - misfits + (own - misfits).T, 0)
    return divmod(int(gains.argmax()), len(gains)) if gains.any() else ()


def _likelier(pair: tuple[int, ...], squares: FloatArray, design: Design) -> Swap:
    """With two replicates, exchanging either pair mends them. The smoother course tells which."""
    groups = design.group_of_sample
    others = tuple(np.setdiff1d(np.flatnonzero(np.isin(groups, groups[list(pair)])), pair).tolist())
    if len(others) > 2:
        return Swap(pair)
    ours, theirs = (_steps(squares, _exchanged(design, each)) for each in (pair, others))
    if ours.sum() > theirs.sum():
        pair, others, ours, theirs = others, pair, theirs, ours
    differ = ~np.isclose(ours, theirs)
    is_clear = theirs[differ].sum() > _CLEARLY_LONGER * ours[differ].sum()
    return Swap(pair, () if is_clear else others)


def _steps(squares: FloatArray, design: Design) -> FloatArray:
    """The distances between groups' means: along each curve, and across the curves at each time."""
    means = _members(design) / np.bincount(design.group_of_sample)[:, None]
    along = map(design.groups_of, range(design.n_conditions))
    across = (design.group_times == time for time in np.unique(design.group_times))
    steps = np.vstack([np.diff(means[groups], axis=0) for groups in (*along, *across)])
    return np.sqrt(np.maximum(-(steps @ squares * steps).sum(axis=1) / 2, 0))


def _is_in_order(apart: SampleDistances, moved: list[int]) -> bool:
    """Whether replicates are about the closest samples, as they are not under shuffled labels."""
    to_own = nearest(apart.same_group, apart.distances)
    to_any = nearest(apart.same_group | apart.other_donor, apart.distances)
    disorder = np.mean((to_own / to_any)[apart.replicated])
    return bool(disorder < _MOST_DISORDER and not any(sample in apart.twins for sample in moved))


def _exchanged(design: Design, pair: tuple[int, ...]) -> Design:
    groups: IntArray = design.group_of_sample.copy()
    groups[list(pair)] = groups[list(pair[::-1])]
    return replace(design, group_of_sample=groups)


def _members(design: Design) -> FloatArray:
    return 1.0 * (np.arange(design.n_groups)[:, None] == design.group_of_sample)
