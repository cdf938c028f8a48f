"""KNNimpute (Troyanskaya et al. 2001).

The estimates are those of scikit-learn's KNNImputer, which takes minutes over a genome.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.simple import sample_means
from tempomix.stats.numerics.compilation import inlined, kernel
from tempomix.stats.numerics.threads import parallel_map

_GENES_PER_TASK = 256
_DONORS_PER_BLOCK = 512
_ANY_DISTANCE = 1e33  # past any squared difference, and safe to sum in single precision


def nearest_genes(
    matrix: IncompleteMatrix, n_neighbors: int, checkpoint: Callable[[], None]
) -> FloatArray:
    """The mean of the nearest genes that have the sample, or of all if none can be compared.

    A gene's reach is the mean squared distance of its farthest neighbour so far. Whether a donor is
    within it is the sign of one dot product. Only those few donors are measured exactly.
    """
    estimates, observed = sample_means(matrix).copy(), np.ascontiguousarray(~matrix.missing.T)
    values, n_samples = np.nan_to_num(np.ascontiguousarray(matrix.values.T)), observed.shape[1]
    # By this much the products err on the near side, so that rounding loses no neighbour.
    slack = 8 * n_samples * float(np.finfo(np.float32).eps)
    squares = (1 - slack) * values**2
    powers = np.hstack([observed, values, squares], dtype=np.float32)

    def fill(genes: IntArray) -> None:
        checkpoint()
        gaps, samples = (index.copy() for index in np.nonzero(~observed[genes]))
        shape = len(gaps), n_neighbors
        ends = np.searchsorted(gaps, np.arange(len(genes) + 1))
        found = _Neighbors(genes, ends, samples, np.full(shape, np.inf), np.zeros(shape, int))
        own_squares, has = squares[genes], observed[genes]
        own = np.hstack([own_squares, -2 * values[genes], has], dtype=np.float32)
        reach = np.full(len(genes), _ANY_DISTANCE)
        for first in range(0, matrix.n_genes, _DONORS_PER_BLOCK):
            own[:, :n_samples] = own_squares - (1 + slack) * reach[:, None] * has
            excess = own @ powers[first : first + _DONORS_PER_BLOCK].T
            _keep_nearest(excess, first, values, observed, found, reach)
        is_found = np.isfinite(found.distances)
        theirs = np.where(is_found, values[found.donors, samples[:, None]], np.nan)
        filled = is_found[:, 0]
        estimates[samples[filled], genes[gaps[filled]]] = np.nanmean(theirs[filled], axis=1)

    incomplete = np.flatnonzero(matrix.missing.any(axis=0))
    tasks = np.array_split(incomplete, len(incomplete) // _GENES_PER_TASK + 1)
    parallel_map(fill, tasks)
    return estimates


class _Neighbors(NamedTuple):
    """The gaps of `genes[g]` are those from `ends[g]` up to `ends[g + 1]`."""

    genes: IntArray
    ends: IntArray
    samples: IntArray
    distances: FloatArray
    """(n_gaps, n_neighbors) nearest first."""
    donors: IntArray


@kernel
def _keep_nearest(
    excess: FloatArray,
    first: int,
    values: FloatArray,
    observed: BoolArray,
    found: _Neighbors,
    reach: FloatArray,
) -> None:
    """Merge a block of donors, numbered from `first`, into each gap's list, and draw in `reach`."""
    genes, ends, samples, nearest, donors = found
    last = nearest.shape[1] - 1
    for g, gene in enumerate(genes):
        n_near = 0
        for j in range(excess.shape[1]):
            n_near += excess[g, j] < 0
        if not (n_near and reach[g]):
            continue
        for j in range(excess.shape[1]):
            if excess[g, j] >= 0:
                continue
            donor = first + j
            distance = _mean_square(values[gene], values[donor], observed[gene], observed[donor])
            for gap in range(ends[g], ends[g + 1]):
                if distance < nearest[gap, last] and observed[donor, samples[gap]]:
                    place = last
                    while place and distance < nearest[gap, place - 1]:
                        nearest[gap, place] = nearest[gap, place - 1]
                        donors[gap, place] = donors[gap, place - 1]
                        place -= 1
                    nearest[gap, place], donors[gap, place] = distance, donor
        reach[g] = min(nearest[ends[g] : ends[g + 1], last].max(), _ANY_DISTANCE)


@inlined
def _mean_square(one: FloatArray, other: FloatArray, has: BoolArray, other_has: BoolArray) -> float:
    """Over the samples that both have."""
    total = n_shared = 0.0
    for s in range(len(one)):
        is_shared = 1.0 * (has[s] & other_has[s])
        total += is_shared * (one[s] - other[s]) ** 2
        n_shared += is_shared
    return total / n_shared if n_shared else np.inf
