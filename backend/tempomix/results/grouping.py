"""What panels and tests of gene sets are made for: a fit's clusters, or their sub-clusters."""

from typing import NamedTuple

import numpy as np

from tempomix.errors import InputError
from tempomix.results.result import Fit, Result, Subclusters
from tempomix.results.subclusters import subclusters_of
from tempomix.stats.arrays import BoolArray, IntArray
from tempomix.stats.stability import CORE

_SKIPPED = (
    "This analysis has no {}, as its stability was skipped. Run it with min_stability above 0."
)


class Grouping(NamedTuple):
    labels: IntArray
    """(n_clustered,) each gene's group, from 1; 0 if it has none."""
    clusters: IntArray
    """(n_groups,) the cluster that each group is, or lies in."""
    names: list[str]


def grouping_of(result: Result, fit: Fit, subclusters: bool = False) -> Grouping:
    if subclusters:
        found = require_subclusters(result, fit)
        return Grouping(found.labels, found.parents, found.names)
    clusters = np.arange(1, fit.n_clusters + 1)
    return Grouping(fit.labels, clusters, [str(cluster) for cluster in clusters])


def require_subclusters(result: Result, fit: Fit) -> Subclusters:
    if found := subclusters_of(result, fit):
        return found
    raise InputError(_SKIPPED.format("sub-clusters"))


def stable_genes(fit: Fit, least: float = CORE) -> BoolArray:
    """(n_clustered,) those that come back to their cluster so often."""
    if not least:
        return np.ones(len(fit.labels), bool)
    if not fit.stability:
        raise InputError(_SKIPPED.format("core genes"))
    return fit.stability.gene_shares >= least
