"""Genes belong together when they share level and shape (Chu 2014)."""

from dataclasses import replace

import numpy as np

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate, Fitted
from tempomix.models.counts import CountModel
from tempomix.models.model import Built, Means, Moments
from tempomix.preparation.prepared import PSEUDOCOUNT, Prepared
from tempomix.stats.arrays import FloatArray
from tempomix.stats.curves import Basis
from tempomix.stats.families.level import LevelFamily
from tempomix.stats.imputation.counts import CountDistribution, LevelCounts
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.mixture.family import Family
from tempomix.stats.repeats import Measured


class LevelCandidate(Candidate):
    def on_scale(self, values: FloatArray) -> FloatArray:
        return np.exp(np.minimum(values, 80))


class LevelModel(CountModel):
    scale = "counts"
    by_shape = False
    chosen_by_bic = True

    def description(self, settings: Settings, covariance: str | None) -> str:
        return (
            f"a mixture of {settings.distribution.replace('poisson', 'Poisson')} distributions in "
            "which the genes of a cluster share their mean normalised counts ([Chu 2014])"
        )

    def build(self, prepared: Prepared, values: FloatArray, settings: Settings) -> Built:
        basis, bounds = prepared.basis(), _size_bounds(settings)
        at_samples = basis.at_groups[prepared.layout.design.group_of_sample]
        family = LevelFamily(
            values, prepared.size_factors, at_samples, bounds, settings.max_coefficient
        )
        some_are_placed = len(prepared.shaping) < family.n_genes
        candidate = LevelCandidate(
            family=family.subset(prepared.shaping) if some_are_placed else family,
            all_genes=family if some_are_placed else None,
            basis=basis,
            replicates=None,  # The intervals are those of the thesis.
            logged_names=("size",) if bounds else (),
        )
        return Built([candidate], prepared.pooled(values).means, "normalised count")

    def distribution(
        self, matrix: IncompleteMatrix, basis: Basis, settings: Settings
    ) -> CountDistribution:
        return LevelCounts(matrix, basis.at_groups, _size_bounds(settings))

    def for_repeat(self, prepared: Prepared, candidate: Candidate, repeat: Measured) -> Family:
        """Its own family is quick already, and gets each group's summed counts as one sample."""
        assert isinstance(candidate.family, LevelFamily)
        groups = prepared.layout.design.group_of_sample
        depths = np.bincount(groups, prepared.size_factors).astype(float)
        counts = np.rint(np.maximum(np.exp(repeat.logs) * depths[:, None] - PSEUDOCOUNT, 0))
        basis = candidate.basis.at_groups
        return replace(candidate.family, counts=counts, size_factors=depths, basis=basis)

    def moments(self, prepared: Prepared, fit: Fitted, cluster: int, seen: Means) -> Moments:
        dispersions = seen.shares * _dispersions(prepared, fit)[cluster]
        return Moments(fit.curves[[cluster]], dispersions, np.ones(1))


def _size_bounds(settings: Settings) -> tuple[float, float] | None:
    return None if settings.distribution == "poisson" else (settings.min_size, settings.max_size)


def _dispersions(prepared: Prepared, fit: Fitted) -> FloatArray:
    """(n_clusters,) A Poisson cluster has no size after its coefficients, and gets 0."""
    return np.exp(-fit.mixture.components[:, prepared.basis().n_coefficients :]).sum(axis=1)


MODEL = LevelModel()
