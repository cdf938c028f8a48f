"""From many p-values to how many of the genes that pass are flat all the same."""

import numpy as np

from tempomix.stats.arrays import FloatArray

FDR_TO_SHAPE_CLUSTERS = 0.1
"""With a larger share of flat genes among them, clusters would form out of their noise."""


def benjamini_hochberg(p_values: FloatArray) -> FloatArray:
    """As scipy.stats.false_discovery_control, whose import would double the command's start."""
    order = np.argsort(-p_values)
    ranks = np.arange(len(p_values), 0, -1)
    q_values = np.empty(len(p_values))
    q_values[order] = np.minimum.accumulate(p_values[order] * len(p_values) / ranks)
    return q_values


def passed_by_chance(q_values: FloatArray) -> bool:
    """Whether the genes that pass the test are so few that chance could have made them."""
    n_tested = np.isfinite(q_values).sum()
    fewest = min(np.clip(n_tested / 100, 3, 10), n_tested / 2)
    return bool(np.count_nonzero(q_values <= FDR_TO_SHAPE_CLUSTERS) < fewest)


def flat_share(p_values: FloatArray) -> float:
    """Storey's (2002) estimate: flat genes' p-values are uniform, and few others are above 0.5."""
    return float(min(1, (2 * np.count_nonzero(p_values > 0.5) + 2) / max(len(p_values), 1)))


def chances_of_flatness(p_values: FloatArray) -> FloatArray:
    """Local false discovery rates: how thinly p-values lie here, against how flat genes' would."""
    order = np.argsort(p_values)
    ranks = np.arange(len(order))
    reach = max(5, len(order) // 200)
    below, above = np.maximum(ranks - reach, 0), np.minimum(ranks + reach, len(order) - 1)
    spacings = (p_values[order[above]] - p_values[order[below]]) / np.maximum(above - below, 1)
    chances = np.empty(len(order))
    chances[order] = np.minimum(spacings * len(order) * flat_share(p_values), 1)
    return chances
