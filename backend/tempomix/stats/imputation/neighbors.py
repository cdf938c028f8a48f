"""KNNimpute (Troyanskaya et al. 2001).

The estimates are those of scikit-learn's KNNImputer, which takes minutes over a genome.
"""

from collections.abc import Callable

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.imputation.matrix import Matrix
from tempomix.stats.imputation.simple import sample_means
from tempomix.stats.kernels import BLOCK, inlined, kernel
from tempomix.stats.threads import thread_pool

_GENES_PER_TASK = 64


def nearest_genes(matrix: Matrix, n_neighbors: int, checkpoint: Callable[[], None]) -> FloatArray:
    """The mean of the nearest genes that have the sample, or of all if none can be compared."""
    estimates = sample_means(matrix).copy()
    incomplete = np.flatnonzero(matrix.missing.any(axis=0))
    tasks = np.array_split(incomplete, len(incomplete) // _GENES_PER_TASK + 1)
    blocks = _in_blocks(matrix.values)

    def fill(genes: IntArray) -> None:
        gaps, samples = np.nonzero(np.isnan(matrix.values[:, genes].T))
        ends = np.searchsorted(gaps, np.arange(len(genes) + 1))
        squares, donors = _search(blocks, genes, ends, samples.copy(), n_neighbors)
        theirs = np.where(np.isfinite(squares), matrix.values[samples[:, None], donors], np.nan)
        found = np.isfinite(squares[:, 0])
        estimates[samples[found], genes[gaps[found]]] = np.nanmean(theirs[found], axis=1)

    with thread_pool() as threads:
        for _ in threads.map(fill, tasks):
            checkpoint()
    return estimates


def _in_blocks(values: FloatArray) -> FloatArray:
    """(n_blocks, n_samples, BLOCK), padded with NaN, and scaled so that no square overflows."""
    scaled = np.ldexp(values, -np.frexp(np.nanmax(np.abs(values)))[1] + 40).astype(np.float32)
    padded = np.pad(scaled, [(0, 0), (0, -values.shape[1] % BLOCK)], constant_values=np.nan)
    return np.ascontiguousarray(padded.reshape(len(values), -1, BLOCK).swapaxes(0, 1))


@kernel
def _search(
    blocks: FloatArray, genes: IntArray, ends: IntArray, samples: IntArray, n_neighbors: int
) -> tuple[FloatArray, IntArray]:
    """For each gap, its nearest donors and their mean squared distances, nearest first.

    Gene `genes[g]` lacks `samples[ends[g]:ends[g + 1]]`.
    """
    nearest = np.full((len(samples), n_neighbors), np.inf)
    donors = np.zeros((len(samples), n_neighbors), np.int64)
    reach = np.full(len(genes), np.inf)
    squares, shared = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    zero, one = np.float32(0), np.float32(1)
    own = np.empty((len(genes), blocks.shape[1]), np.float32)
    for g, gene in enumerate(genes):
        for s in range(blocks.shape[1]):
            own[g, s] = blocks[gene // BLOCK, s, gene % BLOCK]

    for b, block in enumerate(blocks):
        for g in range(len(genes)):
            squares[:], shared[:] = zero, zero
            for s, value in enumerate(own[g]):
                for j in range(BLOCK if value == value else 0):
                    square = (block[s, j] - value) * (block[s, j] - value)
                    squares[j] += square if square == square else zero
                    shared[j] += one if square == square else zero
            for j in range(BLOCK):
                squares[j] /= shared[j]
            for j in range(BLOCK):
                if squares[j] < reach[g]:
                    reach[g] = 0.0
                    for gap in range(ends[g], ends[g + 1]):
                        if not np.isnan(block[samples[gap], j]):
                            _insert(nearest, donors, gap, squares[j], b * BLOCK + j)
                        reach[g] = max(reach[g], nearest[gap, -1])
    return nearest, donors


@inlined
def _insert(nearest: FloatArray, donors: IntArray, gap: int, square: float, donor: int) -> None:
    place = nearest.shape[1] - 1
    if square < nearest[gap, place]:
        while place and square < nearest[gap, place - 1]:
            nearest[gap, place], donors[gap, place] = (
                nearest[gap, place - 1],
                donors[gap, place - 1],
            )
            place -= 1
        nearest[gap, place], donors[gap, place] = square, donor
