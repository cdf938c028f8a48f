"""The synthetic designs of Yeung et al. (2001): new genes that imitate classes of known ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.simulation.counts import Simulation


class Classes(NamedTuple):
    values: FloatArray
    """(n_genes, n_samples), complete."""
    labels: IntArray
    """Each gene's class, from 1."""

    @property
    def members(self) -> list[FloatArray]:
        return [self.values[self.labels == label] for label in np.unique(self.labels)]


def stand_in_classes() -> Classes:
    """Made-up genes in the shape of the ovary data, which is not public: 235 by 24, 4 classes."""
    rng = np.random.default_rng(0)
    times, blocks, sizes = np.arange(24), [], (60, 85, 55, 35)
    peaks, widths, memories = (0, 6, 12, 18), (0.5, 0.8, 0.6, 1.0), (0.7, 0.3, 0.5, 0.6)
    for size, peak, width, memory in zip(sizes, peaks, widths, memories, strict=True):
        curve = 1.5 * np.cos(2 * np.pi * (times - peak) / len(times))
        correlation = memory ** np.abs(times - times[:, None])
        scatter = rng.multivariate_normal(0 * curve, correlation, size, method="cholesky")
        blocks.append(curve + width * rng.lognormal(0, 0.35, len(times)) * scatter)
    return Classes(np.vstack(blocks), np.repeat([1, 2, 3, 4], sizes))


def resampled_design(
    n_genes: int | None = None, seed: int = 0, source: Classes | None = None
) -> Simulation:
    """Each value is that of a random gene of the class, so covariances are close to diagonal."""
    source, rng = source or stand_in_classes(), np.random.default_rng(seed)
    blocks = [
        np.take_along_axis(own, rng.integers(len(own), size=(size, own.shape[1])), axis=0)
        for own, size in zip(source.members, _sizes(source, n_genes), strict=True)
    ]
    return _simulation(blocks, source)


def _round(covariance: FloatArray) -> FloatArray:
    return np.diag(covariance).mean() * np.eye(len(covariance))


_CONSTRAINED: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "EII": lambda _, pooled: _round(pooled),
    "VII": lambda own, _: _round(own),
    "VVI": lambda own, _: np.diag(np.diag(own)),
    "EEE": lambda _, pooled: pooled,
    "VVV": lambda own, _: own,
}


def gaussian_design(
    n_genes: int | None = None,
    seed: int = 0,
    source: Classes | None = None,
    structure: str = "VVV",
) -> Simulation:
    """Normals with each class's mean and covariance, or the nearest covariance of a structure.

    By default there are ten times the source's genes, as a full covariance takes many to see.
    """
    source, rng = source or stand_in_classes(), np.random.default_rng(seed)
    sizes = _sizes(source, n_genes or 10 * len(source.values))
    covariances = [np.cov(own.T) for own in source.members]
    pooled = np.average(covariances, axis=0, weights=sizes)
    blocks = [
        rng.multivariate_normal(own.mean(axis=0), _CONSTRAINED[structure](covariance, pooled), size)
        for own, covariance, size in zip(source.members, covariances, sizes, strict=True)
    ]
    return _simulation(blocks, source)


SLIDE_DESIGNS: dict[str, Callable[..., Simulation]] = {
    "resampled": resampled_design,
    "gaussian-mixture": gaussian_design,
}


def _sizes(source: Classes, n_genes: int | None) -> IntArray:
    ends = np.cumsum([0, *map(len, source.members)])
    return np.diff(np.rint(ends * (n_genes or ends[-1]) / ends[-1])).astype(int)


def _simulation(blocks: Sequence[FloatArray], source: Classes) -> Simulation:
    labels = np.repeat(np.arange(1, len(blocks) + 1), list(map(len, blocks)))
    curves = np.array([own.mean(axis=0) for own in source.members])
    zeros = np.zeros(curves.shape[1], int)
    times = np.arange(len(zeros), dtype=float)
    means = curves[labels - 1]
    return Simulation(np.vstack(blocks), labels, curves, means, times, zeros, zeros, zeros + 1.0)
