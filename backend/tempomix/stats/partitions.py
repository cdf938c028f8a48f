"""Rough partitions of the genes, as first guesses for EM.

scikit-learn's k-means spends about a millisecond a call on checks and thread pools, which is
several times the work here, and a sweep makes dozens of calls.
"""

from functools import cache

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.kernels import kernel


def k_means(
    features: FloatArray, n_clusters: int, rng: np.random.Generator, n_steps: int = 10
) -> tuple[IntArray, float]:
    """Labels and their sum of squares, after a few steps from k-means++ centres."""
    return _k_means(np.ascontiguousarray(features), rng.random((n_clusters, 3)), n_steps)


def memberships_of(labels: IntArray, n_clusters: int) -> FloatArray:
    return (labels == np.arange(n_clusters)[:, None]).astype(float)


def split(
    memberships: FloatArray, cluster: int, features: FloatArray, rng: np.random.Generator
) -> FloatArray:
    """The same memberships with one cluster cut in two by k-means; the new half comes last."""
    members = _members(memberships[cluster])
    halves, _ = k_means(features[:, members], 2, rng)
    return _divided(memberships, cluster, members[halves == 1])


def split_off_core(memberships: FloatArray, cluster: int, densities: FloatArray) -> FloatArray:
    """As `split`, but the new half is the genes at which the cluster's density is highest."""
    members = _members(memberships[cluster])
    ranked = members[np.argsort(densities[members])]
    return _divided(memberships, cluster, ranked[len(ranked) // 2 :])


def _members(weights: FloatArray) -> IntArray:
    return np.flatnonzero(weights >= min(0.5, weights.max()))


def _divided(memberships: FloatArray, cluster: int, moved: IntArray) -> FloatArray:
    divided = np.vstack([memberships, np.zeros(memberships.shape[1])])
    divided[-1, moved], divided[cluster, moved] = memberships[cluster, moved], 0
    return divided


def scatter(memberships: FloatArray, features: FloatArray) -> FloatArray:
    """(n_clusters,) each cluster's sum of squares about its centre."""
    sums = memberships @ features.T
    squares = memberships @ np.einsum("fj,fj->j", features, features)
    return squares - (sums**2).sum(axis=1) / (memberships.sum(axis=1) + 1e-12)


def tighter_than_chance(memberships: FloatArray, features: FloatArray) -> bool:
    """Whether the clusters' directions agree clearly better than k-means makes random ones agree.

    Profiles scaled to one size lie on a sphere, and any likelihood gains from tiling a sphere.
    """
    n_features, n_genes = features.shape
    if n_features < 2 or len(memberships) < 2:
        return True
    by_chance = _scatter_by_chance(n_features, min(n_genes, 1000), len(memberships))
    weights = np.einsum("fj,fj->j", features, features)  # a faint response has little direction
    found = scatter(memberships * weights, _directions(features)).sum() / weights.sum()
    return bool(found < 0.97 * by_chance)


@cache
def _scatter_by_chance(n_features: int, n_genes: int, n_clusters: int) -> float:
    rng = np.random.default_rng(0)
    directions = _directions(rng.normal(size=(n_features, n_genes)))
    return k_means(directions, n_clusters, rng, n_steps=30)[1] / n_genes


def _directions(features: FloatArray) -> FloatArray:
    return features / np.sqrt(np.einsum("fj,fj->j", features, features) + 1e-12)


@kernel
def _k_means(features: FloatArray, draws: FloatArray, n_steps: int) -> tuple[IntArray, float]:
    n_features, n_genes = features.shape
    n_clusters = len(draws)
    centres = _spread_centres(features, draws)
    labels, nearest = np.zeros(n_genes, np.int64), np.empty(n_genes)
    previous = total = np.inf
    for _ in range(n_steps):
        nearest[:] = np.inf
        for k in range(n_clusters):
            distances = _distances(features, centres[k])
            for j in range(n_genes):
                labels[j] = k if distances[j] < nearest[j] else labels[j]
                nearest[j] = min(nearest[j], distances[j])
        previous, total = total, nearest.sum()
        if total > previous * (1 - 1e-3):
            break
        sizes, sums = np.zeros(n_clusters), np.zeros((n_clusters, n_features))
        for j in range(n_genes):
            sizes[labels[j]] += 1
            for f in range(n_features):
                sums[labels[j], f] += features[f, j]
        for k in range(n_clusters):
            for f in range(n_features):
                centres[k, f] = sums[k, f] / max(sizes[k], 1.0)
    return labels, total


@kernel
def _spread_centres(features: FloatArray, draws: FloatArray) -> FloatArray:
    """Greedy k-means++: each centre is the best of a few genes drawn by their squared distance."""
    n_features, n_genes = features.shape
    centres, candidate = np.empty((len(draws), n_features)), np.empty(n_features)
    nearest = np.full(n_genes, 1e100)
    for k in range(len(draws)):
        total = nearest.sum()
        best, least = nearest, np.inf
        for draw in draws[k, : 1 if k == 0 else draws.shape[1]]:
            gene, remaining = 0, draw * total - nearest[0]
            while remaining > 0 and gene < n_genes - 1:
                gene += 1
                remaining -= nearest[gene]
            for f in range(n_features):
                candidate[f] = features[f, gene]
            distances, cost = _distances(features, candidate), 0.0
            for j in range(n_genes):
                distances[j] = min(distances[j], nearest[j])
                cost += distances[j]
            if cost < least:
                best, least = distances, cost
                for f in range(n_features):
                    centres[k, f] = candidate[f]
        nearest = best
    return centres


@kernel
def _distances(features: FloatArray, centre: FloatArray) -> FloatArray:
    distances = np.zeros(features.shape[1])
    for f in range(len(centre)):
        coordinate = centre[f]
        for j in range(len(distances)):
            distances[j] += (features[f, j] - coordinate) ** 2
    return distances
