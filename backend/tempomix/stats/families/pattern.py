"""Genes of a cluster share a centred curve; each keeps its own level, amplitude and dispersion.

Given cluster k, gene j's pooled count in group c is negative binomial with mean
`exposure * exp(level[k, j] + amplitude[j] * curve[k, c])`, the level being profiled out. One shared
parameter, the spread (tau squared), adds `expm1(spread * amplitude**2)` to every dispersion.
"""

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Self

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.families import pattern_kernels as kernels
from tempomix.stats.numerics.threads import over_genes
from tempomix.stats.pooling import Pooled, log_profiles

_LARGEST_COEFFICIENT = 30.0
_LARGEST_SPREAD = 4.0
_LONGEST_STEP = 1.0


@dataclass
class PatternFamily:
    pooled: Pooled
    basis: FloatArray
    """(n_groups, n_coefficients), each column with mean 0."""
    scaled: bool = True
    """False for the fold-change model, in which every amplitude is 1."""

    def __post_init__(self) -> None:
        self.n_genes = self.pooled.counts.shape[1]
        self.n_backgrounds = 0
        n_coefficients = self.basis.shape[1]
        self.n_uncertain = (n_coefficients, 1)
        self.own_bounds = np.outer([-1, 1], np.full(n_coefficients, _LARGEST_COEFFICIENT))
        self.shared_bounds = np.array([[0.0], [_LARGEST_SPREAD]])

        self.features, noise, amplitudes = log_profiles(self.pooled)
        amplitudes = amplitudes if self.scaled else np.ones(self.n_genes)
        self.features /= amplitudes
        self.genes = kernels.Genes(*self.pooled, amplitudes, kernels.constants(self.pooled))
        self.projection = np.linalg.pinv(self.basis)
        # A feature's variance is part sampling noise, and part left for curves and spread.
        self.noise = noise / amplitudes**2
        self.signal = (self.features**2).mean() - self.noise.mean()

    def subset(self, genes: IntArray) -> Self:
        return replace(self, pooled=self.pooled.take(genes))

    def estimate(self, memberships: FloatArray) -> tuple[FloatArray, FloatArray]:
        sizes = memberships.sum(axis=1) + 1e-9
        centres = memberships @ self.features.T / sizes[:, None]
        spread = self.signal - sizes @ (centres**2).mean(axis=1) / sizes.sum()
        return centres @ self.projection.T, np.array([max(spread, 0.02)])

    def draw(self, n_clusters: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """The curves of random genes."""
        curves = self.features[:, rng.integers(self.n_genes, size=n_clusters)].T
        return curves @ self.projection.T, rng.uniform(0.1, 1, size=1)

    def at(self, components: FloatArray, shared: FloatArray) -> "PatternEvaluation":
        return PatternEvaluation(self, components, shared)


class PatternEvaluation:
    def __init__(self, family: PatternFamily, components: FloatArray, shared: FloatArray) -> None:
        self.genes, self.basis = family.genes, family.basis
        self.components, self.spread = components, float(shared[0])
        self.curves = components @ self.basis.T
        out = np.empty((3, len(components), family.n_genes))
        fill = partial(kernels.log_densities, self.genes, self.curves, self.spread, out)
        self.spread_information = sum(over_genes(fill, family.n_genes))
        self.log_densities, self.levels, self.spread_scores = out[0], out[1], out[2]

    def maximize(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """One Newton step, on a curvature that errs on the high side."""
        scores, weights, spread_score = self._sums(posteriors)
        weights += 1e-9
        centred = self.basis - (weights @ self.basis / weights.sum(axis=1)[:, None])[:, None]
        curvature = (centred.mT * weights[:, None]) @ centred
        steps = np.linalg.solve(curvature, (scores @ self.basis)[..., None])[..., 0]
        steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        spread = self.spread + spread_score / self.spread_information
        spread = min(max(spread, self.spread / 10), _LARGEST_SPREAD)
        return self.components + steps, np.array([spread])

    def gradient(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        scores, _, spread_score = self._sums(posteriors)
        return scores @ self.basis, np.array([spread_score])

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        chosen = kernels.Genes(*(field.take(genes, axis=-1) for field in self.genes))
        scores, couplings, information = kernels.gene_derivatives(
            chosen, self.curves[cluster], self.spread, self.levels[cluster, genes], weights
        )
        scores[-1] = self.spread_scores[cluster, genes]
        # From the groups and the spread to the coefficients and the spread.
        chain = np.zeros((self.basis.shape[1] + 1, len(scores)))
        chain[:-1, :-1], chain[-1, -1] = self.basis.T, 1
        return chain @ scores, chain @ (information - couplings @ couplings.T) @ chain.T

    def _sums(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray, float]:
        given = self.genes, self.curves, self.spread, self.levels, posteriors
        spans = over_genes(partial(kernels.curve_sums, *given), posteriors.shape[1])
        scores, weights = reduce(np.add, spans)
        return scores, weights, float(np.vdot(posteriors, self.spread_scores))
