"""What the count mixtures expect in a missing cell, and draws from that distribution."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.families.level import LevelFamily
from tempomix.stats.families.pattern import PatternEvaluation, PatternFamily
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.mixture.family import Family, State
from tempomix.stats.pooling import pool
from tempomix.stats.simulation.counts import negative_binomial
from tempomix.stats.testing.change import ChangeTest, offsets_of
from tempomix.stats.testing.false_discovery import FDR_TO_SHAPE_CLUSTERS

_FEWEST_GENES_TO_SHAPE_CLUSTERS = 20
_LEAST_BATCH_EFFECT = 0.3
_NO_DISPERSION = 1e-9


class Rates(NamedTuple):
    """Normalised counts, given each gene's cluster. All broadcast to (n_groups, n_genes)."""

    means: FloatArray
    uncertainty: FloatArray | float
    """The dispersion of the true rate about its mean, which a group's replicates have in common."""
    dispersions: FloatArray | float
    """Of one sample about the true rate."""


class CountDistribution(Protocol):
    matrix: IncompleteMatrix
    offsets: FloatArray
    """From a rate to a count: (n_samples, 1) or (n_samples, n_genes)."""

    @property
    def family(self) -> Family:
        """Holds every gene."""

    @property
    def shaping(self) -> Family:
        """Holds the genes that a mixture is fitted to."""

    def rates(self, state: State, clusters: IntArray) -> Rates: ...


def posterior_mean(model: CountDistribution, state: State) -> FloatArray:
    rates = np.zeros((model.matrix.design.n_groups, model.matrix.n_genes))
    for cluster, posteriors in enumerate(state.posteriors):
        rates += posteriors * model.rates(state, np.full(len(posteriors), cluster)).means
    return rates[model.matrix.design.group_of_sample] * model.offsets


def posterior_draw(model: CountDistribution, state: State, rng: np.random.Generator) -> FloatArray:
    """Each gene's cluster from its posteriors, then its rates, then its missing counts."""
    clusters = rng.multinomial(1, state.posteriors.T).argmax(axis=1)
    means, uncertainty, dispersions = model.rates(state, clusters)
    rates = rng.gamma(1 / uncertainty, means * uncertainty)[model.matrix.design.group_of_sample]
    counts, missing = model.matrix.values.copy(), model.matrix.missing
    dispersions = np.broadcast_to(dispersions, missing.shape)[missing]
    counts[missing] = negative_binomial((rates * model.offsets)[missing], dispersions, rng)
    return counts


@dataclass
class LevelCounts:
    matrix: IncompleteMatrix
    basis: FloatArray
    """(n_groups, n_coefficients)"""
    size_bounds: tuple[float, float] | None

    def __post_init__(self) -> None:
        matrix = self.matrix
        self.offsets = matrix.size_factors[:, None]
        at_samples = self.basis[matrix.design.group_of_sample]
        self.family = LevelFamily(matrix.values, matrix.size_factors, at_samples, self.size_bounds)
        self.shaping = self.family

    def rates(self, state: State, clusters: IntArray) -> Rates:
        components = state.mixture.components
        means = np.exp(np.minimum(self.basis @ components[:, : self.basis.shape[1]].T, 40))
        dispersions = np.exp(-components[clusters, -1]) if self.size_bounds else _NO_DISPERSION
        return Rates(means[:, clusters], _NO_DISPERSION, dispersions)


@dataclass
class PatternCounts:
    """Every gene must have a count above 0."""

    matrix: IncompleteMatrix
    basis: FloatArray
    scaled: bool

    def __post_init__(self) -> None:
        matrix = self.matrix
        counts, design = matrix.values, matrix.design
        means = np.nansum(counts, axis=0) / (matrix.size_factors @ ~matrix.missing)
        test = ChangeTest(counts, means, matrix.size_factors, design)
        change = test.run(matrix.batches if test.batches_matter(matrix.batches) else None)
        # Gaps can confound a gene's batches with its time points, which gives extreme estimates.
        self.offsets = np.maximum(
            offsets_of(matrix.size_factors, change.effects),
            _LEAST_BATCH_EFFECT * matrix.size_factors[:, None],
        )
        self.dispersions = change.dispersions
        pooled = pool(counts, self.offsets, design, self.dispersions)
        self.shaping = self.family = PatternFamily(pooled, self.basis, self.scaled)
        changing = np.flatnonzero(change.q_values <= FDR_TO_SHAPE_CLUSTERS)
        if len(changing) >= _FEWEST_GENES_TO_SHAPE_CLUSTERS:
            self.shaping = self.family.subset(changing)

    def rates(self, state: State, clusters: IntArray) -> Rates:
        """Replicates share a gene's departure from its cluster's curve, so those that were
        observed pull the rate away from the curve, as far as their precision warrants."""
        fit, genes = state.evaluation, self.family.genes
        assert isinstance(fit, PatternEvaluation)
        levels = fit.levels[clusters, np.arange(len(clusters))]
        on_curve = levels * np.exp(np.clip(genes.amplitudes * fit.curves[clusters].T, -40, 40))
        stray = np.expm1(np.minimum(fit.spread * genes.amplitudes**2, 5)) + _NO_DISPERSION
        expected = on_curve * genes.exposures
        damping = 1 / (1 + expected * genes.dispersions)
        shape, rate = 1 / stray + damping * genes.counts, 1 / stray + damping * expected
        return Rates(on_curve * shape / rate, 1 / shape, self.dispersions)
