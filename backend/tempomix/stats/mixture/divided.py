"""A partition with every cluster divided in each of the ways on offer, and how two such agree."""

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.subdivision import MOST_SLICES, subdivisions
from tempomix.stats.stability import overlaps


class Divided:
    """Labels count from 1, and only the genes that shape the clusters count towards an overlap."""

    def __init__(
        self, features: FloatArray, labels: IntArray, shapes: BoolArray, seed: list[int]
    ) -> None:
        self._labels, self._shapes = labels, shapes
        self._ways = np.zeros((MOST_SLICES, len(labels)), np.int8)
        rng = np.random.default_rng(seed)
        for cluster in np.unique(labels[labels > 0]):
            own = labels == cluster
            self._ways[:, own] = subdivisions(features[:, own], shapes[own], rng)

    def nested(self, n_slices: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Given a number for each cluster: the genes' sub-clusters, and each sub-cluster's parent
        and its place in that parent, where the slices come first."""
        genes = np.flatnonzero(self._labels)
        clusters = self._labels[genes].astype(int)
        places = self._ways[n_slices[clusters - 1] - 1, genes]
        keys, found = np.unique(256 * clusters + places, return_inverse=True)
        labels = np.zeros(len(self._labels), int)
        labels[genes] = found + 1
        return labels, *np.divmod(keys, 256)

    def overlaps(self, other: "Divided", n_slices: IntArray) -> FloatArray:
        """Each sub-cluster's with its best match, once the other's clusters are divided as ours."""
        alike = self._alike(other, len(n_slices))
        ours, parents, _ = self.nested(n_slices)
        theirs = other.nested(n_slices[alike.argmax(axis=0)])[0]
        return overlaps(ours[self._shapes], theirs[self._shapes], len(parents)).max(axis=1)

    def overlaps_within(self, other: "Divided", n_clusters: int) -> FloatArray:
        """(n_clusters, MOST_SLICES) the mean overlap of so many slices, among the genes that stayed
        with their cluster. It is 0 where a cluster is too small for them."""
        found = np.zeros((n_clusters, MOST_SLICES))
        for cluster, partner in enumerate(self._alike(other, n_clusters).argmax(axis=1)):
            stayed = (self._labels == cluster + 1) & (other._labels == partner + 1)
            genes = np.flatnonzero(stayed & self._shapes & (self._ways[0] == 0))
            for way in range(1, MOST_SLICES):
                ours, theirs = self._ways[way, genes] + 1, other._ways[way, genes] + 1
                if ours.max(initial=0) == way + 1:
                    found[cluster, way] = overlaps(ours, theirs, way + 1).max(axis=1).mean()
        return found

    def _alike(self, other: "Divided", n_clusters: int) -> FloatArray:
        return overlaps(
            self._labels[self._shapes], other._labels[self._shapes], n_clusters, n_clusters
        )
