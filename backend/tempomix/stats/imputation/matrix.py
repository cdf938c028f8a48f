"""What a method is given."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.design import Design


@dataclass(frozen=True)
class IncompleteMatrix:
    """Every gene has an observed value."""

    values: FloatArray
    """(n_samples, n_genes), NaN where missing."""
    kind: Literal["counts", "normalized", "continuous"]
    design: Design
    size_factors: FloatArray
    replicates: IntArray
    """A number for each sample. Samples that share it and a condition form a series."""
    batches: IntArray
    """A number for each sample's batch or donor, whose effect is used if it proves real."""

    @property
    def missing(self) -> BoolArray:
        return np.isnan(self.values)

    @property
    def n_genes(self) -> int:
        return self.values.shape[1]

    def take(self, genes: IntArray) -> Self:
        return replace(self, values=self.values.take(genes, axis=1))

    def subsample(self, size: int, rng: np.random.Generator) -> Self:
        """So many genes, and one more for any sample that they would leave empty."""
        genes, missing = some_genes(self.n_genes, size, rng), self.missing
        emptied = missing[:, genes].all(axis=1)
        return self.take(np.union1d(genes, missing[emptied].argmin(axis=1)))

    def log(self, values: FloatArray) -> FloatArray:
        """log(1 + value). Continuous values are on such a scale already."""
        return values if self.kind == "continuous" else np.log1p(values)

    def exp(self, logs: FloatArray) -> FloatArray:
        return logs if self.kind == "continuous" else np.expm1(logs)

    def completed(self, estimates: FloatArray) -> FloatArray:
        """The observed values, and in each gap its estimate, which may not be a negative amount."""
        if self.kind != "continuous":
            estimates = np.maximum(estimates, 0)
        return np.where(self.missing, estimates, self.values)


def some_genes(n_genes: int, size: int, rng: np.random.Generator) -> IntArray:
    """`size` of them in order, or all if there are no more."""
    return np.sort(rng.permutation(n_genes)[:size])
