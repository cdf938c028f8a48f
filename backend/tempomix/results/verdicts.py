"""One word for how a cluster differs from the reference. It claims only what an interval shows."""

from typing import Literal

import numpy as np

from tempomix.stats.contrast import Contrast

Verdict = Literal[
    "same", "weaker", "stronger", "delayed", "advanced", "lost", "gained", "different", "unclear"
]

SAME_WITHIN = 0.25
"""A share of the cluster's range. A response of half the size differs by more than this."""
LOST_BELOW = 0.25
"""A share of the other condition's response."""
_LEAST_CORRELATION = 0.8
"""Below it the two curves have other shapes, which no size or delay describes."""


def verdict(contrast: Contrast, differs: bool) -> Verdict:
    size, delay = contrast.size, contrast.delay
    if not differs:
        return "same" if contrast.gap <= SAME_WITHIN else "unclear"
    if contrast.own_share <= LOST_BELOW:
        return "lost"
    if contrast.reference_share <= LOST_BELOW:
        return "gained"
    if not contrast.correlation >= _LEAST_CORRELATION:
        return "weaker" if contrast.own_share < 1 and size.lower > 0 else "different"
    # Each is the least change that its interval allows, as a rough share of the response.
    shown: dict[Verdict, float] = {
        "different": 0,
        "weaker": 1 - size.upper,
        "stronger": 1 - 1 / size.lower if size.lower > 0 else 0,
        "delayed": delay.lower * contrast.pace,
        "advanced": -delay.upper * contrast.pace,
    }
    return max(shown, key=lambda word: np.nan_to_num(shown[word]))
