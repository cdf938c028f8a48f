"""Rough partitions of the genes, as first guesses for EM.

scikit-learn's k-means spends about a millisecond a call on checks and thread pools, which is
several times the work here, and a sweep makes dozens of calls.
"""

import math
from functools import cache

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.compilation import kernel

_STEPS = 10


def k_means(
    features: FloatArray, n_clusters: int, rng: np.random.Generator, n_steps: int = _STEPS
) -> tuple[IntArray, float]:
    """Labels and their sum of squares, after a few steps from k-means++ centres."""
    coarse, unit = _in_single_precision(features)
    labels, cost = _k_means(coarse, rng.random((n_clusters, 3)), n_steps)
    return labels, cost * unit**2


def distinct_partitions(
    features: FloatArray, n_clusters: int, n_runs: int, rng: np.random.Generator
) -> list[IntArray]:
    """The labels that runs of k-means end with, tightest first."""
    coarse, _ = _in_single_precision(features)
    runs = (_k_means(coarse, draws, _STEPS) for draws in rng.random((n_runs, n_clusters, 3)))
    # Runs that end within a thousandth of each other found the same partition.
    by_cost = {round(1000 * math.log(cost + 1e-30)): labels for labels, cost in runs}
    return [by_cost[cost] for cost in sorted(by_cost)]


def _in_single_precision(features: FloatArray) -> tuple[FloatArray, float]:
    """Twice as fast, and enough for a guess. The unit keeps squares within its range."""
    unit = float(np.abs(features).max()) or 1.0
    return np.ascontiguousarray(features / unit, np.float32), unit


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
    labels, nearest = np.zeros(n_genes, np.int32), np.empty(n_genes, features.dtype)
    # Few genes move after the first step, so only those are added up. The last row is for none.
    sizes, sums = np.zeros(n_clusters + 1), np.zeros((n_clusters + 1, n_features))
    counted_in = np.full(n_genes, n_clusters)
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
        for j in range(n_genes):
            old, new = counted_in[j], labels[j]
            if old != new:
                counted_in[j] = new
                sizes[old] -= 1
                sizes[new] += 1
                for f in range(n_features):
                    sums[old, f] -= features[f, j]
                    sums[new, f] += features[f, j]
        for k in range(n_clusters):
            for f in range(n_features):
                centres[k, f] = sums[k, f] / max(sizes[k], 1.0)
    return labels, total


@kernel
def _spread_centres(features: FloatArray, draws: FloatArray) -> FloatArray:
    """Greedy k-means++: each centre is the best of a few genes drawn by their squared distance."""
    n_features, n_genes = features.shape
    centres = np.empty((len(draws), n_features), features.dtype)
    candidate, nearest = np.empty_like(centres[0]), np.full(n_genes, 1e20, features.dtype)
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
    distances = np.zeros(features.shape[1], features.dtype)
    for f in range(len(centre)):
        coordinate = centre[f]
        for j in range(len(distances)):
            offset = features[f, j] - coordinate
            distances[j] += offset * offset
    return distances
