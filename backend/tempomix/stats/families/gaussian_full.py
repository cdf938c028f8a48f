"""Clusters with a full covariance, within the span of the data: EEE and VVV.

A spread is the lower triangle of the whitening matrix (the inverse of the covariance's Cholesky
factor) in units of the typical dimension, with logs on its diagonal.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.families.gaussian_family import (
    PINNED,
    Estimates,
    GaussianEvaluation,
    GaussianFamily,
)
from tempomix.stats.families.gaussian_kernels import (
    LOG_2_PI,
    TINY,
    as_spreads,
    as_whiteners,
    covariances_about,
    second_moments,
    whitened_log_densities,
)
from tempomix.stats.numerics.gaps import complete, conditional_covariance, inverse_factors

_RIDGE = 1e-8
"""Keeps a gene's block invertible if all the dimensions of a tie are missing."""


@dataclass
class FullFamily(GaussianFamily):
    floor: float = 0
    """The least variance in any direction. Unlike a ridge, it keeps EM monotone."""

    def __post_init__(self) -> None:
        space = self.points.space
        self.unit = np.sqrt(space.variance)
        self.log_constant = space.rank * (np.log(self.unit) + LOG_2_PI / 2)
        self.axes = np.ascontiguousarray(space.span / self.unit)
        self.outside = (np.eye(len(self.axes)) - space.span @ space.span.T) / space.variance
        super().__post_init__()

    @property
    def n_spread_parameters(self) -> int:
        return self.space.rank * (self.space.rank + 1) // 2

    @property
    def fewest_genes(self) -> int:
        return self.space.rank + 2

    @cached_property
    def noise_density(self) -> FloatArray:
        return self.points.uniform_log_density(in_span=True)

    @cached_property
    def gap_constants(self) -> FloatArray:
        """(n_incomplete,) the term that normalises a gene's density in its observed directions."""
        gaps = self.points.gaps
        assert gaps is not None
        span = self.space.span
        plain = span @ span.T + _RIDGE * self.space.variance * self.outside
        return gaps.per_gene(np.log(complete(gaps, self.space.centre, plain).pivots) + LOG_2_PI)

    def spread_bounds(self) -> FloatArray:
        rows, columns = np.tril_indices(self.space.rank)
        return np.outer([-1, 1], np.where(rows == columns, 20, np.inf))

    def at(self, components: FloatArray, shared: FloatArray) -> "FullEvaluation":
        return FullEvaluation(self, components, shared)

    def variances(self, spreads: FloatArray) -> FloatArray:
        whiteners, _ = as_whiteners(spreads, self.space.rank)
        factors = self.unit * self.space.span @ np.linalg.inv(whiteners)
        return (factors**2).sum(axis=2)

    def first_estimates(self, memberships: FloatArray) -> Estimates:
        precision = self.axes @ self.axes.T
        return self.estimates(memberships, *self.plain_moments(memberships), precision[None])

    def plain_moments(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Weighted sums of the values and of their products, taking all dimensions as observed."""
        sums = weights @ self.features.T
        if self.equal and not self.noise:  # then each gene's weights sum to 1
            return sums, self.total_products
        shares = weights.sum(axis=0)[None] if self.equal else weights
        return sums, second_moments(self.features, shares)

    @cached_property
    def total_products(self) -> FloatArray:
        return second_moments(self.features, np.ones((1, self.n_genes)))

    def estimates(
        self, weights: FloatArray, sums: FloatArray, products: FloatArray, precisions: FloatArray
    ) -> Estimates:
        space, sizes = self.space, weights.sum(axis=1) + TINY
        means = sums @ space.span @ space.span.T / sizes[:, None]
        if self.is_smooth:
            weighted_bases = (precisions + PINNED * self.outside) @ self.basis
            coefficients = self.closest_curves(means, weighted_bases)
            means = self.means(coefficients)
        else:
            coefficients = (means + space.centre) @ self.projection

        covariances, sizes = covariances_about(means, sums, products, sizes, self.axes, self.equal)
        if self.floor:
            widths, axes = np.linalg.eigh(covariances)
            widths = np.maximum(widths, self.floor / space.variance)
            covariances = (axes * widths[:, None]) @ axes.mT
        whiteners = inverse_factors(covariances)
        collapsed = (sizes < self.fewest_genes) | ~self._wide_enough(whiteners)
        if collapsed.any():
            pooled = inverse_factors(np.average(covariances, axis=0, weights=sizes)[None])
            usable = sizes.sum() >= self.fewest_genes and self._wide_enough(pooled)[0]
            whiteners[collapsed] = pooled if usable else np.eye(space.rank)
        return Estimates(coefficients, as_spreads(whiteners), collapsed)

    def _wide_enough(self, whiteners: FloatArray) -> BoolArray:
        """The sum of squares is the precision's trace, which the smallest variance dominates."""
        traces = np.einsum("kab,kab->k", whiteners, whiteners)
        return traces < self.space.variance / self.space.least_variance


class FullEvaluation(GaussianEvaluation):
    def __init__(self, family: FullFamily, components: FloatArray, shared: FloatArray) -> None:
        super().__init__(family, components, shared)
        self.family, self.gaps, rank = family, family.points.gaps, family.space.rank
        whiteners, log_determinants = as_whiteners(self.spreads, rank)
        whiteners, constants = whiteners @ family.axes.T, log_determinants - family.log_constant
        whitened_log_densities(
            family.features, self.means, whiteners, constants, self.log_densities
        )
        if family.noise:
            self.log_densities[-1] = family.noise_density

        self.precisions = whiteners.mT @ whiteners + _RIDGE * family.outside
        self.shifts = []
        if self.gaps is not None:
            for k, mean in enumerate(self.means):
                shifts, pivots, gains = complete(self.gaps, mean, self._precision(k))
                widths = family.gap_constants - self.gaps.per_gene(np.log(pivots))
                self.log_densities[k, self.gaps.genes] += (gains + widths) / 2
                self.shifts.append(shifts)

    def estimates(self, weights: FloatArray) -> Estimates:
        family = self.family
        if self.gaps is None:
            return family.estimates(weights, *family.plain_moments(weights), self.precisions)
        sums, products = np.empty_like(self.means), []
        for k, own in enumerate(weights):
            completed = self.gaps.shifted(family.features, self.shifts[k])
            sums[k] = completed @ own
            unknown = conditional_covariance(self.gaps, self._precision(k), own)
            products.append(second_moments(completed, own[None])[0] + unknown)
        return family.estimates(weights, sums, np.array(products), self.precisions)

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        family, precision = self.family, self._precision(cluster)
        values = family.features.take(genes, axis=1)
        information = weights.sum() * (precision + PINNED * family.outside)
        if (gaps := family.points.take(genes).gaps if self.gaps else None) is not None:
            values = gaps.shifted(values, complete(gaps, self.means[cluster], precision).shifts)
            information -= precision @ conditional_covariance(gaps, precision, weights) @ precision
        scores = family.basis.T @ precision @ (values - self.means[cluster, :, None])
        return scores, family.basis.T @ information @ family.basis

    def filled(self, posteriors: FloatArray, rng: np.random.Generator | None = None) -> FloatArray:
        """(n_dims, n_genes) with conditional means in the missing cells or, given `rng`, draws."""
        values, gaps = self.family.features, self.gaps
        if gaps is not None:
            weights = posteriors[: len(self.means), gaps.genes]
            weights = weights / weights.sum(axis=0)
            shifts: Iterable[FloatArray] = self.shifts
            if rng is not None:
                drawn = (weights.cumsum(axis=0)[:-1] < rng.random(len(gaps.genes))).sum(axis=0)
                weights = np.eye(len(weights))[:, drawn]
                normals = rng.normal(size=len(gaps.gap_cells))
                shifts = (
                    complete(gaps, mean, self._precision(k), normals).shifts
                    for k, mean in enumerate(self.means)
                )
            n_missing, mixed = np.diff(gaps.starts), np.zeros(len(gaps.gap_cells))
            for own, shift in zip(weights, shifts, strict=True):
                mixed += own.repeat(n_missing) * shift
            values = gaps.shifted(values, mixed)
        return values + self.family.space.centre[:, None]

    def _precision(self, cluster: int) -> FloatArray:
        return self.precisions[0 if self.family.equal else cluster]
