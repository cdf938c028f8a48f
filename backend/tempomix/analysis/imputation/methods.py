"""From an experiment to the matrix that the methods take, and from a method's name to its work."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.layout import lay_out
from tempomix.analysis.models.counts import basis_for
from tempomix.analysis.screening import size_factors_of
from tempomix.analysis.settings import ImputeMethod, Settings
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.imputation import counts, gaussian, mixtures, simple
from tempomix.stats.imputation.matrix import Matrix
from tempomix.stats.imputation.neighbors import nearest_genes
from tempomix.stats.mixture import Family, Mixture, expect
from tempomix.stats.ordering import canonical_form
from tempomix.stats.threads import single_threaded_blas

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

    matrix: Matrix
    rows: IntArray
    columns: IntArray

    @classmethod
    def of(cls, experiment: Experiment, settings: Settings, by_depth: bool) -> "Excerpt":
        layout = lay_out(experiment.samples)
        rows, values = canonical_form(experiment.values, layout.columns)
        size_factors: FloatArray = np.ones(len(values))
        if by_depth and experiment.value_kind == "counts":
            size_factors = size_factors_of(experiment, settings, layout, values)

        samples = [experiment.samples[column] for column in layout.columns]
        replicates = _numbered([sample.replicate or sample.batch for sample in samples])
        batches = _numbered([sample.batch for sample in samples])
        if not batches.any() and np.bincount(replicates).min() > 1:
            batches = replicates
        observed = ~np.isnan(values).all(axis=0)
        matrix = Matrix(
            values.compress(observed, axis=1),
            experiment.value_kind,
            layout.design,
            size_factors,
            replicates,
            batches * settings.adjust_batch,
        )
        return cls(matrix, rows[observed], layout.columns)

    def completing(self, experiment: Experiment, estimates: FloatArray) -> Experiment:
        values = experiment.values.copy()
        values[np.ix_(self.rows, self.columns)] = self.matrix.completed(estimates).T
        return replace(experiment, values=values)


def _numbered(labels: list[str | None]) -> IntArray:
    return np.unique([label or "" for label in labels], return_inverse=True)[1]


def estimate(
    method: ImputeMethod, matrix: Matrix, settings: Settings, checkpoint: Callable[[], None]
) -> FloatArray:
    def fit(family: Family) -> Mixture:
        numbers = settings.cluster_range or _AUTO_CLUSTERS
        return mixtures.best_mixture(family, numbers, settings.seed, checkpoint)

    def thesis_family(completed: Matrix) -> Family:
        if matrix.kind != "counts":
            return gaussian.independent_family(completed)
        unscaled = replace(completed, size_factors=np.ones(len(completed.values)))
        return count_model(unscaled, settings.model_copy(update={"model": "level"})).family

    def posterior_mean(genes: Matrix) -> FloatArray:
        if genes.kind != "counts":
            return gaussian.independent_means(genes, fit)
        model = count_model(genes, settings)
        return counts.posterior_mean(model, expect(model.family, fit(model.shaping)))

    def conditional_mean(genes: Matrix) -> FloatArray:
        return gaussian.conditional_means(genes, settings.seed, checkpoint)

    work: dict[ImputeMethod, Callable[[], FloatArray]] = {
        "zero": lambda: simple.zeros(matrix),
        "row": lambda: simple.gene_means(matrix),
        "col": lambda: simple.sample_means(matrix),
        "locf": lambda: simple.carried(matrix, forward=True),
        "nocb": lambda: simple.carried(matrix, forward=False),
        "knn": lambda: nearest_genes(matrix, settings.neighbors, checkpoint),
        "svd": lambda: simple.low_rank(matrix, settings.rank),
        "clust": lambda: mixtures.cluster_means(matrix, thesis_family, fit),
        "posterior-mean": lambda: where_detected(matrix, posterior_mean, settings.model == "level"),
        "gaussian": lambda: where_detected(matrix, conditional_mean),
    }
    with single_threaded_blas():
        return work[method]()


def where_detected(
    matrix: Matrix, method: Callable[[Matrix], FloatArray], every_gene: bool = False
) -> FloatArray:
    """A gene that is 0 wherever it was observed has no shape to go by, and gets 0."""
    genes = (np.abs(matrix.values) > 0).any(axis=0) | every_gene
    estimates = simple.zeros(matrix)
    if genes.any():
        estimates[:, genes] = method(matrix.take(np.flatnonzero(genes)))
    return estimates


def count_model(matrix: Matrix, settings: Settings) -> counts.CountModel:
    """The count model that the settings name, or else pattern."""
    basis = basis_for(matrix.design, settings, centred=settings.model != "level").at_cells
    if settings.model == "level":
        is_poisson = settings.distribution == "poisson"
        bounds = None if is_poisson else (settings.min_size, settings.max_size)
        return counts.LevelCounts(matrix, basis, bounds)
    return counts.PatternCounts(matrix, basis, scaled=settings.model != "fold-change")
