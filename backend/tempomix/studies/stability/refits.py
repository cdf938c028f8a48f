"""A fit's stability as tables, from its own refits or from as many as the user asks for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempomix.notes import Note
from tempomix.results.repeats import SimulatedRepeats, stability_method
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.stability import Recovery, recovery
from tempomix.wording import counted

STABLE, UNSTABLE = 0.7, 0.6
"""A cluster is stable from the overlap at which, by default, a fit is said to repeat."""
_NOTABLE_MIXING = 0.1


@dataclass(frozen=True)
class Stability:
    n_resamples: int
    clusters: pd.DataFrame
    """cluster, stability, verdict, mixes_with and mixing (the cluster whose genes end up with
    this one's most often, if any do notably, and how often) and n_core."""
    genes: pd.DataFrame
    """gene and stability, in upload order; NaN for a gene without a cluster."""
    jaccard: FloatArray
    """(n_resamples, n_clusters) whose means are the clusters' stabilities."""
    methods: tuple[Note, ...]
    """What the fit's own methods do not say of it."""
    is_former: bool = False
    """Whether it is by the measure of Tempomix 0.1.0."""


def refit_labels(result: Result, fit: Fit, number: int, checkpoint: Callable[[], None]) -> IntArray:
    """Each clustered gene's label in one repeat. The first ones are those that the sweep used."""
    values = result.values
    repeats = SimulatedRepeats(result.prepared, values, result.settings, checkpoint)
    return repeats.labels(result.candidate_of(fit, values), fit.n_clusters, number)


def summarize_refits(result: Result, fit: Fit, refits: IntArray) -> Stability:
    methods = [stability_method(result.prepared, len(refits))]
    if fit.stability:
        other = Note.of("other refits", refits=counted(len(refits), "refit"))
        methods = [other] * (len(refits) != len(fit.stability.jaccard))
    elif not result.prepared.layout.design.is_replicated:
        methods.append(Note.of("stability without replicates"))
    found = recovery(fit.labels, list(refits), fit.n_clusters, result.prepared.shaping)
    return tabulated(result, fit, found, *methods)


def built_in(result: Result, fit: Fit) -> Stability | None:
    return tabulated(result, fit, fit.stability) if fit.stability else None


def tabulated(result: Result, fit: Fit, found: Recovery, *methods: Note) -> Stability:
    means, together = found.of_clusters, found.together * (1 - np.eye(fit.n_clusters))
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
            "n_core": found.core_sizes(fit.labels),
        }
    )
    shares = np.full(len(result.experiment.genes), np.nan)
    shares[result.prepared.rows] = found.gene_shares
    genes = result.experiment.genes[["gene"]].assign(stability=shares)
    return Stability(len(found.jaccard), clusters, genes, found.jaccard, methods)
