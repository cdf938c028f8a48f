"""From an experiment to the matrix that the methods take, and from a method's name to its work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout, lay_out
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.models.level import LevelModel
from tempomix.models.registry import model_named, models_for
from tempomix.preparation.normalization import size_factors_of
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.imputation import gaussian, mixtures, simple
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.imputation.neighbors import nearest_genes
from tempomix.stats.mixture.family import Family, Mixture
from tempomix.stats.numerics.ordering import canonical_form
from tempomix.stats.numerics.threads import single_threaded_blas

DESCRIPTIONS: dict[ImputeMethod, str] = {
    "zero": "zeros",
    "row": "the gene's mean",
    "col": "the sample's mean",
    "locf": "the last observed value of the series",
    "nocb": "the next observed value of the series",
    "knn": "the mean of the nearest genes",
    "svd": "the main patterns of the matrix",
    "clust": "the mean of the gene's cluster",
    "posterior-mean": "the posterior mean under the clustering model",
    "gaussian": "the conditional mean under a Gaussian mixture",
}
OWN_GENE_METHODS = ("zero", "row", "locf", "nocb")
"""They look at no other gene, and so can fill a sample that has nothing observed."""
DEPTH_METHODS = ("auto", "posterior-mean", "gaussian")
"""They use size factors. The methods of Chu (2014) take the values as they stand."""
_AUTO_CLUSTERS = range(1, 13)


@dataclass(frozen=True)
class Excerpt:
    """The included samples of the genes observed in them, in an order that the upload's cannot
    affect."""

    matrix: IncompleteMatrix
    rows: IntArray
    columns: IntArray

    @classmethod
    def of(cls, experiment: Experiment, settings: Settings, by_depth: bool) -> "Excerpt":
        layout = lay_out(experiment.samples)
        rows, values = canonical_form(experiment.values, layout.columns)
        size_factors: FloatArray = np.ones(len(values))
        if by_depth and experiment.value_kind == "counts":
            size_factors, _ = size_factors_of(experiment, settings, layout, values)

        observed = ~np.isnan(values).all(axis=0)
        values = values.compress(observed, axis=1)
        matrix = as_matrix(values, experiment, settings, layout, size_factors)
        return cls(matrix, rows[observed], layout.columns)

    def completing(self, experiment: Experiment, estimates: FloatArray) -> Experiment:
        values = experiment.values.copy()
        values[np.ix_(self.rows, self.columns)] = self.matrix.completed(estimates).T
        return replace(experiment, values=values)


def as_matrix(
    values: FloatArray,
    experiment: Experiment,
    settings: Settings,
    layout: Layout,
    size_factors: FloatArray,
) -> IncompleteMatrix:
    """From (n_samples, n_genes) values of the layout's samples."""
    samples = [experiment.samples[column] for column in layout.columns]
    replicates = _numbered([sample.replicate or sample.batch for sample in samples])
    batches = _numbered([sample.batch for sample in samples])
    if not batches.any() and np.bincount(replicates).min() > 1:
        batches = replicates
    kind, batches = experiment.value_kind, batches * settings.adjust_batch
    return IncompleteMatrix(values, kind, layout.design, size_factors, replicates, batches)


def _numbered(labels: list[str | None]) -> IntArray:
    return np.unique([label or "" for label in labels], return_inverse=True)[1]


def estimate(
    method: ImputeMethod,
    matrix: IncompleteMatrix,
    settings: Settings,
    checkpoint: Callable[[], None],
) -> FloatArray:
    def fit(family: Family) -> Mixture:
        numbers = settings.cluster_range or _AUTO_CLUSTERS
        return mixtures.best_mixture(family, numbers, settings.seed, checkpoint)

    def thesis_family(completed: IncompleteMatrix) -> Family:
        if matrix.kind != "counts":
            return gaussian.independent_family(completed)
        unscaled = replace(completed, size_factors=np.ones(len(completed.values)))
        return LevelModel().unfitted(unscaled, settings).family

    conditional = partial(gaussian.conditional_means, seed=settings.seed, checkpoint=checkpoint)
    model = model_named(settings.model or models_for(matrix.kind)[0])
    work: dict[ImputeMethod, Callable[[], FloatArray]] = {
        "zero": lambda: simple.zeros(matrix),
        "row": lambda: simple.gene_means(matrix),
        "col": lambda: simple.sample_means(matrix),
        "locf": lambda: simple.carried(matrix, forward=True),
        "nocb": lambda: simple.carried(matrix, forward=False),
        "knn": lambda: nearest_genes(matrix, settings.neighbors, checkpoint),
        "svd": lambda: simple.low_rank(matrix, settings.rank),
        "clust": lambda: mixtures.cluster_means(matrix, thesis_family, fit),
        "posterior-mean": lambda: model.predict_missing(matrix, settings, fit),
        "gaussian": lambda: simple.where_detected(matrix, conditional),
    }
    with single_threaded_blas():
        return work[method]()
