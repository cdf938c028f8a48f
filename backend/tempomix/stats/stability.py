"""Redrawing measurements, and scoring how well a partition comes back in refits."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.simulation.counts import negative_binomial


def replicate_variances(values: FloatArray, design: Design) -> FloatArray:
    """(n_genes,) the variance of one measurement, from (n_genes, n_samples) values.

    It is the scatter of replicates or, for a gene with none, that of each time point about the
    midpoint of its neighbours.
    """
    in_group = design.group_of_sample[:, None] == np.arange(design.n_groups)
    n_observed = np.isfinite(values) @ in_group.astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = np.nan_to_num(values) @ in_group / n_observed
        squares = np.nansum((values - means[:, design.group_of_sample]) ** 2, axis=1)
        within = squares / np.maximum(n_observed - 1, 0).sum(axis=1)
        curves = [means[:, design.groups_of(index)] for index in range(design.n_conditions)]
        bends = np.hstack([np.diff(curve, 2) for curve in curves])
        along = np.nansum(bends**2, axis=1) / np.isfinite(bends).sum(axis=1) / 6
    return np.nan_to_num(np.where(n_observed.max(axis=1) > 1, within, along))


def redraw_counts(
    means: FloatArray, dispersions: FloatArray, rng: np.random.Generator
) -> FloatArray:
    """Negative-binomial draws about (n_genes, n_samples) means. Missing cells stay so."""
    drawn = negative_binomial(np.nan_to_num(means), np.maximum(dispersions, 1e-8)[:, None], rng)
    return np.where(np.isnan(means), np.nan, drawn)


class Recovery(NamedTuple):
    jaccard: FloatArray
    """(n_refits, n_clusters) each cluster's overlap with the refitted one most like it."""
    gene_shares: FloatArray
    """(n_genes,) the share of refits in which a gene came back in its own cluster."""
    together: FloatArray
    """(n_clusters, n_clusters) how often a gene of one and a gene of the other share a cluster."""


def recovery(labels: IntArray, refits: list[IntArray], n_clusters: int) -> Recovery:
    """Labels count from 1, and 0 is no cluster. The cluster's score is that of Hennig (2007)."""
    from scipy.optimize import linear_sum_assignment

    jaccards, returns, together = [], [], []
    for refit in refits:
        table = cross_table(labels, refit, n_clusters, n_clusters)
        sizes, shared = table.sum(axis=1)[1:, None], table[1:, 1:]
        jaccard = shared / np.maximum(sizes + table.sum(axis=0)[1:] - shared, 1)
        jaccards.append(jaccard.max(axis=1))
        # Matched one to one, so that two halves which reunite do not both count as returned.
        partners = np.append(0, linear_sum_assignment(jaccard, maximize=True)[1] + 1)
        returns.append(partners[labels] == refit)
        shares = shared / np.maximum(sizes, 1)
        together.append(shares @ shares.T)
    return Recovery(np.array(jaccards), np.mean(returns, axis=0), np.mean(together, axis=0))


def cross_table(first: IntArray, second: IntArray, n_first: int, n_second: int) -> IntArray:
    """(n_first + 1, n_second + 1) how many genes have each pair of labels, 0 included."""
    shape = (n_first + 1, n_second + 1)
    pairs = np.ravel_multi_index((first, second), shape)
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
