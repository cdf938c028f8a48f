"""How one cluster's course in a condition differs from its course in the reference."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline, make_interp_spline

from tempomix.stats.alignment import Curve, align
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.held_out import Course

NEGLIGIBLE = 0.05
"""The share of a cluster's range by which conditions may differ, as a root mean square, and not
count as differing. Normalisation alone errs by as much, and no replicate would show it."""
_DRAWS = 400

_straight = partial(make_interp_spline, k=1)


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float = np.nan
    lower: float = np.nan
    upper: float = np.nan


class Differences(NamedTuple):
    """From the reference, at each of the condition's times that the reference's course spans."""

    times: FloatArray
    values: FloatArray
    margins: FloatArray
    """Half of each 95% interval."""


class Contrast(NamedTuple):
    differences: Differences
    p_value: float = np.nan
    size: Interval = Interval()
    delay: Interval = Interval()
    correlation: float = np.nan
    """Of the two curves, once one is delayed."""
    pace: float = np.nan
    """The change of size that moves the reference's curve as far as a unit of delay does."""
    gap: float = np.nan
    """The most that the root mean square difference may be, as a share of the cluster's range."""
    reference_share: float = np.nan
    """The most that the reference's response may be, as a share of the condition's."""
    own_share: float = np.nan
    """The reverse."""


def contrast(course: Course, design: Design, condition: int) -> Contrast:
    times, is_seen = design.group_times, np.isfinite(course.means)
    ours, theirs = (own[is_seen[own]] for own in map(design.groups_of, (0, condition)))
    if min(len(ours), len(theirs)) < 2:
        return Contrast(Differences(*np.empty((3, 0))))
    means = np.nan_to_num(course.means)
    at, weights, doubts = _differencing(times, means, ours, theirs)
    values = weights @ means
    reach = max(np.ptp(means[ours]), np.ptp(means[theirs]), 1e-9)
    found = Contrast(Differences(at, values, np.full(len(at), np.nan)))
    if course.sources is not None and weights.any():
        found = _tested(found.differences, weights, doubts, course, reach)

    reference, other = (Curve(times[own], means[own, None]) for own in (ours, theirs))
    if min(len(reference.within(other).times), len(other.within(reference).times)) < 2:
        return found
    return _aligned(found, course._replace(means=means), times, ours, theirs)


def _differencing(
    times: FloatArray, means: FloatArray, ours: IntArray, theirs: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The times, the weights of the groups at each, and how far interpolation may be out there."""
    theirs = theirs[(times[ours[0]] <= times[theirs]) & (times[theirs] <= times[ours[-1]])]
    at, each = times[theirs], np.eye(len(times))
    between = _straight(times[ours], each[ours])(at).round(12)
    return at, each[theirs] - between, CubicSpline(times[ours], means[ours])(at) - between @ means


def _tested(
    differences: Differences, weights: FloatArray, doubts: FloatArray, course: Course, reach: float
) -> Contrast:
    """Wald's test, with each group's own variance, and Welch's allowance for their being few."""
    assert course.sources is not None and course.freedom is not None
    sources = weights @ course.sources
    widened = sources * special.stdtrit(course.freedom, 0.975)
    margins = np.sqrt((widened**2).sum(axis=1) + (2 * doubts) ** 2)

    free = weights.any(axis=1)  # A shared start differs by nothing.
    values, sources, n = differences.values[free], sources[free], free.sum()
    precision = np.linalg.pinv(sources @ sources.T + np.diag(doubts[free] ** 2), hermitian=True)
    gap = np.sqrt(np.mean(values**2))
    excess = values * max(1 - NEGLIGIBLE * reach / max(gap, 1e-12), 0)
    shares = ((precision @ sources) * sources).sum(axis=0)
    freedom = min(n / max((shares / course.freedom).sum(), 1e-9), course.pooled_freedom)
    p_value = special.fdtrc(n, freedom, excess @ precision @ excess / n)
    widest = np.sqrt(np.mean((np.abs(values) + margins[free]) ** 2))
    return Contrast(differences._replace(margins=margins), p_value, gap=widest / reach)


def _aligned(
    found: Contrast, course: Course, times: FloatArray, ours: IntArray, theirs: IntArray
) -> Contrast:
    def curves(versions: FloatArray) -> tuple[Curve, Curve]:
        return Curve(times[ours], versions[ours]), Curve(times[theirs], versions[theirs])

    means = course.means[:, None]
    size, delay, correlation, misfit = (float(x[0]) for x in align(*curves(means)))
    found = found._replace(size=Interval(size), delay=Interval(delay), correlation=correlation)
    if course.sources is None or course.freedom is None:
        return found

    # The seed is fixed, as the draws only stand in for an integral.
    rng = np.random.default_rng(0)
    freedom = np.minimum(course.freedom * 2, course.pooled_freedom)
    widened = course.sources * special.stdtrit(freedom, 0.975) / special.ndtri(0.975)
    noise = widened @ rng.normal(size=(widened.shape[1], _DRAWS))
    reference, other = curves(means + noise)
    spreads = reference.within(other).values.std(0), other.within(reference).values.std(0)
    ratios = (spreads[1] + 1e-12) / (spreads[0] + 1e-12)

    # What a size and a delay do not explain makes them less certain, as noise would.
    expected = noise[theirs].var(axis=0, ddof=1) + size**2 * noise[ours].var(axis=0, ddof=1)
    unexplained = np.sqrt(max(misfit - expected.mean(), 0))
    other.values[:] += unexplained * rng.normal(size=other.values.shape)
    drawn, bent = align(reference, other), align(*curves(means), through=CubicSpline)
    slopes = np.diff(course.means[ours]) / np.diff(times[ours])
    return found._replace(
        size=_interval(size, drawn.size, bent.size[0]),
        delay=_interval(delay, drawn.delay, bent.delay[0]),
        pace=np.sqrt(np.mean(slopes**2)) / (means[ours].std() + 1e-12),
        reference_share=1 / np.quantile(ratios, 0.025),
        own_share=np.quantile(ratios, 0.975),
    )


def _interval(value: float, draws: FloatArray, if_bent: float) -> Interval:
    """Nothing was measured between time points, so another line through them must be allowed."""
    below, above = np.hypot(np.quantile(draws, [0.025, 0.975]) - value, if_bent - value)
    return Interval(value, value - below, value + above)
