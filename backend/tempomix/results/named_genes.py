"""The genes by which a cluster is known: its most typical, and those that respond most."""

import numpy as np
from pydantic import BaseModel, Field

from tempomix.results.agreement import agreement
from tempomix.results.responses import cluster_profiles
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.profiles import observed_mean

N_NAMED = 8
_PRIOR_COUNT = 8  # Without it, genes that were next to 0 by chance would lead.


class NamedGene(BaseModel):
    row: int = Field(description="Its row in the upload, from 0.")
    name: str = Field(description="Its symbol, or else its id.")


def named_genes(result: Result, rows: IntArray) -> list[NamedGene]:
    genes = result.experiment.genes.iloc[rows]
    symbols = genes[result.experiment.symbol_column or "gene"].fillna("")
    return [
        NamedGene(row=row, name=symbol or gene)
        for row, symbol, gene in zip(rows, symbols, genes["gene"], strict=True)
    ]


def typical_genes(result: Result, fit: Fit) -> list[list[NamedGene]]:
    """For each cluster, the genes that lie closest to its curve."""
    return _best(result, fit, -observed_mean((result.scaled - fit.curves[fit.labels - 1]) ** 2))


def strongest_responders(result: Result, fit: Fit) -> list[list[NamedGene]]:
    """For each cluster, the genes that gain most from its lowest point to its highest.

    A gene's own largest change will not do, as that may be one that the cluster does not make.
    """
    prepared, profiles = result.prepared, np.nan_to_num(cluster_profiles(result, fit))
    high, low = (group[fit.labels - 1] for group in (profiles.argmax(1), profiles.argmin(1)))
    ends = prepared.profiles[prepared.rows, np.array([high, low])]
    if prepared.value_kind == "counts":
        ends = np.log2(np.exp2(ends) + _PRIOR_COUNT)
    gains = ends[0] - ends[1]
    _, is_misfit = agreement(result, fit)
    # A model that clusters all genes has flat ones too, whose gains are noise.
    is_flat = (prepared.q_values[prepared.rows] > result.settings.fdr) | prepared.no_change
    return _best(result, fit, np.where((gains > 0) & ~is_misfit & ~is_flat, gains, np.nan))


def _best(result: Result, fit: Fit, scores: FloatArray) -> list[list[NamedGene]]:
    ranked = np.argsort(-scores)[: np.isfinite(scores).sum()]
    rows, labels = result.prepared.rows[ranked], fit.labels[ranked]
    return [named_genes(result, rows[labels == n + 1][:N_NAMED]) for n in range(fit.n_clusters)]
