"""One word for how a cluster differs from the reference. It claims only what an interval shows."""

from typing import Literal

import numpy as np

from tempomix.stats.contrast import ABSENT_BELOW, LEAST_CORRELATION, Contrast, Likeness

Verdict = Literal[
    "same", "weaker", "stronger", "delayed", "advanced", "lost", "gained", "different", "unclear"
]

SAME_WITHIN = 0.25
"""The share of the cluster's range that the ends of the differences' intervals must keep within."""
SAME_SIZE_WITHIN = 1.5
"""The factor that the size ratio's interval must keep within. A delay is held to as much."""


def verdict(contrast: Contrast, differs: bool) -> Verdict:
    likeness = contrast.likeness
    if differs:
        return _kind_of_difference(likeness)
    size, delay = likeness.size, likeness.delay
    # A size or a delay that could not be measured is NaN, and so does not object.
    may_differ = (
        size.lower < 1 / SAME_SIZE_WITHIN
        or size.upper > SAME_SIZE_WITHIN
        or max(-delay.lower, delay.upper) * likeness.pace > SAME_SIZE_WITHIN - 1
    )
    return "same" if contrast.gap <= SAME_WITHIN and not may_differ else "unclear"


def _kind_of_difference(likeness: Likeness) -> Verdict:
    size, delay, ratio = likeness.size, likeness.delay, likeness.spread_ratio
    if np.max(np.abs([ratio, *size])) <= ABSENT_BELOW:
        return "lost"
    if np.max(np.abs([1 / ratio, *likeness.inverse_size])) <= ABSENT_BELOW:
        return "gained"
    if not likeness.correlation >= LEAST_CORRELATION:
        # A faint response has little shape left to correlate.
        return "weaker" if ratio <= 2 * ABSENT_BELOW and size.upper < 1 else "different"
    # Each is the least change that its interval allows, as a share of the response.
    shown: dict[Verdict, float] = {
        "different": 0,
        "weaker": 1 - size.upper,
        "stronger": 1 - 1 / size.lower if size.lower > 0 else 0,
        "delayed": delay.lower * likeness.pace,
        "advanced": -delay.upper * likeness.pace,
    }
    return max(shown, key=lambda word: np.nan_to_num(shown[word]))
