"""A quick fit from a fresh start, of which only the labels are wanted."""

from collections.abc import Callable

import numpy as np

from tempomix.stats.arrays import IntArray
from tempomix.stats.mixture.driver import Optimizer, Stopping
from tempomix.stats.mixture.family import Family, Mixture, from_memberships
from tempomix.stats.mixture.partitions import distinct_partitions, memberships_of

# A rougher refit would pass its own errors off as instability. With 2,000 genes and 4 runs,
# seeds disagreed on the recommendation for the T cells of the split-half study.
_GENES_FITTED = 5000
_RUNS_OF_K_MEANS = 8
_MOST_STEPS = 30
_TOLERANCE_PER_GENE = 1e-4


def refit(
    family: Family,
    shaping: IntArray,
    n_clusters: int,
    rng: np.random.Generator,
    checkpoint: Callable[[], None],
) -> Mixture:
    """To a subsample of the `shaping` genes."""
    some = family.subset(np.sort(rng.permutation(shaping)[:_GENES_FITTED]))
    n_clusters = min(n_clusters, some.n_genes)
    labels = distinct_partitions(some.features, n_clusters, _RUNS_OF_K_MEANS, rng)[0]
    start = from_memberships(some, memberships_of(labels, n_clusters))
    stopping = Stopping(_TOLERANCE_PER_GENE * some.n_genes, _MOST_STEPS, checkpoint)
    run = Optimizer(some, start, stopping)
    run.accelerated_em()
    return run.state.mixture


def likeliest_labels(family: Family, mixture: Mixture) -> IntArray:
    """Each gene's cluster from 1, or 0 for a noise component."""
    densities = family.at(mixture.components, mixture.shared).log_densities
    found = (densities + np.log(mixture.proportions)[:, None]).argmax(axis=0) + 1
    return np.where(found > len(mixture.components), 0, found).astype(np.int8)
