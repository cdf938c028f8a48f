"""Replicates summed within each group, and each gene's size of response."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.kernels import log

LEAST_AMPLITUDE = 0.01


class Pooled(NamedTuple):
    """Each (n_groups, n_genes). A group with nothing observed has count 0 and exposure 0."""

    counts: FloatArray
    exposures: FloatArray
    """The summed offsets of the observed samples."""
    dispersions: FloatArray
    """Of the summed count."""

    def take(self, genes: IntArray) -> "Pooled":
        return Pooled(*(field.take(genes, axis=1) for field in self))

    @property
    def means(self) -> FloatArray:
        """Normalised counts; NaN where nothing was observed."""
        with np.errstate(invalid="ignore"):
            return self.counts / self.exposures


def pool(
    counts: FloatArray, offsets: FloatArray, design: Design, dispersions: FloatArray
) -> Pooled:
    """`counts` is (n_samples, n_genes); `offsets` is that too, or (n_samples, 1)."""
    return Pooled(*_pool(counts, offsets, design.group_of_sample, design.n_groups, dispersions))


@kernel
def _pool(
    counts: FloatArray,
    offsets: FloatArray,
    groups: IntArray,
    n_groups: int,
    dispersions: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    n_genes = counts.shape[1]
    shape = (n_groups, n_genes)
    sums, exposures, pooled = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    by_gene = offsets.shape[1] > 1
    for s, c in enumerate(groups):
        for j in range(n_genes):
            observed = counts[s, j] >= 0
            offset = (offsets[s, j] if by_gene else offsets[s, 0]) if observed else 0.0
            sums[c, j] += counts[s, j] if observed else 0.0
            exposures[c, j] += offset
            pooled[c, j] += offset * offset
    for c in range(n_groups):
        for j in range(n_genes):
            share = pooled[c, j] / exposures[c, j] ** 2 if exposures[c, j] > 0 else 1.0
            pooled[c, j] = dispersions[j] * share
    return sums, exposures, pooled


@kernel
def log_profiles(pooled: Pooled) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Centred log profiles (0 in an empty group), each one's sampling variance, and its amplitude.

    The amplitude is the profile's standard deviation, less a share of its noise.
    """
    counts, exposures, dispersions = pooled
    n_groups, n_genes = counts.shape
    profiles = np.empty((n_groups, n_genes))
    seen, means, noise = np.zeros(n_genes), np.zeros(n_genes), np.zeros(n_genes)
    for c in range(n_groups):
        for j in range(n_genes):
            observed = exposures[c, j] > 0
            profiles[c, j] = log((counts[c, j] + 0.5) / exposures[c, j]) if observed else 0.0
            seen[j] += observed
            means[j] += profiles[c, j]
            noise[j] += 1 / (counts[c, j] + 0.5) + dispersions[c, j] if observed else 0.0
    amplitudes = np.zeros(n_genes)
    for c in range(n_groups):
        for j in range(n_genes):
            profiles[c, j] -= means[j] / seen[j] if exposures[c, j] > 0 else 0.0
            amplitudes[j] += profiles[c, j] ** 2
    for j in range(n_genes):
        variance, noise[j] = amplitudes[j] / seen[j], noise[j] / seen[j]
        amplitudes[j] = np.sqrt(max(variance - noise[j] / 2, variance / 4, LEAST_AMPLITUDE**2))
    return profiles, noise, amplitudes
