"""Missing cells under a multivariate normal, worked from its precision matrix.

Only the block of the precision that belongs to a gene's missing cells is factorised, so a gene
costs in step with what it lacks. The precision may be singular, which leaves a direction such as
the gene's level free.
"""

from typing import NamedTuple, Self

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.numerics.compilation import inlined, kernel

_NEGLIGIBLE_WEIGHT = 1e-12


class Gaps(NamedTuple):
    """The incomplete genes. Those with the same gaps are neighbours, and share the work."""

    genes: IntArray
    values: FloatArray
    """(n_incomplete, n_dims), with any number in the missing cells."""
    repeats: BoolArray
    """(n_incomplete,) whether the gene lacks just what the one before it does."""
    starts: IntArray
    """(n_incomplete + 1,) where each gene's entries begin in the next two."""
    gap_genes: IntArray
    gap_cells: IntArray

    @classmethod
    def of(cls, values: FloatArray, missing: BoolArray) -> Self:
        """Both are (n_dims, n_genes)."""
        genes = np.flatnonzero(missing.any(axis=0))
        genes = genes[np.lexsort(np.packbits(missing[:, genes], axis=0))]
        patterns = missing.T[genes]
        repeats = np.append(False, (patterns[1:] == patterns[:-1]).all(axis=1))[: len(genes)]
        starts = np.append(0, np.cumsum(patterns.sum(axis=1)))
        rows, dimensions = np.nonzero(patterns)
        return cls(genes, values.T[genes], repeats, starts, genes[rows], dimensions.copy())

    def per_gene(self, entries: FloatArray) -> FloatArray:
        """(n_incomplete,) sums of an array that has an entry for each missing cell."""
        return np.add.reduceat(entries, self.starts[:-1])

    def shifted(self, values: FloatArray, shifts: FloatArray) -> FloatArray:
        completed = values.copy()
        completed[self.gap_cells, self.gap_genes] += shifts
        return completed


class Conditionals(NamedTuple):
    shifts: FloatArray
    """For each missing cell, from the number that it holds to its conditional mean."""
    pivots: FloatArray
    """For each missing cell. A gene's product is the determinant of its block."""
    gains: FloatArray
    """(n_incomplete,) how far the shifts lower the squared Mahalanobis distance."""


def complete(
    gaps: Gaps, mean: FloatArray, precision: FloatArray, normals: FloatArray | None = None
) -> Conditionals:
    """With a standard normal number for each missing cell, the shifts lead to a random draw."""
    normals = np.zeros(len(gaps.gap_cells)) if normals is None else normals
    return Conditionals(*_complete(gaps, mean, precision, normals))


@kernel
def _complete(
    gaps: Gaps, mean: FloatArray, precision: FloatArray, normals: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    shifts, pivots = np.empty(len(normals)), np.empty(len(normals))
    gains = np.zeros(len(gaps.genes))
    factor, values, dimensions = np.empty_like(precision), gaps.values, gaps.gap_cells
    for j in range(len(gains)):
        first, size = gaps.starts[j], gaps.starts[j + 1] - gaps.starts[j]
        if not gaps.repeats[j]:
            _factorize(precision, dimensions, first, size, factor)
        for a in range(size):
            pull, dimension = 0.0, dimensions[first + a]
            for c in range(len(mean)):
                pull += precision[dimension, c] * (mean[c] - values[j, c])
            for b in range(a):
                pull -= factor[a, b] * shifts[first + b]
            shifts[first + a] = pull / factor[a, a]
            pivots[first + a] = factor[a, a] ** 2
            gains[j] += shifts[first + a] ** 2
        for a in range(size - 1, -1, -1):
            shift = shifts[first + a] + normals[first + a]
            for b in range(a + 1, size):
                shift -= factor[b, a] * shifts[first + b]
            shifts[first + a] = shift / factor[a, a]
    return shifts, pivots, gains


@kernel
def conditional_covariance(gaps: Gaps, precision: FloatArray, weights: FloatArray) -> FloatArray:
    """(n_dims, n_dims) the weighted sum over genes of their missing cells' covariances."""
    total, dimensions = np.zeros_like(precision), gaps.gap_cells
    factor, inverse = np.empty_like(precision), np.zeros_like(precision)
    weight = 0.0
    for j in range(len(gaps.genes) - 1, -1, -1):
        weight += weights[gaps.genes[j]]
        if gaps.repeats[j]:
            continue
        first, size = gaps.starts[j], gaps.starts[j + 1] - gaps.starts[j]
        if weight > _NEGLIGIBLE_WEIGHT:
            _factorize(precision, dimensions, first, size, factor)
            _invert(factor, size, inverse)
            for a in range(size):
                for b in range(size):
                    product = 0.0
                    for c in range(max(a, b), size):
                        product += inverse[c, a] * inverse[c, b]
                    total[dimensions[first + a], dimensions[first + b]] += weight * product
        weight = 0.0
    return total


@kernel
def inverse_factors(covariances: FloatArray) -> FloatArray:
    """The inverse of each Cholesky factor. Where NumPy would raise, that one alone holds NaN."""
    size = covariances.shape[1]
    inverses, factor = np.zeros_like(covariances), np.empty((size, size))
    dimensions = np.arange(size)
    for k in range(len(covariances)):
        _factorize(covariances[k], dimensions, 0, size, factor)
        _invert(factor, size, inverses[k])
    return inverses


@inlined
def _factorize(
    matrix: FloatArray, dimensions: IntArray, first: int, size: int, factor: FloatArray
) -> None:
    for a in range(size):
        for b in range(a + 1):
            rest = matrix[dimensions[first + a], dimensions[first + b]]
            for c in range(b):
                rest -= factor[a, c] * factor[b, c]
            factor[a, b] = np.sqrt(rest) if a == b else rest / factor[b, b]


@inlined
def _invert(factor: FloatArray, size: int, inverse: FloatArray) -> None:
    for a in range(size):
        inverse[a, a] = 1 / factor[a, a]
        for b in range(a):
            rest = 0.0
            for c in range(b, a):
                rest -= factor[a, c] * inverse[c, b]
            inverse[a, b] = rest * inverse[a, a]
