"""How far two partitions agree, from their cross-table (Hubert and Arabie 1985).

scikit-learn's functions start from the labels and take some 10 ms each on a genome, and one figure
needs a hundred.
"""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import IntArray


class RandIndices(NamedTuple):
    rand: float
    """The share of pairs of genes that are together in both, or apart in both."""
    adjusted: float
    """The same, moved so that chance scores 0."""


def rand_indices(table: IntArray) -> RandIndices:
    """Both are NaN if there is no pair of genes."""
    both, first, second, total = (
        float(np.sum(counts * (counts - 1.0)) / 2)
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    if not total:
        return RandIndices(np.nan, np.nan)
    by_chance, at_best = first * second / total, (first + second) / 2
    adjusted = 1.0 if both == at_best else (both - by_chance) / (at_best - by_chance)
    return RandIndices(1 - (first + second - 2 * both) / total, adjusted)
