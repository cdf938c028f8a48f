"""How genes move between clusters as their number grows."""

from itertools import pairwise

import numpy as np
import pandas as pd

from tempomix.results.result import Fit, Result
from tempomix.stats.stability import cross_table


def series_of(result: Result, fit: Fit) -> list[Fit]:
    """The fits that differ from this one in their number of clusters alone."""
    return [other for other in result.fits if other.score.covariance == fit.score.covariance]


def flow_table(fits: list[Fit]) -> pd.DataFrame:
    """A row for each pair of clusters in neighbouring fits that share genes. 0 is unassigned."""
    rows = []
    for fewer, more in pairwise(fits):
        table = cross_table(fewer.labels, more.labels, fewer.n_clusters, more.n_clusters)
        rows += [
            (fewer.n_clusters, source, more.n_clusters, target, table[source, target])
            for source, target in np.argwhere(table)
        ]
    names = ["from_n_clusters", "from_cluster", "to_n_clusters", "to_cluster", "n_genes"]
    return pd.DataFrame(rows, columns=names, dtype=int)
