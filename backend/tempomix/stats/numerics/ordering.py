"""An order of the genes that depends on their values alone, so that row order cannot matter."""

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.kernels import bits_of


def canonical_form(values: FloatArray, columns: IntArray) -> tuple[IntArray, FloatArray]:
    """The rows in order of a hash, and those columns of them as (n_samples, n_genes)."""
    values = np.require(values, float, ["C", "W"])
    order = np.argsort(_hashes(values, columns))
    return order, _gathered(values, order, columns)


def by_sample(values: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    """These rows and columns of a matrix, as (n_samples, n_genes)."""
    return _gathered(np.require(values, float, ["C", "W"]), rows, columns)


@kernel
def _hashes(values: FloatArray, columns: IntArray) -> IntArray:
    hashes = np.empty(len(values), np.int64)
    for j in range(len(values)):
        state = 0
        for column in columns:
            value = values[j, column]
            state = (state ^ (bits_of(value) if value == value else -1)) * 0x2545F4914F6CDD1D
            state ^= (state >> 32) & 0xFFFFFFFF
        hashes[j] = state
    return hashes


@kernel
def _gathered(values: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    gathered = np.empty((len(columns), len(rows)))
    for j, row in enumerate(rows):
        for s, column in enumerate(columns):
            gathered[s, j] = values[row, column]
    return gathered
