"""Drawing the missing values, refitting, and counting the genes that move."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempomix.imputation.methods import as_matrix
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.driver import Stopping, optimize

SECURE = 0.9
"""A gene that keeps its cluster in this share of the draws does not owe it to its gaps."""


@dataclass(frozen=True, repr=False)
class MultipleImputation:
    n_draws: int
    genes: pd.DataFrame
    """A row for each gene in a cluster, indexed by its row in the upload: gene, cluster,
    n_missing, kept (the share of draws in which it kept its cluster) and moves_to (the other
    cluster that it joined most often, if any)."""
    clusters: pd.DataFrame
    """cluster, n_genes, n_incomplete, kept (the mean for its incomplete genes; 1 if it has none)
    and n_insecure (how many of its genes kept it in under 90% of the draws)."""

    def least_secure(self, most: int) -> pd.DataFrame:
        return self.genes[self.genes["kept"] < SECURE].nsmallest(most, "kept")

    def __repr__(self) -> str:
        incomplete = self.genes[self.genes["n_missing"] > 0]
        return (
            f"Over {self.n_draws} draws, the {len(incomplete):,} genes with missing cells kept "
            f"their cluster {incomplete['kept'].mean():.0%} of the time. Of all "
            f"{len(self.genes):,} clustered genes, {self.clusters['n_insecure'].sum():,} kept it "
            f"in under {SECURE:.0%} of the draws."
        )


def unmeasured(result: Result) -> BoolArray:
    """(n_clustered, n_samples in use) the cells that are missing, or were before imputation."""
    cells = np.ix_(result.prepared.rows, result.prepared.layout.columns)
    missing, filled = np.isnan(result.experiment.values[cells]), result.experiment.filled
    return missing if filled is None else missing | filled[cells]


def obstacle_in(result: Result) -> str | None:
    """Why multiple imputation has no meaning for this result, if it has none."""
    if not unmeasured(result).any():
        return "No clustered gene has a missing cell, so there is nothing to draw."
    if result.edits:
        return "A refit would undo the merge or split. Use the analysis that this was made from."
    return None


def labels_of_draw(
    result: Result, fit: Fit, number: int, checkpoint: Callable[[], None]
) -> IntArray:
    """The clustered genes' labels when one drawn matrix is analysed. The refit starts from this
    fit, so that the clusters keep their numbers."""
    candidate = result.candidate_of(fit, drawn_values(result, fit, number, checkpoint))
    stopping = Stopping(checkpoint=checkpoint)
    run = optimize(candidate.family, candidate.resumed(fit), "auto", stopping)
    return candidate.labels(run.state.mixture)


def drawn_values(
    result: Result, fit: Fit, number: int, checkpoint: Callable[[], None] = lambda: None
) -> FloatArray:
    """(n_samples, n_clustered) with a draw in every missing entry."""
    prepared, settings = result.prepared, result.settings
    rng = np.random.default_rng([settings.seed, number])
    gapped = np.where(unmeasured(result).T, np.nan, result.values)
    matrix = as_matrix(gapped, result.experiment, settings, prepared.layout, prepared.size_factors)
    drawn = result.model.draw_missing(matrix, prepared, settings, fit, rng, checkpoint)
    return matrix.completed(drawn)


def summarize_draws(result: Result, fit: Fit, draws: IntArray) -> MultipleImputation:
    """`draws` is (n_draws, n_clustered)."""
    labels, rows, numbers = fit.labels, result.prepared.rows, np.arange(1, fit.n_clusters + 1)
    elsewhere = np.array([(draws == k).sum(axis=0) * (labels != k) for k in numbers])
    moves_to = pd.arrays.IntegerArray(elsewhere.argmax(axis=0) + 1, ~elsewhere.any(axis=0))
    genes = pd.DataFrame(
        {
            "gene": result.experiment.genes["gene"].to_numpy()[rows],
            "cluster": labels,
            "n_missing": unmeasured(result).sum(axis=1),
            "kept": (draws == labels).mean(axis=0),
            "moves_to": moves_to,
        },
        index=pd.Index(rows, name="row"),
    )[labels > 0].sort_index()

    is_incomplete = genes["n_missing"] > 0
    counts = pd.DataFrame(
        {"n_genes": 1, "n_incomplete": is_incomplete, "n_insecure": genes["kept"] < SECURE}
    )
    clusters = counts.groupby(genes["cluster"]).sum().reindex(numbers, fill_value=0)
    kept = genes[is_incomplete].groupby("cluster")["kept"].mean().reindex(numbers, fill_value=1.0)
    return MultipleImputation(len(draws), genes, clusters.assign(kept=kept).reset_index())
