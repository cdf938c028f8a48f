"""What the Gaussian families share. They differ in the form of a cluster's spread.

A cluster's parameters are the coefficients of its mean curve and then, unless all clusters share
it, its spread: the covariance, in a form in which any vector of numbers is a valid one.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.families.gaussian_points import Points
from tempomix.stats.mixture.family import Mixture, State, expect

PINNED = 1e4
"""The precision, relative to a typical one, that holds a curve to what all genes agree on."""


class Estimates(NamedTuple):
    coefficients: FloatArray
    spreads: FloatArray
    """A row for each cluster, or one for all."""
    collapsed: BoolArray
    """The rows whose genes are too few or too alike to give a spread. They hold a pooled one."""


@dataclass
class GaussianFamily(ABC):
    points: Points
    basis: FloatArray
    """(n_dims, n_coefficients)"""
    noise: bool
    equal: bool
    """Whether all clusters share one covariance."""

    def __post_init__(self) -> None:
        self.space, self.features = self.points.space, self.points.values
        self.n_dims, self.n_genes = self.features.shape
        self.n_backgrounds = int(self.noise)
        n_coefficients = self.basis.shape[1]
        self.n_uncertain = (n_coefficients, 0)
        free = np.outer([-1, 1], np.full(n_coefficients, np.inf))
        self.own_bounds, shared = self.join(free, self.spread_bounds())
        self.shared_bounds = shared.reshape(2, -1)

    @abstractmethod
    def spread_bounds(self) -> FloatArray:
        """(2, the length of a spread)"""

    @abstractmethod
    def at(self, components: FloatArray, shared: FloatArray) -> "GaussianEvaluation": ...

    @abstractmethod
    def first_estimates(self, memberships: FloatArray) -> Estimates: ...

    @abstractmethod
    def variances(self, spreads: FloatArray) -> FloatArray:
        """(len(spreads), n_dims), or one column if it holds for all dimensions."""

    @property
    @abstractmethod
    def n_spread_parameters(self) -> int: ...

    @property
    @abstractmethod
    def fewest_genes(self) -> int:
        """The fewest genes from which a cluster's covariance can be estimated."""

    def subset(self, genes: IntArray) -> Self:
        return replace(self, points=self.points.take(genes))

    def estimate(self, memberships: FloatArray) -> tuple[FloatArray, FloatArray]:
        return self.join(*self.first_estimates(memberships)[:2])

    def draw(self, n_clusters: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """The curves of random genes, each with the spread of all genes."""
        genes = self.features[:, rng.integers(self.n_genes, size=n_clusters)].T
        spread = self.first_estimates(np.ones((1, self.n_genes))).spreads
        spreads = spread if self.equal else spread.repeat(n_clusters, axis=0)
        return self.join((genes + self.space.centre) @ self.projection, spreads)

    def join(self, coefficients: FloatArray, spreads: FloatArray) -> tuple[FloatArray, FloatArray]:
        if self.equal:
            return coefficients, spreads.ravel()
        return np.concatenate([coefficients, spreads], axis=1), np.empty(0)

    def spreads(self, components: FloatArray, shared: FloatArray) -> FloatArray:
        return shared[None] if self.equal else components[:, self.basis.shape[1] :]

    def means(self, components: FloatArray) -> FloatArray:
        """(n_clusters, n_dims), measured from the centre."""
        return components[:, : self.basis.shape[1]] @ self.basis.T - self.space.centre

    @property
    def is_smooth(self) -> bool:
        return self.basis.shape[1] < self.n_dims

    @cached_property
    def projection(self) -> FloatArray:
        return np.linalg.pinv(self.basis).T

    def closest_curves(self, centres: FloatArray, weighted_bases: FloatArray) -> FloatArray:
        """Generalised least squares, given each cluster's precision times the basis."""
        targets = (centres + self.space.centre)[:, None] @ weighted_bases
        return (targets @ np.linalg.pinv(self.basis.T @ weighted_bases, hermitian=True))[:, 0]

    def collapsed(self, state: State) -> BoolArray:
        """(n_clusters,), or one for all: whether the genes are too few or alike for a spread."""
        return self._estimates_at(state).collapsed

    def comparable_likelihood(self, state: State) -> float:
        """The log-likelihood within the span, with nothing gained from a collapsed cluster."""
        estimates, mixture = self._estimates_at(state), state.mixture
        if estimates.collapsed.any():
            spreads = self.spreads(mixture.components, mixture.shared)
            spreads = np.where(estimates.collapsed[:, None], estimates.spreads, spreads)
            coefficients = mixture.components[:, : self.basis.shape[1]]
            state = expect(self, Mixture(mixture.proportions, *self.join(coefficients, spreads)))
        return self.likelihood_in_span(state)

    def likelihood_in_span(self, state: State) -> float:
        return state.log_likelihood

    def n_parameters(self, n_clusters: int) -> int:
        """Within the span. The noise component has a proportion and a volume, as in mclust."""
        n_spreads = 1 if self.equal else n_clusters
        n_proportions = n_clusters - 1 + 2 * self.noise
        return n_clusters * self._curve_rank + n_spreads * self.n_spread_parameters + n_proportions

    @cached_property
    def _curve_rank(self) -> int:
        return int(np.linalg.matrix_rank(self.space.span.T @ self.basis, rtol=1e-3))

    def _estimates_at(self, state: State) -> Estimates:
        assert isinstance(state.evaluation, GaussianEvaluation)
        return state.evaluation.estimates(state.posteriors[: len(state.mixture.components)])


class GaussianEvaluation(ABC):
    def __init__(self, family: GaussianFamily, components: FloatArray, shared: FloatArray) -> None:
        self.join, self.means = family.join, family.means(components)
        self.spreads = family.spreads(components, shared)
        self.log_densities: FloatArray = np.empty((len(components) + family.noise, family.n_genes))

    @abstractmethod
    def estimates(self, weights: FloatArray) -> Estimates: ...

    @abstractmethod
    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]: ...

    def maximize(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """A collapsing cluster keeps its spread, so the likelihood stays finite and never falls."""
        coefficients, spreads, collapsed = self.estimates(posteriors[: len(self.means)])
        np.copyto(spreads, self.spreads, where=collapsed[:, None])
        return self.join(coefficients, spreads)

    def gradient(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        raise NotImplementedError("Gaussian mixtures have an exact M-step, and are fitted by EM.")
