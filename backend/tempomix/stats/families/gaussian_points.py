"""Genes as points, and the space that they fill: what all covariance structures share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.numerics.gaps import Gaps

_FLAT_EIGENVALUE = 2e-5
"""A smaller eigenvalue of the correlation matrix counts as zero. Standardised rows that were
saved with two decimals leave 1e-5."""
_LEAST_RELATIVE_VARIANCE = 1e-6


@dataclass(frozen=True)
class Space:
    centre: FloatArray
    """(n_dims,)"""
    varying: BoolArray
    """(n_dims,) false where all genes agree, as in the reference sample of log ratios."""
    ties: FloatArray
    """(n_dims, n_ties) orthonormal combinations of varying dimensions on which all genes agree,
    such as the sum of a standardised row."""
    span: FloatArray
    """(n_dims, rank) an orthonormal basis of the directions that are left."""
    variance: float
    """The mean variance of the varying dimensions."""
    least_variance: float
    """A cluster that is narrower than this in some direction has collapsed."""
    log_ranges: FloatArray
    """(n_dims,), 0 where not varying."""
    log_volume: float
    """The log volume of a box in the span that holds all genes, as for mclust's noise component."""

    @property
    def rank(self) -> int:
        return self.span.shape[1]


@dataclass(frozen=True)
class Points:
    """Arrays are (n_dims, n_genes), measured from the centre of the space."""

    values: FloatArray
    """A missing cell holds a rough guess, which serves first guesses and never the likelihood."""
    missing: BoolArray
    space: Space

    @classmethod
    def of(cls, values: FloatArray, space: Space | None = None) -> Self:
        """From values with NaN where missing, at least two of which differ within a dimension."""
        space = space or _space_of(values)
        missing = np.isnan(values) & space.varying[:, None]
        centred = np.where(space.varying[:, None], values - space.centre[:, None], 0)
        return cls(np.ascontiguousarray(_with_gene_means(centred)), missing, space)

    def take(self, genes: IntArray) -> Self:
        values, missing = self.values.take(genes, axis=1), self.missing.take(genes, axis=1)
        return replace(self, values=values, missing=missing)

    @cached_property
    def gaps(self) -> Gaps | None:
        return Gaps.of(self.values, self.missing) if self.missing.any() else None

    @cached_property
    def powers(self) -> FloatArray:
        """The observed values, their squares, and where they are observed (one row, if always)."""
        if self.gaps is None:
            return np.vstack([self.values, self.values**2, np.ones(self.values.shape[1])])
        observed = np.where(self.missing, 0, self.values)
        return np.vstack([observed, observed**2, ~self.missing])

    def uniform_log_density(self, in_span: bool) -> FloatArray:
        """(n_genes,) of the observed cells, for genes spread evenly over the data's box."""
        space = self.space
        tied = space.ties.size and not in_span
        log_volume = space.log_ranges.sum() if tied else space.log_volume
        # A rotated box has no side for any one dimension, so each gets an equal share.
        n_sides = space.varying.sum() if tied else space.rank
        sides = space.log_ranges - space.log_ranges[space.varying].mean() + log_volume / n_sides
        return sides @ self.missing - log_volume


def _with_gene_means(values: FloatArray) -> FloatArray:
    missing = np.isnan(values)
    if not missing.any():
        return values
    means = np.nansum(values, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    return np.where(missing, means, values)


def _space_of(values: FloatArray) -> Space:
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    varying = highest - lowest > 1e-10 * np.fmax(np.abs(highest), np.abs(lowest))
    # A gene's own mean in its missing cells keeps a standardised row's sum at zero.
    cloud = _with_gene_means(values)[varying]
    centre = np.nan_to_num(highest)
    centre[varying] = cloud.mean(axis=1)
    cloud = cloud - centre[varying, None]

    covariance = cloud @ cloud.T / cloud.shape[1]
    deviations = np.sqrt(np.diag(covariance))
    eigenvalues, vectors = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    tied = vectors[:, eigenvalues < _FLAT_EIGENVALUE] / deviations[:, None]
    ties, span = np.hsplit(np.linalg.qr(tied, mode="complete").Q, [tied.shape[1]])

    axes = span @ np.linalg.eigh(span.T @ covariance @ span).eigenvectors
    log_ranges = np.log(np.where(varying, highest - lowest, 1))
    log_volume = np.log(np.ptp(axes.T @ cloud, axis=1)).sum()
    variance = float(np.mean(deviations**2))
    # Unlogged values have a few huge genes, beside which any cluster would seem collapsed.
    some = cloud[:, :: -(-cloud.shape[1] // 500)]
    typical = np.median(((some - np.median(some, axis=1)[:, None]) ** 2).mean(axis=0))
    embedding = np.eye(len(values))[:, varying]
    return Space(
        centre,
        varying,
        embedding @ ties,
        embedding @ span,
        variance,
        _LEAST_RELATIVE_VARIANCE * max(typical, _LEAST_RELATIVE_VARIANCE * variance),
        log_ranges,
        log_volume if ties.size else min(log_volume, log_ranges.sum()),
    )
