"""Clusters whose dimensions are independent: EII, VII and VVI. A spread holds log variances.

The log density is linear in the values and their squares, so each EM step is two matrix products.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.families.gaussian_family import (
    PINNED,
    Estimates,
    GaussianEvaluation,
    GaussianFamily,
)
from tempomix.stats.families.gaussian_kernels import (
    LOG_2_PI,
    TINY,
    diagonal_factors,
    diagonal_spreads,
)
from tempomix.stats.mixture.family import State, posteriors_of

_RIDGE = 1e-10


@dataclass
class DiagonalFamily(GaussianFamily):
    round: bool
    """Whether a cluster has one variance for all dimensions."""

    fewest_genes = 3

    @property
    def n_spread_parameters(self) -> int:
        return 1 if self.round else int(self.space.varying.sum())

    @cached_property
    def noise_density(self) -> FloatArray:
        return self.points.uniform_log_density(in_span=False)

    def spread_bounds(self) -> FloatArray:
        ends = np.log([[self.space.least_variance], [1e12 * self.space.variance]])
        return ends.repeat(1 if self.round else self.n_dims, axis=1)

    def at(self, components: FloatArray, shared: FloatArray) -> "DiagonalEvaluation":
        return DiagonalEvaluation(self, components, shared)

    def variances(self, spreads: FloatArray) -> FloatArray:
        return np.exp(spreads) * (self.round or self.space.varying)

    def first_estimates(self, memberships: FloatArray) -> Estimates:
        return self.estimates(memberships, self.space.varying / self.space.variance)

    def estimates(self, weights: FloatArray, precisions: FloatArray) -> Estimates:
        space, n_dims = self.space, self.n_dims
        totals = weights @ self.points.powers.T
        sizes = totals[:, 2 * n_dims :] + TINY
        means: FloatArray = totals[:, :n_dims] / sizes
        if self.is_smooth:
            cell_weights = sizes * self.pinned(precisions)
            coefficients = self.closest_curves(means, cell_weights[..., None] * self.basis)
            means = self.means(coefficients)
        else:
            coefficients = (means + space.centre) @ self.projection

        spreads, collapsed = diagonal_spreads(
            totals, means, space.varying, self.equal, self.round,
            self.fewest_genes, space.least_variance, space.variance,
        )  # fmt: skip
        return Estimates(coefficients, spreads, collapsed)

    def pinned(self, precisions: FloatArray) -> FloatArray:
        return np.where(self.space.varying, precisions, PINNED / self.space.variance)

    def likelihood_in_span(self, state: State) -> float:
        """The log-likelihood of the density projected on the span, with the ties integrated out."""
        ties, points, at = self.space.ties, self.points, state.evaluation
        if not ties.size:
            return state.log_likelihood
        assert isinstance(at, DiagonalEvaluation)
        observed = np.ones((self.n_dims, 1)) if points.gaps is None else ~points.missing

        def along_ties(precisions: FloatArray) -> FloatArray:
            """(n_clusters, n_genes or 1, n_ties, n_ties)"""
            ridges = _RIDGE * precisions.max(axis=1)[:, None, None, None] * np.eye(ties.shape[1])
            return np.einsum("kc,cj,ca,cb->kjab", precisions, observed, ties, ties) + ridges

        weighted_ties = ties.T * at.precisions[:, None]
        pulls = weighted_ties @ points.powers[: self.n_dims]
        pulls -= (weighted_ties * at.means[:, None]) @ observed
        curvatures, plain = along_ties(at.precisions), along_ties(np.ones((1, self.n_dims)))
        gains = np.einsum("kaj,kjab,kbj->kj", pulls, np.linalg.inv(curvatures), pulls)
        widths = np.linalg.slogdet(plain).logabsdet - np.linalg.slogdet(curvatures).logabsdet
        log_densities = at.log_densities.copy()
        log_densities[: len(gains)] += (gains + widths + ties.shape[1] * LOG_2_PI) / 2
        if self.noise:
            log_densities[-1] = points.uniform_log_density(in_span=True)
        return posteriors_of(log_densities, state.mixture.proportions)[1]


class DiagonalEvaluation(GaussianEvaluation):
    def __init__(self, family: DiagonalFamily, components: FloatArray, shared: FloatArray) -> None:
        super().__init__(family, components, shared)
        self.family, powers = family, family.points.powers
        factors, self.precisions = diagonal_factors(
            self.means, self.spreads, family.space.varying, len(powers)
        )
        np.matmul(factors, powers, out=self.log_densities[: len(components)])
        if family.noise:
            self.log_densities[-1] = family.noise_density

    def estimates(self, weights: FloatArray) -> Estimates:
        return self.family.estimates(weights, self.precisions)

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        family, basis = self.family, self.family.basis
        precisions = self.precisions[cluster]
        residuals = family.features.take(genes, axis=1) - self.means[cluster, :, None]
        sizes = weights.sum()
        if family.points.gaps is not None:
            observed = ~family.points.missing.take(genes, axis=1)
            residuals, sizes = residuals * observed, observed @ weights
        information = (basis.T * (sizes * family.pinned(precisions))) @ basis
        return (basis.T * precisions) @ residuals, information
