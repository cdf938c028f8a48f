"""How well each cluster and gene comes back when the analysis is redone on resampled data.

Resampling genes alone is too kind: thousands of them pin down any boundary, even one drawn
through noise. So each refit also sees every measurement redrawn, with its gene's own noise.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.models import set_up
from tempomix.analysis.result import Fit, Result, Score
from tempomix.analysis.starting import Starter
from tempomix.errors import InputError
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.driver import Stopping, climb
from tempomix.stats.mixture import expect
from tempomix.stats.stability import recovery, redraw_counts, replicate_variances
from tempomix.stats.threads import parallel_map, single_threaded_blas

RESAMPLES, MOST_RESAMPLES = 20, 200
STABLE, UNSTABLE = 0.75, 0.6
"""The usual reading of Hennig's (2007) score."""
_FEWEST_GENES_PER_CLUSTER = 10
_NOTABLE_MIXING = 0.1


@dataclass(frozen=True)
class Stability:
    score: Score
    """Of the fit that was tested."""
    n_resamples: int
    clusters: pd.DataFrame
    """cluster, stability, verdict, mixes_with and mixing: the cluster whose genes end up with
    this one's most often, if any do notably, and how often."""
    genes: pd.DataFrame
    """gene and stability, in upload order; NaN for a gene without a cluster."""
    jaccard: FloatArray
    """(n_resamples, n_clusters) whose means are the clusters' stabilities."""


def assess_stability(result: Result, fit: Fit, n_resamples: int = RESAMPLES) -> Stability:
    if not 1 <= n_resamples <= MOST_RESAMPLES:
        raise InputError(f"The number of resamples must be from 1 to {MOST_RESAMPLES}.")
    with single_threaded_blas():
        refits = parallel_map(lambda number: refit_labels(result, fit, number), range(n_resamples))
        return summarize_refits(result, fit, list(refits))


def refit_labels(
    result: Result, fit: Fit, number: int, checkpoint: Callable[[], None] = lambda: None
) -> IntArray:
    """Each clustered gene's label after a fresh fit to half of the genes of one resample."""
    rng = np.random.default_rng([result.settings.seed, number])
    afresh = {
        **dict.fromkeys(("genes", "control_genes", "impute", "start_values")),
        "all_genes": True,
        "start": "auto",
        "covariance": fit.score.covariance or "auto",
        "seed": int(rng.integers(2**32)),
    }
    settings = result.settings.model_copy(update=afresh)
    setup = set_up(_redrawn(result, fit, rng), settings)
    model, stopping = setup.models[0], Stopping(checkpoint=checkpoint)

    n_genes = model.family.n_genes
    n_drawn = max(n_genes // 2, _FEWEST_GENES_PER_CLUSTER * fit.n_clusters)
    half = model.family.subset(np.sort(rng.permutation(n_genes)[:n_drawn]))
    n_clusters = min(fit.n_clusters, half.n_genes)
    start = Starter(replace(model, family=half), settings, stopping).start(n_clusters)
    mixture = climb(half, start.mixture, "auto", stopping).state.mixture

    found = expect(model.all_genes or model.family, mixture).posteriors.argmax(axis=0) + 1
    labels = np.zeros(len(result.prepared.rows), dtype=np.int8)
    labels[setup.prepared.rows] = np.where(found > n_clusters, 0, found)
    return labels


def summarize_refits(result: Result, fit: Fit, refits: list[IntArray]) -> Stability:
    labels = fit.labels
    jaccard, gene_shares, together = recovery(labels, refits, fit.n_clusters)
    means = jaccard.mean(axis=0)
    np.fill_diagonal(together, 0)
    mixing = together.max(axis=1)
    clusters = pd.DataFrame(
        {
            "cluster": np.arange(1, fit.n_clusters + 1),
            "stability": means,
            "verdict": np.select(
                [means >= STABLE, means >= UNSTABLE], ["stable", "uncertain"], "unstable"
            ),
            "mixes_with": pd.arrays.IntegerArray(
                together.argmax(axis=1) + 1, mask=mixing < _NOTABLE_MIXING
            ),
            "mixing": np.where(mixing < _NOTABLE_MIXING, np.nan, mixing),
        }
    )
    shares = np.full(len(result.experiment.genes), np.nan)
    shares[result.prepared.rows] = np.where(labels > 0, gene_shares, np.nan)
    genes = result.experiment.genes[["gene"]].assign(stability=shares)
    return Stability(fit.score, len(refits), clusters, genes, jaccard)


def _redrawn(result: Result, fit: Fit, rng: np.random.Generator) -> Experiment:
    """The clustered genes with new noise, under the size factors that all genes gave."""
    experiment, prepared = result.experiment, result.prepared
    columns, design = prepared.layout.columns, prepared.layout.design
    values = experiment.values[prepared.rows]
    used = values[:, columns]
    levels = used / prepared.size_factors

    def noise(of: FloatArray) -> FloatArray:
        return rng.normal(size=of.shape) * np.sqrt(replicate_variances(of, design))[:, None]

    if experiment.value_kind == "counts":
        values[:, columns] = _redrawn_counts(result, fit, used, rng)
    elif experiment.value_kind == "normalized":
        values[:, columns] = used * np.exp(noise(np.log(np.where(levels > 0, levels, np.nan))))
    else:
        values[:, columns] = used + noise(used)

    samples = list(experiment.samples)
    for column, factor in zip(columns, prepared.size_factors, strict=True):
        samples[column] = samples[column].model_copy(update={"size_factor": factor})
    genes = experiment.genes.iloc[prepared.rows]
    return replace(experiment, genes=genes, values=values, samples=tuple(samples), filled=None)


def _redrawn_counts(
    result: Result, fit: Fit, counts: FloatArray, rng: np.random.Generator
) -> FloatArray:
    prepared, design = result.prepared, result.prepared.layout.design
    levels = counts / prepared.size_factors
    means = np.nanmean(levels, axis=1) + 1e-9
    moments = (replicate_variances(levels, design) - means) / means**2
    tested = prepared.dispersions[prepared.rows]
    dispersions = np.where(np.isnan(tested), moments, tested)
    if result.settings.model != "level":
        drawn = redraw_counts(counts, dispersions, rng)
        # A gene must keep a read, or it could not be placed in the refit.
        return np.where((drawn > 0).any(axis=1, keepdims=True), drawn, counts)

    # This model says how much of a count is chance. A count of 0 or 3 is mostly that, so it is
    # redrawn about its expected rate given its cluster, with no more noise than the cluster has.
    sizes = fit.parameters.query("parameter == 'size'")["estimate"].to_numpy()
    most = 1 / sizes[fit.labels - 1] if len(sizes) else np.zeros(len(counts))
    fitted = fit.curves[fit.labels - 1][:, design.cell_of_sample] * prepared.size_factors
    rates = fitted * (1 + most[:, None] * counts) / (1 + most[:, None] * fitted)
    return redraw_counts(rates, np.minimum(dispersions, most), rng)
