"""KNNimpute (Troyanskaya et al. 2001).

The estimates are those of scikit-learn's KNNImputer, which takes minutes over a genome.
"""

from collections.abc import Callable

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.imputation.matrix import Matrix
from tempomix.stats.imputation.simple import sample_means
from tempomix.stats.kernels import kernel
from tempomix.stats.threads import thread_pool

_GENES_PER_TASK = 256
_DONORS_PER_BLOCK = 512


def nearest_genes(matrix: Matrix, n_neighbors: int, checkpoint: Callable[[], None]) -> FloatArray:
    """The mean of the nearest genes that have the sample, or of all if none can be compared."""
    estimates, observed = sample_means(matrix).copy(), np.ascontiguousarray(~matrix.missing.T)
    values, weights = np.nan_to_num(matrix.values.T), observed.astype(np.float32)
    # Over the samples that two genes share, their squared distance is one dot product.
    powers = np.hstack([weights, values, values**2])

    def fill(genes: IntArray) -> None:
        gaps, samples = (index.copy() for index in np.nonzero(~observed[genes]))
        ends = np.searchsorted(gaps, np.arange(len(genes) + 1))
        own = np.hstack([values[genes] ** 2, -2 * values[genes], weights[genes]])
        nearest = np.full((len(gaps), n_neighbors), np.inf)
        donors = np.zeros(nearest.shape, int)
        for first in range(0, matrix.n_genes, _DONORS_PER_BLOCK):
            block = slice(first, first + _DONORS_PER_BLOCK)
            squares, shared = own @ powers[block].T, weights[genes] @ weights[block].T
            _keep_nearest(squares, shared, first, observed, ends, samples, nearest, donors)
        theirs = np.where(np.isfinite(nearest), values[donors, samples[:, None]], np.nan)
        found = np.isfinite(nearest[:, 0])
        estimates[samples[found], genes[gaps[found]]] = np.nanmean(theirs[found], axis=1)

    incomplete = np.flatnonzero(matrix.missing.any(axis=0))
    tasks = np.array_split(incomplete, len(incomplete) // _GENES_PER_TASK + 1)
    with thread_pool() as threads:
        for _ in threads.map(fill, tasks):
            checkpoint()
    return estimates


@kernel
def _keep_nearest(
    squares: FloatArray,
    shared: FloatArray,
    first: int,
    observed: BoolArray,
    ends: IntArray,
    samples: IntArray,
    nearest: FloatArray,
    donors: IntArray,
) -> None:
    """Merge a block of donors, numbered from `first`, into each gap's sorted list of the nearest.

    Row g of `squares` and `shared` is the gene that lacks `samples[ends[g]:ends[g + 1]]`.
    """
    last = nearest.shape[1] - 1
    for g in range(len(squares)):
        reach = 0.0
        for gap in range(ends[g], ends[g + 1]):
            reach = max(reach, nearest[gap, last])
        for j in range(squares.shape[1]):
            if not squares[g, j] < reach * shared[g, j]:
                continue
            distance, reach = max(squares[g, j] / shared[g, j], 0.0), 0.0
            for gap in range(ends[g], ends[g + 1]):
                if distance < nearest[gap, last] and observed[first + j, samples[gap]]:
                    place = last
                    while place and distance < nearest[gap, place - 1]:
                        nearest[gap, place] = nearest[gap, place - 1]
                        donors[gap, place] = donors[gap, place - 1]
                        place -= 1
                    nearest[gap, place], donors[gap, place] = distance, first + j
                reach = max(reach, nearest[gap, last])
