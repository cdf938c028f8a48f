"""Dividing one cluster: into any small groups that stand apart, and slices of what is left."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.partitions import distinct_partitions, memberships_of

MOST_SLICES, _MOST_KNOTS = 4, 4
_FEWEST_IN_A_GROUP, _FEWEST_IN_A_SLICE = 10, 20
_GENES_FITTED, _GENES_SEARCHED = 2000, 400
_RUNS_OF_K_MEANS = 3
_LEAST_MOAT = 1.4
"""A group stands apart if few other genes lie within so many times its radius."""
# A gap holds under this share of the genes beside it. The moat around the end of a narrow
# continuum, which has neighbours on one side only, still holds a fifth.
_SHARE_IN_A_GAP, _SHARE_IN_A_MOAT = 0.25, 0.12
_CHANCE_OF_A_GAP = 0.001


def subdivisions(features: FloatArray, shaping: BoolArray, rng: np.random.Generator) -> IntArray:
    """(MOST_SLICES, n_genes) labels from 0, with the bulk of the genes in 1, 2, 3… slices.

    The slices have the first labels. Only the `shaping` genes say where the borders lie.
    """
    fitted = np.sort(rng.permutation(np.flatnonzero(shaping))[:_GENES_FITTED])
    groups = np.zeros(features.shape[1], int)
    for knot in _knots(features, fitted):
        if not groups[knot].any():
            groups[_group_around(knot, features, fitted) & (groups == 0)] = groups.max() + 1
    fitted = fitted[groups[fitted] == 0]
    found = np.tile(groups, (MOST_SLICES, 1))
    for n_slices in range(2, min(MOST_SLICES, len(fitted) // _FEWEST_IN_A_SLICE) + 1):
        labels = distinct_partitions(features[:, fitted], n_slices, _RUNS_OF_K_MEANS, rng)[0]
        slices = _squared_distances(features, _means(features[:, fitted], labels)).argmin(axis=0)
        found[n_slices - 1] = np.where(groups == 0, slices, groups + n_slices - 1)
    return found


def adjoining(features: FloatArray, labels: IntArray) -> BoolArray:
    """For each label from 0, whether its genes run into another's with no gap between them."""
    centres = _means(features, labels)
    to_centres = _squared_distances(features, centres)
    apart = _squared_distances(centres.T, centres)[:, labels] + 1e-12
    # Each gene's place on the line from its own centre, at 0, to each other centre, at 1.
    places = (to_centres[labels, np.arange(len(labels))] - to_centres) / (2 * apart) + 0.5
    members = memberships_of(labels, len(centres))
    at_centre, midway = members @ (np.abs(places) < 1 / 6).T, members @ (places > 1 / 3).T
    has_gap = _is_gap(midway + midway.T, np.minimum(at_centre, at_centre.T), _SHARE_IN_A_GAP)
    return np.any(~has_gap & ~np.eye(len(centres), dtype=bool), axis=1)


def _knots(features: FloatArray, fitted: IntArray) -> Iterator[IntArray]:
    """The tightest handfuls of outlying genes. So few would never win a centre from k-means."""
    if len(fitted) < 4 * _FEWEST_IN_A_GROUP:
        return
    points = features[:, fitted]
    remoteness = _squared_distances(points, points.mean(axis=1)[None])[0] + 1e-12
    outlying = np.argsort(-remoteness)[: min(_GENES_SEARCHED, len(fitted) // 2)]
    between = _squared_distances(points[:, outlying], points[:, outlying].T).astype(np.float32)
    reach = np.partition(between, _FEWEST_IN_A_GROUP - 1)[:, _FEWEST_IN_A_GROUP - 1]
    looseness = reach / remoteness[outlying]
    for _ in range(_MOST_KNOTS):
        seed = np.argmin(looseness)
        yield fitted[outlying[between[seed] <= reach[seed]]]
        # The next is sought on another side of the cluster.
        looseness[between[seed] <= max(reach[seed], remoteness[outlying[seed]] / 2)] = np.inf


def _group_around(knot: IntArray, features: FloatArray, fitted: IntArray) -> BoolArray:
    """The genes that a gap encloses with these; none if there is no such gap."""
    # Centred and scaled profiles lose two dimensions. In what is left, evenly spread genes must
    # fill the moat with at least three times as many as it encloses.
    moat = max(_LEAST_MOAT, 4 ** (1 / max(len(features) - 2, 1)))
    members, sizes = knot, np.arange(_FEWEST_IN_A_GROUP, len(fitted) // 4 + 1)
    for _ in range(2):
        distances = _squared_distances(features, features[:, members].mean(axis=1)[None])[0]
        ranked = np.sort(distances[fitted])
        in_moat = np.searchsorted(ranked, moat**2 * ranked[sizes - 1], side="right") - sizes
        best = np.argmin((in_moat + 1) / sizes)
        members = fitted[distances[fitted] <= ranked[sizes[best] - 1]]
    is_apart = _is_gap(in_moat[best], sizes[best], _SHARE_IN_A_MOAT)
    return is_apart & (distances <= moat * ranked[sizes[best] - 1])


def _is_gap(n_in_gap: FloatArray, n_beside: FloatArray, share: float) -> BoolArray:
    chance = special.betainc(n_beside, n_in_gap + 1, 0.5)
    return (n_in_gap < share * n_beside) & (chance < _CHANCE_OF_A_GAP)


def _means(features: FloatArray, labels: IntArray) -> FloatArray:
    members = memberships_of(labels, labels.max() + 1)
    return members @ features.T / np.maximum(members.sum(axis=1, keepdims=True), 1)


def _squared_distances(features: FloatArray, centres: FloatArray) -> FloatArray:
    lengths = np.einsum("fj,fj->j", features, features)
    return np.maximum((centres**2).sum(axis=1)[:, None] - 2 * centres @ features + lengths, 0)
