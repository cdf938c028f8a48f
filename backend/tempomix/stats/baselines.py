"""Heuristic clusterings to hold the models against. They give labels and nothing else.

Each takes (n_genes, n_groups) profiles in a random order, and yields labels from 1 for as many of
the numbers of clusters as it can reach. On large inputs it clusters the first genes and gives
the rest to the nearest cluster, so that time and memory grow in step with the genes.
"""

from collections.abc import Callable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.partitions import memberships_of
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.profiles import directions, distances, observed_mean

Partitions = Iterator[IntArray | None]
"""None marks a step that gave nothing, so that the caller can stop a long search."""

_GENES_FOR_K_MEANS = 5000
_GENES_FOR_PAIRS = 3000
_THRESHOLDS = np.arange(-29, 100) / 100
_STRIDE = 4
"""The thresholds in between are tried only where the number of clusters changes."""
_MOST_CLEAN_UPS = 20
_FUZZIFIER, _FUZZY_STEPS = 1.25, 100  # as in benchmarks/peers/cmeans.R


def k_means(profiles: FloatArray, numbers: range, seed: int) -> Partitions:
    """The best of 25 starts, by Euclidean distance. A missing cell gets its gene's mean."""
    from sklearn.cluster import KMeans

    filled = np.where(np.isnan(profiles), observed_mean(profiles)[:, None], profiles)
    some = filled[:_GENES_FOR_K_MEANS]
    n_distinct = len(np.unique(some, axis=0))
    for n_clusters in range(numbers.start, min(numbers.stop, n_distinct + 1)):
        # scikit-learn's threads busy-wait, which makes it 100 times slower on a busy server.
        with threadpool_limits(1):
            labels = KMeans(n_clusters, n_init=25, random_state=seed).fit(some).predict(filled)
        yield labels + 1


def fuzzy_c_means(profiles: FloatArray, numbers: range, seed: int) -> Partitions:
    """The core of Mfuzz, from the partition of k-means. A gene's label is its top membership."""
    filled = np.where(np.isnan(profiles), observed_mean(profiles)[:, None], profiles)
    for labels in k_means(filled, numbers, seed):
        assert labels is not None
        weights = memberships_of(labels - 1, int(labels.max()))
        for _ in range(_FUZZY_STEPS):
            centres = weights @ filled / weights.sum(axis=1, keepdims=True)
            closeness = (distances(filled, centres).T + 1e-6) ** (-2 / (_FUZZIFIER - 1))
            weights = (closeness / closeness.sum(axis=0)) ** _FUZZIFIER
        yield weights.argmax(axis=0) + 1


def average_link(profiles: FloatArray, numbers: range, _seed: int) -> Partitions:
    """Average-linkage hierarchical clustering, with one minus the correlation as the distance."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist

    rows = directions(profiles).astype(np.float32)
    tree = linkage(pdist(rows[:_GENES_FOR_PAIRS], "sqeuclidean"), "average")
    for n_clusters in numbers:
        labels = fcluster(tree, n_clusters, "maxclust")
        yield _extended(labels - 1, rows) if labels.max() == n_clusters else None


def cast(profiles: FloatArray, numbers: range, _seed: int) -> Partitions:
    """CAST has a threshold, not a number of clusters. Each number gets its middle threshold."""
    rows = directions(profiles).astype(np.float32)
    some = rows[:_GENES_FOR_PAIRS]
    similarities, found = some @ some.T, dict[int, IntArray]()

    def count_at(step: int) -> int:
        if step not in found:
            found[step] = cast_labels(similarities, _THRESHOLDS[step])
        return int(found[step].max()) + 1

    for last in range(_STRIDE, len(_THRESHOLDS), _STRIDE):
        fewest, most = sorted((count_at(last - _STRIDE), count_at(last)))
        if fewest < most and fewest < numbers.stop and most >= numbers.start:
            for step in range(last - _STRIDE + 1, last):
                count_at(step)
        if most > 1.5 * numbers.stop:
            break
        yield None
    for n_clusters in numbers:
        if steps := [step for step in sorted(found) if count_at(step) == n_clusters]:
            yield _extended(found[steps[len(steps) // 2]], rows)


BASELINES: dict[str, Callable[[FloatArray, range, int], Partitions]] = {
    "k-means": k_means,
    "average link": average_link,
    "CAST": cast,
}


def cast_labels(similarities: FloatArray, threshold: float) -> IntArray:
    """The cluster affinity search technique (Ben-Dor and Yakhini 1999). Labels count from 0."""
    labels = _grow_clusters(similarities, threshold)
    # A gene that an early cluster took may be closer to a later one.
    for _ in range(_MOST_CLEAN_UPS):
        means = _mean_weights(labels).astype(similarities.dtype)
        moved = np.unique((means @ similarities).argmax(axis=0), return_inverse=True)[1]
        if (moved == labels).all():
            break
        labels = moved
    return labels


def _grow_clusters(similarities: FloatArray, threshold: float) -> IntArray:
    """One cluster at a time, each from the free gene with the most free neighbours."""
    labels, is_close = np.full(len(similarities), -1), similarities >= threshold
    neighbours = np.count_nonzero(is_close, axis=1)
    while (free := labels < 0).any():
        members = _grow(similarities, free, np.where(free, neighbours, -1).argmax(), threshold)
        labels[members] = labels.max() + 1
        neighbours -= is_close[members].sum(axis=0, dtype=np.int32)
    return labels


@kernel
def _grow(similarities: FloatArray, free: BoolArray, gene: int, threshold: float) -> BoolArray:
    """Take the free gene most like the cluster, or drop the member least like it, until just those
    with a mean similarity of `threshold` are in."""
    members, affinities, size = np.zeros_like(free), np.zeros(len(free)), 0
    for _ in range(4 * len(free)):  # taking and dropping can go round in a circle
        sign = -1 if members[gene] else 1
        members[gene], size = sign > 0, size + sign
        best, worst, highest, lowest = 0, 0, -np.inf, np.inf
        for j in range(len(free)):
            affinities[j] += sign * similarities[gene, j]
            if affinities[j] > highest and free[j] and not members[j]:
                best, highest = j, affinities[j]
            if affinities[j] < lowest and members[j]:
                worst, lowest = j, affinities[j]
        if highest >= threshold * size:
            gene = best
        elif lowest < threshold * size and size > 1:
            gene = worst
        else:
            break
    return members


def _mean_weights(labels: IntArray) -> FloatArray:
    memberships = memberships_of(labels, int(labels.max()) + 1)
    return memberships / memberships.sum(axis=1, keepdims=True)


def _extended(labels: IntArray, rows: FloatArray) -> IntArray:
    """Each further gene joins the cluster with which its mean correlation is highest."""
    centres = _mean_weights(labels) @ rows[: len(labels)]
    return np.append(labels, (rows[len(labels) :] @ centres.T).argmax(axis=1)) + 1
