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
"""The factor that the size ratio's interval must keep within."""
_SLIGHT = 0.05
"""An interval that shows a larger change rules out "same", even if the test falls short."""


def verdict(contrast: Contrast, differs: bool) -> Verdict:
    likeness = contrast.likeness
    if differs:
        return _kind_of_difference(likeness)
    size, delay = likeness.size, likeness.delay
    # A size or a delay that could not be measured is NaN, and so does not object.
    may_differ = (
        size.lower < 1 / SAME_SIZE_WITHIN
        or size.upper > SAME_SIZE_WITHIN
        or max(-delay.lower, delay.upper) > max(SAME_WITHIN / likeness.pace, likeness.step)
        or max(_least_changes(likeness).values()) > _SLIGHT
    )
    return "same" if contrast.gap <= SAME_WITHIN and not may_differ else "unclear"


def _kind_of_difference(likeness: Likeness) -> Verdict:
    size, ratio = likeness.size, likeness.spread_ratio
    if np.max(np.abs([ratio, *size])) <= ABSENT_BELOW:
        return "lost"
    if np.max(np.abs([1 / ratio, *likeness.inverse_size])) <= ABSENT_BELOW:
        return "gained"
    if not likeness.correlation >= LEAST_CORRELATION:
        # A faint response has little shape left to correlate.
        return "weaker" if ratio <= 2 * ABSENT_BELOW and size.upper < 1 else "different"
    shown = _least_changes(likeness)
    return max(shown, key=shown.__getitem__)


def _least_changes(likeness: Likeness) -> dict[Verdict, float]:
    """What each interval shows at the least, as a share of the response. The first wins a tie."""
    size, delay = likeness.size, likeness.delay
    changes: dict[Verdict, float] = {
        "different": 0,
        "weaker": 1 - size.upper,
        "stronger": 1 - 1 / size.lower if size.lower > 0 else 0,
        "delayed": delay.lower * likeness.pace,
        "advanced": -delay.upper * likeness.pace,
    }
    return {word: np.nan_to_num(change) for word, change in changes.items()}
