"""The mixture of Chu (2014): genes of a cluster share their mean counts and one dispersion.

A cluster's parameters are its curve's coefficients and then the log of its negative-binomial
size, which the Poisson family lacks. Means depend only on cluster and sample, so log-gamma terms
are needed once per distinct count, and the M-step needs only weighted sums.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.families import level_kernels as kernels

_NO_PARAMETERS = np.empty(0)


@dataclass
class LevelFamily:
    counts: FloatArray
    """(n_samples, n_genes), NaN where missing."""
    size_factors: FloatArray
    basis: FloatArray
    """(n_samples, n_coefficients)"""
    size_bounds: tuple[float, float] | None = (0.01, 10_000)
    """None for the Poisson family."""
    max_coefficient: float = 50

    def __post_init__(self) -> None:
        self.n_genes = self.counts.shape[1]
        self.n_backgrounds = 0
        counts, basis = np.ascontiguousarray(self.counts, float), np.ascontiguousarray(self.basis)
        self.table = kernels.tabulate(counts, np.log(self.size_factors), basis)
        limits = [(-self.max_coefficient, self.max_coefficient)] * self.basis.shape[1]
        limits += [tuple(np.log(self.size_bounds))] if self.size_bounds else []
        self.own_bounds = np.array(limits, dtype=float).T.copy()
        self.shared_bounds: FloatArray = np.empty((2, 0))
        self.n_uncertain = (len(limits), 0)
        self.projection = np.linalg.pinv(self.basis)

    @cached_property
    def features(self) -> FloatArray:
        """Log counts, in coordinates of the space that the curves span."""
        logs = np.log1p(self.counts / self.size_factors[:, None])
        logs = np.where(np.isnan(logs), np.nanmean(logs, axis=0), logs)
        return np.linalg.qr(self.basis)[0].T @ logs

    def subset(self, genes: IntArray) -> Self:
        return replace(self, counts=self.counts.take(genes, axis=1))

    def estimate(self, memberships: FloatArray) -> tuple[FloatArray, FloatArray]:
        sums = kernels.weighted_sums(self.table, memberships)
        means = (sums.counts + 0.1) / (sums.observed + 0.1) / self.size_factors
        guess = self._components(np.log(means), np.full(len(means), 2.0))
        return kernels.maximize(self.table, sums, guess, self.own_bounds), _NO_PARAMETERS

    def draw(self, n_clusters: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """Flat curves at the levels of random genes, with random sizes."""
        genes = rng.integers(self.n_genes, size=n_clusters)
        means = np.nanmean(self.counts[:, genes] / self.size_factors[:, None], axis=0)
        levels = np.log(means + 0.1) + rng.normal(0, 0.5, n_clusters)
        flat = np.outer(levels, np.ones(len(self.basis)))
        return self._components(flat, rng.uniform(0.5, 10, n_clusters)), _NO_PARAMETERS

    def at(self, components: FloatArray, shared: FloatArray) -> "LevelEvaluation":
        return LevelEvaluation(self, components)

    def _components(self, log_means: FloatArray, sizes: FloatArray) -> FloatArray:
        components = np.column_stack([log_means @ self.projection.T, np.log(sizes)])
        return np.clip(components[:, : self.n_uncertain[0]], *self.own_bounds)


class LevelEvaluation:
    def __init__(self, family: LevelFamily, components: FloatArray) -> None:
        self.table, self.bounds = family.table, family.own_bounds
        self.components = components
        self.log_densities = kernels.log_densities(self.table, components)

    def maximize(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        sums = kernels.weighted_sums(self.table, posteriors)
        return kernels.maximize(self.table, sums, self.components, self.bounds), _NO_PARAMETERS

    def gradient(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        sums = kernels.weighted_sums(self.table, posteriors)
        gradients = [
            kernels.objective(self.table, sums, cluster, parameters)[1]
            for cluster, parameters in enumerate(self.components)
        ]
        return np.array(gradients), _NO_PARAMETERS

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        parameters = self.components[cluster]
        memberships = np.zeros((1, self.log_densities.shape[1]))
        memberships[0, genes] = weights
        sums = kernels.weighted_sums(self.table, memberships)
        information = kernels.objective(self.table, sums, 0, parameters)[2]
        return kernels.gene_scores(self.table, parameters, genes), information
