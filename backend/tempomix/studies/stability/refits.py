"""How well each cluster and gene comes back when the analysis is redone on resampled data.

Resampling genes alone is too kind: thousands of them pin down any boundary, even one drawn
through noise. So each refit also sees every measurement redrawn, with its gene's own noise.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tempomix.results.result import Fit, Result
from tempomix.results.starting import Starter
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.mixture.driver import Stopping, optimize
from tempomix.stats.stability import recovery

STABLE, UNSTABLE = 0.75, 0.6
"""The usual reading of Hennig's (2007) score."""
_FEWEST_GENES_PER_CLUSTER = 10
_NOTABLE_MIXING = 0.1


@dataclass(frozen=True)
class Stability:
    n_resamples: int
    clusters: pd.DataFrame
    """cluster, stability, verdict, mixes_with and mixing: the cluster whose genes end up with
    this one's most often, if any do notably, and how often."""
    genes: pd.DataFrame
    """gene and stability, in upload order; NaN for a gene without a cluster."""
    jaccard: FloatArray
    """(n_resamples, n_clusters) whose means are the clusters' stabilities."""


def refit_labels(result: Result, fit: Fit, number: int, checkpoint: Callable[[], None]) -> IntArray:
    """Each clustered gene's label after a fresh fit to half of the genes of one resample."""
    rng = np.random.default_rng([result.settings.seed, number])
    afresh = {"start": "auto", "start_values": None, "seed": int(rng.integers(2**32))}
    redrawn = result.model.redraw(result.prepared, result.values, fit, rng)
    candidate, stopping = result.candidate_of(fit, redrawn), Stopping(checkpoint=checkpoint)

    n_genes = candidate.family.n_genes
    n_drawn = max(n_genes // 2, _FEWEST_GENES_PER_CLUSTER * fit.n_clusters)
    half = candidate.family.subset(np.sort(rng.permutation(n_genes)[:n_drawn]))
    settings = result.settings.model_copy(update=afresh)
    starter = Starter(replace(candidate, family=half), settings, stopping)
    start = starter.start(min(fit.n_clusters, half.n_genes))
    return candidate.labels(optimize(half, start.mixture, "auto", stopping).state.mixture)


def summarize_refits(result: Result, fit: Fit, refits: IntArray) -> Stability:
    labels = fit.labels
    jaccard, gene_shares, together = recovery(labels, list(refits), fit.n_clusters)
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
    return Stability(len(refits), clusters, genes, jaccard)
