"""Genes belong together when they share level and shape (Chu 2014)."""

import numpy as np

from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate, Fitted
from tempomix.models.counts import CountModel
from tempomix.models.model import Built, Means, Moments, dispersions_of
from tempomix.preparation.prepared import Prepared
from tempomix.stats.arrays import FloatArray
from tempomix.stats.curves import Basis
from tempomix.stats.families.level import LevelFamily
from tempomix.stats.imputation.counts import CountDistribution, LevelCounts
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.stability import redraw_counts


class LevelCandidate(Candidate):
    def on_scale(self, values: FloatArray) -> FloatArray:
        return np.exp(np.minimum(values, 80))


class LevelModel(CountModel):
    scale = "counts"
    by_shape = False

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

    def redraw(
        self, prepared: Prepared, values: FloatArray, fit: Fitted, rng: np.random.Generator
    ) -> FloatArray:
        """This model says how much of a count is chance. A count of 0 or 3 is mostly that, so it is
        redrawn about its expected rate given its cluster, with no more noise than the cluster has.
        """
        clusters, groups = fit.labels - 1, prepared.layout.design.group_of_sample
        most = _dispersions(prepared, fit)[clusters]
        fitted = (fit.curves[clusters][:, groups] * prepared.size_factors).T
        rates = fitted * (1 + most * values) / (1 + most * fitted)
        return redraw_counts(rates.T, np.minimum(dispersions_of(prepared, values), most), rng).T

    def moments(self, prepared: Prepared, fit: Fitted, cluster: int, seen: Means) -> Moments:
        dispersions = seen.shares * _dispersions(prepared, fit)[cluster]
        return Moments(fit.curves[[cluster]], dispersions, np.ones(1))


def _size_bounds(settings: Settings) -> tuple[float, float] | None:
    return None if settings.distribution == "poisson" else (settings.min_size, settings.max_size)


def _dispersions(prepared: Prepared, fit: Fitted) -> FloatArray:
    """(n_clusters,) A Poisson cluster has no size after its coefficients, and gets 0."""
    return np.exp(-fit.mixture.components[:, prepared.basis().n_coefficients :]).sum(axis=1)


MODEL = LevelModel()
