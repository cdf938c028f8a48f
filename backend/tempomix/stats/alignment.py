"""One curve as another that is scaled and delayed: `level + size * reference(time - delay)`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from tempomix.stats.arrays import BoolArray, FloatArray

FEWEST_TIMES_FOR_A_DELAY = 4
"""Some level, size and delay would fit almost any three points."""
_LONGEST_DELAY = 0.4
"""As a share of the course. Beyond it, too little of the two curves is left to compare."""
_STEPS = 30

Interpolator = Callable[[FloatArray, FloatArray], Callable[[FloatArray], FloatArray]]


class Curve(NamedTuple):
    times: FloatArray
    values: FloatArray
    """(n_times, n) for n versions of it."""

    def within(self, other: "Curve") -> "Curve":
        inside = (other.times[0] <= self.times) & (self.times <= other.times[-1])
        return Curve(self.times[inside], self.values[inside])


class Alignment(NamedTuple):
    """An entry for each version."""

    size: FloatArray
    delay: FloatArray
    """NaN if none was sought, or the times are too few."""
    inverse_size: FloatArray
    """From the regression the other way round."""
    correlation: FloatArray
    misfit: FloatArray
    """The variance of what is left."""
    is_at_limit: BoolArray
    """Whether the delay is about the longest that was tried."""


def align(
    reference: Curve, other: Curve, has_delay: bool, through: Interpolator = PchipInterpolator
) -> Alignment:
    """It is always the earlier curve that is moved, as nothing is known beyond the last time."""
    ours, theirs = reference.within(other), other.within(reference)
    n_times = min(len(ours.times), len(theirs.times))
    has_delay = has_delay and n_times >= FEWEST_TIMES_FOR_A_DELAY
    # The steps are finest near 0, as the early time points usually are.
    longest = _LONGEST_DELAY * np.ptp(theirs.times) * has_delay
    lags = longest * np.linspace(0, 1, _STEPS + 1) ** 2

    def delayed(curve: Curve, times: FloatArray) -> FloatArray:
        return through(*curve)(np.maximum(times - lags[:, None], curve.times[0]))

    early = _moments(ours.values[None], delayed(other, ours.times)[:0:-1])
    late = _moments(delayed(reference, theirs.times), theirs.values[None])
    sizes, correlations, spreads = np.concatenate([early, late], axis=1)

    # A parabola through the best step and its neighbours finds the best delay between them.
    lowest, highest = (1, 2 * _STEPS - 1) if has_delay else (_STEPS + 1, _STEPS + 1)
    best = np.clip(correlations.argmax(axis=0), lowest, highest)
    near = best + np.arange(-1, 2)[:, None], np.arange(sizes.shape[1])
    before, at, after = correlations[near]
    shift = np.clip((after - before) / np.maximum(2 * (2 * at - before - after), 1e-15), -1, 1)
    shares = np.array([shift * (shift - 1) / 2, 1 - shift**2, shift * (shift + 1) / 2])
    size, correlation, spread = ((shares * x[near]).sum(0) for x in (sizes, correlations, spreads))
    step = (best + shift) / _STEPS - 1
    freedom = n_times - 2 - has_delay
    return Alignment(
        size,
        longest * step * np.abs(step) if has_delay else np.full(len(size), np.nan),
        correlation**2 / np.where(size == 0, np.inf, size),
        correlation,
        spread * np.maximum(1 - correlation**2, 0) / freedom if freedom else np.zeros(len(size)),
        np.abs(best - _STEPS) == _STEPS - 1,
    )


def _moments(x: FloatArray, y: FloatArray) -> FloatArray:
    """The slope, the correlation and the sum of squares of y, along the second axis."""
    x, y = (values - values.mean(axis=1, keepdims=True) for values in (x, y))
    xx, xy, yy = (np.einsum("ltn,ltn->ln", a, b) for a, b in ((x, x), (x, y), (y, y)))
    xx, yy = xx + 1e-18, yy + 1e-18
    return np.array(np.broadcast_arrays(xy / xx, xy / np.sqrt(xx * yy), yy))
