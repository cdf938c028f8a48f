"""Scoring how well a partition comes back in refits."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray

CORE = 0.9
"""The stability from which a gene is one of its cluster's core."""


class Recovery(NamedTuple):
    jaccard: FloatArray
    """(n_refits, n_clusters) each cluster's overlap with the refitted one most like it."""
    gene_shares: FloatArray
    """(n_genes,) the share of refits in which a gene came back in its own cluster; NaN if it has
    none."""
    together: FloatArray
    """(n_clusters, n_clusters) how often a gene of one and a gene of the other share a cluster."""
    sizes: IntArray
    """(n_clusters,) how many of each cluster's genes count towards its overlap."""

    @property
    def of_clusters(self) -> FloatArray:
        return self.jaccard.mean(axis=0)

    @property
    def overall(self) -> float:
        return float(self.of_clusters @ self.sizes / max(self.sizes.sum(), 1))

    @property
    def standard_error(self) -> float:
        """Of `overall`, from the limited number of refits."""
        by_refit = self.jaccard @ self.sizes / max(self.sizes.sum(), 1)
        return float(by_refit.std() / np.sqrt(len(by_refit)))

    def core_sizes(self, labels: IntArray) -> IntArray:
        return np.bincount(labels[self.gene_shares >= CORE], minlength=len(self.sizes) + 1)[1:]


def recovery(
    labels: IntArray, refits: list[IntArray], n_clusters: int, shaping: IntArray | None = None
) -> Recovery:
    """Labels count from 1, and 0 is no cluster. The cluster's score is that of Hennig (2007).

    Only the `shaping` genes count towards it, as a flat gene falls into any cluster by chance.
    """
    from scipy.optimize import linear_sum_assignment

    counted = slice(None) if shaping is None else shaping
    jaccards, returns, together = [], [], []
    for refit in refits:
        table = cross_table(labels[counted], refit[counted], n_clusters, n_clusters)
        sizes, shared, jaccard = table.sum(axis=1)[1:, None], table[1:, 1:], _jaccard(table)
        jaccards.append(jaccard.max(axis=1))
        # Matched one to one, so that two halves which reunite do not both count as returned.
        partners = np.append(0, linear_sum_assignment(jaccard, maximize=True)[1] + 1)
        returns.append(partners[labels] == refit)
        shares = shared / np.maximum(sizes, 1)
        together.append(shares @ shares.T)
    gene_shares = np.where(labels > 0, np.mean(returns, axis=0), np.nan)
    return Recovery(np.array(jaccards), gene_shares, np.mean(together, axis=0), sizes[:, 0])


def overlaps(first: IntArray, second: IntArray, n_first: int, n_second: int = 1) -> FloatArray:
    """(n_first, n_second or more) the Jaccard similarity of each pair of clusters, from 1."""
    return _jaccard(cross_table(first, second, n_first, int(second.max(initial=n_second))))


def _jaccard(table: IntArray) -> FloatArray:
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return (table / np.maximum(either, 1))[1:, 1:]


def cross_table(first: IntArray, second: IntArray, n_first: int, n_second: int) -> IntArray:
    """(n_first + 1, n_second + 1) how many genes have each pair of labels, 0 included."""
    shape = (n_first + 1, n_second + 1)
    pairs = np.ravel_multi_index((first, second), shape)
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
