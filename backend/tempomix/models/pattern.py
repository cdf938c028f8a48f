"""Genes belong together when they share the shape of their response, whatever its size."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate, Fitted
from tempomix.models.counts import CountModel
from tempomix.models.flat_clusters import flat_clusters
from tempomix.models.model import Built, Means, Moments, ScaleName
from tempomix.models.replicates import ScaledSamples
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared
from tempomix.stats.arrays import FloatArray
from tempomix.stats.curves import Basis
from tempomix.stats.families.pattern import PatternFamily
from tempomix.stats.families.pattern_normal import NormalPatternFamily
from tempomix.stats.imputation.counts import CountDistribution, PatternCounts
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.mixture.family import Family, State
from tempomix.stats.mixture.partitions import tighter_than_chance
from tempomix.stats.numerics.profiles import correlations
from tempomix.stats.repeats import Measured


@dataclass(frozen=True, kw_only=True)
class PatternCandidate(Candidate):
    family: PatternFamily
    chances_of_flatness: FloatArray
    """For each gene of the family, the chance that it is flat and slipped through the test."""

    def similarities(self, curves: FloatArray) -> FloatArray:
        return np.nan_to_num(correlations(curves, curves))

    def likely_biases(self, state: State) -> FloatArray:
        """Genes are chosen and scaled by their own noisy counts, which bends the curves a little.

        The bend grows with the noise. This factor is set by simulation, for 95% coverage.
        """
        sizes = state.posteriors.sum(axis=1) + 1e-9
        return 0.15 * (state.posteriors @ self.family.noise) / sizes

    def flaws(self, state: State) -> list[Note]:
        shapes = np.linalg.qr(self.basis.at_groups)[0].T @ self.family.features
        if not tighter_than_chance(state.posteriors, shapes):
            return [Note.of("no tighter than chance")]
        return flat_clusters(state, self.chances_of_flatness)


class PatternModel(CountModel):
    scale: ClassVar[ScaleName] = "shape"
    scale_title = "scaled shape"
    by_shape = True
    has_amplitudes = True
    unit = 1.0
    """Of its scale, in the family's natural logs."""
    candidate: type[PatternCandidate] = PatternCandidate

    def description(self, settings: Settings, covariance: str | None) -> str:
        return (
            "a mixture of negative-binomial distributions in which the genes of a cluster share "
            "the shape of their log-scale response, and each gene keeps its own level, amplitude "
            "and dispersion"
        )

    def build(self, prepared: Prepared, values: FloatArray, settings: Settings) -> Built:
        basis, shaping = prepared.basis(centred=True), prepared.shaping
        family = PatternFamily(prepared.pooled(values), basis.at_groups, self.has_amplitudes)
        some_are_placed = len(shaping) < family.n_genes
        scaled = np.where(family.pooled.exposures > 0, family.features / self.unit, np.nan)
        candidate = self.candidate(
            family=family.subset(shaping) if some_are_placed else family,
            all_genes=family if some_are_placed else None,
            basis=basis,
            replicates=ScaledSamples(prepared, values, scaled),
            shared_names=("spread",),
            chances_of_flatness=prepared.chances_of_flatness[shaping],
        )
        return Built([candidate], scaled, self.scale_title)

    def for_repeat(self, prepared: Prepared, candidate: Candidate, repeat: Measured) -> Family:
        return NormalPatternFamily.of(repeat, candidate.basis.at_groups, self.has_amplitudes)

    def distribution(
        self, matrix: IncompleteMatrix, basis: Basis, settings: Settings
    ) -> CountDistribution:
        return PatternCounts(matrix, basis.at_groups, self.has_amplitudes)

    def moments(self, prepared: Prepared, fit: Fitted, cluster: int, seen: Means) -> Moments:
        rows, counts = prepared.rows[seen.genes], seen.counts
        amplitudes = np.ones((len(rows), 1))
        if self.has_amplitudes:
            # A scaled shape is the log profile divided by the gene's amplitude.
            spreads = np.nanstd([prepared.profiles[rows], seen.scaled], axis=2)
            amplitudes = np.log(2) * (spreads[0] / (spreads[1] + 1e-9))[:, None]
        curve = prepared.basis(centred=True).at_groups @ fit.mixture.components[cluster]
        shapes, stray = np.exp(amplitudes * curve), np.expm1(fit.mixture.shared[0] * amplitudes**2)
        dispersions = prepared.dispersions[rows, None] * seen.shares + stray

        # The level is each gene's own: a mean of its groups, weighted by their precision.
        rough = shapes * np.nanmean(counts / shapes, axis=1, keepdims=True)
        precisions = 1 / (1 / (np.maximum(rough, 1e-9) * seen.depths) + dispersions)
        leverages = precisions / np.nansum(precisions, axis=1, keepdims=True)
        means = shapes * np.nansum(leverages * counts / shapes, axis=1, keepdims=True)
        return Moments(means, dispersions, 1 - leverages)


MODEL = PatternModel()
