"""The two passes over all genes that a full covariance needs, a cached block at a time."""

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.kernels import BLOCK, kernel


@kernel
def whitened_log_densities(
    values: FloatArray,
    means: FloatArray,
    whiteners: FloatArray,
    constants: FloatArray,
    out: FloatArray,
) -> None:
    """`whiteners` is (n_clusters or 1, rank, n_cells), and `constants` is as long."""
    n_genes, rank = values.shape[1], whiteners.shape[1]
    centres = np.zeros((len(means), rank))
    for k in range(len(means)):
        for r in range(rank):
            for c in range(len(values)):
                centres[k, r] += whiteners[min(k, len(whiteners) - 1), r, c] * means[k, c]
    for first in range(0, n_genes, BLOCK):
        block = _block(values, first)
        size = block.shape[1]
        white = np.empty((rank, size))
        for k in range(len(means)):
            if k < len(whiteners):
                np.dot(whiteners[k], block, white)
            target, constant = out[k, first : first + size], constants[min(k, len(constants) - 1)]
            for j in range(size):
                target[j] = constant
            for r in range(rank):
                centre = centres[k, r]
                for j in range(size):
                    target[j] -= 0.5 * (white[r, j] - centre) ** 2


@kernel
def second_moments(values: FloatArray, weights: FloatArray) -> FloatArray:
    """(len(weights), n_cells, n_cells) weighted sums of the products of two cells."""
    n_cells, n_genes = values.shape
    totals, part = np.zeros((len(weights), n_cells, n_cells)), np.empty((n_cells, n_cells))
    for first in range(0, n_genes, BLOCK):
        block = _block(values, first)
        weighted = np.empty_like(block)
        for k in range(len(weights)):
            own = weights[k, first : first + BLOCK]
            for c in range(n_cells):
                for j in range(len(own)):
                    weighted[c, j] = own[j] * block[c, j]
            np.dot(weighted, block.T, part)
            for a in range(n_cells):
                for b in range(n_cells):
                    totals[k, a, b] += part[a, b]
    return totals


@kernel
def _block(values: FloatArray, first: int) -> FloatArray:
    block = np.empty((len(values), min(BLOCK, values.shape[1] - first)))
    for c in range(len(values)):
        source = values[c, first : first + BLOCK]
        for j in range(len(source)):
            block[c, j] = source[j]
    return block
