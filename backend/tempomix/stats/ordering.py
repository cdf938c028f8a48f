"""An order of the genes that depends on their values alone, so that row order cannot matter."""

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.compilation import kernel
from tempomix.stats.kernels import bits_of


def canonical_form(values: FloatArray, columns: IntArray) -> tuple[IntArray, FloatArray]:
    """The rows in order of a hash, and those columns of them as (n_samples, n_genes)."""
    chosen = np.ascontiguousarray(values[:, columns], dtype=float)
    order = np.argsort(_hashes(chosen))
    return order, _transposed(chosen, order)


@kernel
def _hashes(values: FloatArray) -> IntArray:
    hashes = np.empty(len(values), np.int64)
    for j in range(len(values)):
        state = 0
        for value in values[j]:
            state = (state ^ (bits_of(value) if value == value else -1)) * 0x2545F4914F6CDD1D
            state ^= (state >> 32) & 0xFFFFFFFF
        hashes[j] = state
    return hashes


@kernel
def _transposed(values: FloatArray, order: IntArray) -> FloatArray:
    transposed = np.empty((values.shape[1], len(order)))
    for j, row in enumerate(order):
        for s in range(values.shape[1]):
            transposed[s, j] = values[row, s]
    return transposed
