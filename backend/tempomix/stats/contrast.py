"""How one cluster's course in a condition differs from its course in the reference."""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline

from tempomix.stats.alignment import FEWEST_TIMES_FOR_A_DELAY, Alignment, Curve, align
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.held_out import Course, Errors

NEGLIGIBLE = 0.02
"""The share of a cluster's range by which conditions may differ, as a root mean square, and not
count as differing. Normalisation alone can err by as much, and no replicate would show it."""
ABSENT_BELOW = 0.25
"""A response is absent if it is under this share of the other condition's."""
LEAST_CORRELATION = 0.8
"""Below it the two curves have other shapes, which no delay describes."""
_MISFIT_BY_CHANCE = 1.5
"""Times its expectation, which the misfit of a true alignment exceeds about one time in five."""
_DRAWS = 400
_Z = special.ndtri(0.975)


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


class Likeness(NamedTuple):
    """The condition's response as the reference's, scaled and delayed."""

    size: Interval = Interval()
    delay: Interval = Interval()
    inverse_size: Interval = Interval()
    """Of the reference's response in the condition's, which is defined where the first is flat."""
    spread_ratio: float = np.nan
    """Of the condition's standard deviation over time to the reference's, whatever their shapes."""
    correlation: float = np.nan
    pace: float = np.nan
    """The change of size that moves the reference's curve as far as a unit of delay does."""
    step: float = np.nan
    """The shortest time between two of the reference's points."""


class Contrast(NamedTuple):
    differences: Differences
    likeness: Likeness = Likeness()
    p_value: float = np.nan
    gap: float = np.nan
    """The most that the root mean square difference may be, as a share of the cluster's range."""


def contrast(course: Course, design: Design, condition: int) -> Contrast:
    times, is_seen = design.group_times, np.isfinite(course.means)
    ours, theirs = (own[is_seen[own]] for own in map(design.groups_of, (0, condition)))
    if not len(ours) or not len(theirs):
        return Contrast(Differences(*np.empty((3, 0))))
    means, errors = np.nan_to_num(course.means), course.errors
    at, weights, doubts = _differencing(times, means, ours, theirs)
    values, likeness = weights @ means, _likeness(means, errors, times, ours, theirs)
    free = weights.any(axis=1)  # A shared start differs by nothing.
    if errors is None or not free.any():
        return Contrast(Differences(at, values, np.full(len(at), np.nan)), likeness)

    sources = weights @ errors.sources
    variances = ((sources * special.stdtrit(errors.freedom, 0.975)) ** 2).sum(axis=1)
    margins = np.sqrt(variances + (_Z * doubts) ** 2)
    reach = np.max([np.ptp(means[ours]), np.ptp(means[theirs]), 1e-9])
    errors = errors._replace(
        sources=np.hstack([sources, np.diag(doubts)]),
        freedom=np.r_[errors.freedom, np.full(len(at), np.inf)],
    )
    p_values = [_wald(values[free], errors._replace(sources=errors.sources[free]), reach)]
    # A change of size or of time is spread thinly over the time points, so each has its own test.
    if len(at) >= FEWEST_TIMES_FOR_A_DELAY and likeness.correlation >= LEAST_CORRELATION:
        curve = np.interp(at, times[ours], means[ours]) + values / 2
        p_values += _along_curve(values, errors, curve, np.gradient(curve, at), reach)
    return Contrast(
        Differences(at, values, margins),
        likeness,
        min(min(p_values) * len(p_values), 1),
        _rms(np.abs(values[free]) + margins[free]) / reach,
    )


def _differencing(
    times: FloatArray, means: FloatArray, ours: IntArray, theirs: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The times, the weights of the groups at each, and how far interpolation may be out there."""
    theirs = theirs[(times[ours[0]] <= times[theirs]) & (times[theirs] <= times[ours[-1]])]
    at, each = times[theirs], np.eye(len(times))
    between = np.transpose([np.interp(at, times[ours], own) for own in each[:, ours]])
    bent = CubicSpline(times[ours], means[ours])(at) if len(ours) > 1 else between @ means
    return at, each[theirs] - between, bent - between @ means


def _along_curve(
    values: FloatArray, errors: Errors, curve: FloatArray, slopes: FloatArray, reach: float
) -> list[float]:
    """Tests of the differences that a size and a delay would make.

    What these and a level leave over counts as noise, so one odd time point cannot pass for them.
    """
    n = len(values)
    ways = np.linalg.qr(np.column_stack([np.ones(n), curve, slopes]), "complete")[0].T / np.sqrt(n)
    parts, variances = ways @ values, ((ways @ errors.sources) ** 2).sum(axis=1)
    misfit = max(np.mean(parts[3:] ** 2 - variances[3:]), 0)
    excess = np.maximum(np.abs(parts[1:3]) - NEGLIGIBLE * reach, 0)
    scores = excess / np.sqrt(variances[1:3] + misfit)
    return list(2 * special.stdtr(errors.pooled_freedom, -scores))


def _wald(values: FloatArray, errors: Errors, reach: float) -> float:
    """The test of any difference, with each group's own variance and the freedom behind it."""
    sources, n = errors.sources, len(values)
    precision = np.linalg.pinv(sources @ sources.T, hermitian=True)
    excess = values * max(1 - NEGLIGIBLE * reach / (_rms(values) + 1e-12), 0)
    shares = ((precision @ sources) * sources).sum(axis=0)
    freedom = min(n / max((shares / errors.freedom).sum(), 1e-9), errors.pooled_freedom)
    return special.fdtrc(n, freedom, excess @ precision @ excess / n)


def _likeness(
    means: FloatArray, errors: Errors | None, times: FloatArray, ours: IntArray, theirs: IntArray
) -> Likeness:
    def curves(versions: FloatArray) -> tuple[Curve, Curve]:
        return Curve(times[ours], versions[ours]), Curve(times[theirs], versions[theirs])

    reference, other = curves(means[:, None])
    common = reference.within(other).values, other.within(reference).values
    if min(map(len, common)) < 2:
        return Likeness()
    ratio = (common[1].std() + 1e-12) / (common[0].std() + 1e-12)
    # Some delay would make noise look like a small response.
    has_delay = ABSENT_BELOW < ratio < 1 / ABSENT_BELOW
    has_delay = has_delay and align(reference, other, True).correlation[0] >= LEAST_CORRELATION
    noise = None if errors is None else curves(_noise(errors))
    best, intervals, is_pinned = _fitted(reference, other, noise, has_delay)
    # In a curve that is still rising at the end, a smaller size and a delay look alike.
    if not is_pinned:
        best, intervals, _ = _fitted(reference, other, noise, has_delay=False)
    steps = np.diff(times[ours])
    pace = (_rms(np.diff(means[ours]) / steps) + 1e-12) / (means[ours].std() + 1e-12)
    size, delay, inverse_size = intervals
    return Likeness(size, delay, inverse_size, ratio, best.correlation[0], pace, steps.min())


def _noise(errors: Errors) -> FloatArray:
    """(n_groups, n_draws). The seed is fixed, as the draws only stand in for an integral."""
    # A size or a delay rests on the samples of many groups, and a donor's level moves neither.
    widened = errors.sources * special.stdtrit(errors.pooled_freedom, 0.975) / _Z
    return widened @ np.random.default_rng(0).normal(size=(widened.shape[1], _DRAWS))


def _fitted(
    reference: Curve, other: Curve, noise: tuple[Curve, Curve] | None, has_delay: bool
) -> tuple[Alignment, list[Interval], bool]:
    """The best alignment, the intervals of its first three fields, and if the delay's has ends."""
    best = align(reference, other, has_delay)
    if noise is None:
        return best, [Interval(value[0]) for value in best[:3]], not best.is_at_limit[0]
    ours, theirs = (curve.values for curve in noise)
    # What a size and a delay do not explain makes them less certain, as noise would.
    expected = (theirs.var(axis=0, ddof=1) + best.size**2 * ours.var(axis=0, ddof=1)).mean()
    unexplained = np.sqrt(max(best.misfit[0] - _MISFIT_BY_CHANCE * expected, 0))
    theirs = theirs + unexplained * np.random.default_rng(1).normal(size=theirs.shape)
    drawn = align(
        reference._replace(values=reference.values + ours),
        other._replace(values=other.values + theirs),
        has_delay,
    )
    bent = align(reference, other, has_delay, CubicSpline)
    intervals = list(map(_interval, best[:3], drawn[:3], bent[:3]))
    return best, intervals, drawn.is_at_limit.mean() < 0.025


def _interval(best: FloatArray, draws: FloatArray, if_bent: FloatArray) -> Interval:
    """Nothing was measured between time points, so another line through them must be allowed."""
    below, above = np.hypot(np.quantile(draws, [0.025, 0.975]) - best, if_bent - best)
    return Interval(best[0], best[0] - below, best[0] + above)


def _rms(values: FloatArray) -> float:
    return np.sqrt(np.mean(values**2))
