"""Standard errors, from the observed information of the mixture likelihood (Louis 1982)."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.mixture.family import Family, State

_NEGLIGIBLE_POSTERIOR = 1e-7
_GENES_AT_ONCE = 8192
_LEAST_EIGENVALUE = 1e-9


class Uncertainty(NamedTuple):
    """Covariances of the estimates; all NaN where the mixture is not identifiable."""

    proportions: FloatArray
    """(n_proportions, n_proportions)"""
    clusters: FloatArray
    """(n_clusters, n_uncertain, n_uncertain): a cluster's own parameters, then the shared ones."""

    @property
    def identifiable(self) -> bool:
        return bool(np.isfinite(self.clusters).all())


def observed_information(family: Family, state: State) -> FloatArray:
    """Minus the Hessian in the log proportions, each cluster's own parameters, the shared ones.

    That is the information there would be if each gene's cluster were known, less the variance
    of each gene's score over its possible clusters.
    """
    proportions = state.mixture.proportions
    places = _places(family, state)
    size = places.max() + 1
    information = np.zeros((size, size))
    logits = slice(len(proportions))
    information[logits, logits] = family.n_genes * _softmax_slope(proportions)
    information[logits, logits] -= np.diag(state.posteriors.sum(axis=1))

    for first in range(0, family.n_genes, _GENES_AT_ONCE):
        posteriors = state.posteriors[:, first : first + _GENES_AT_ONCE]
        mean_scores = np.zeros((size, posteriors.shape[1]))
        mean_scores[logits] = posteriors
        for cluster, place in enumerate(places):
            genes = np.flatnonzero(posteriors[cluster] > _NEGLIGIBLE_POSTERIOR)
            weights = posteriors[cluster, genes]
            scores, complete = state.evaluation.derivatives(cluster, first + genes, weights)
            weighted = scores * weights
            mean_scores[place[:, None], genes] += weighted
            information[place[:, None], place] += complete - weighted @ scores.T
            total = weighted.sum(axis=1)
            information[cluster, place] -= total
            information[place, cluster] -= total
        information += mean_scores @ mean_scores.T
    return information


def uncertainty(family: Family, state: State) -> Uncertainty:
    proportions, components, shared = state.mixture
    n_own, n_shared = family.n_uncertain
    places = _places(family, state)
    information = observed_information(family, state)

    # A parameter at its bound counts as fixed. So does one log proportion, as they sum to 1.
    positions = np.arange(len(proportions))
    unused_backgrounds = (positions >= len(components)) & (proportions * family.n_genes < 0.01)
    free = np.concatenate(
        [
            (positions != proportions.argmax()) & ~unused_backgrounds,
            _within(components, family.own_bounds)[:, :n_own].ravel(),
            _within(shared, family.shared_bounds)[:n_shared],
        ]
    )
    covariance = np.zeros_like(information)
    covariance[np.ix_(free, free)] = _inverse(information[np.ix_(free, free)])
    slope = _softmax_slope(proportions)
    return Uncertainty(
        slope @ covariance[: len(slope), : len(slope)] @ slope,
        covariance[places[:, :, None], places[:, None, :]],
    )


def _places(family: Family, state: State) -> IntArray:
    """(n_clusters, n_uncertain) where each cluster's parameters stand in the information."""
    n_own, n_shared = family.n_uncertain
    n_clusters = len(state.mixture.components)
    own = np.arange(n_clusters * n_own).reshape(n_clusters, n_own)
    shared = np.tile(own.size + np.arange(n_shared), (n_clusters, 1))
    return len(state.mixture.proportions) + np.hstack([own, shared])


def _softmax_slope(proportions: FloatArray) -> FloatArray:
    return np.diag(proportions) - np.outer(proportions, proportions)


def _within(values: FloatArray, bounds: FloatArray) -> BoolArray:
    return (values > bounds[0] + 1e-8) & (values < bounds[1] - 1e-8)


def _inverse(information: FloatArray) -> FloatArray:
    """NaN unless the matrix is positive definite, judged on a unit diagonal."""
    diagonal = np.diag(information)
    if np.isfinite(information).all() and (diagonal > _LEAST_EIGENVALUE).all():
        scale = np.sqrt(np.outer(diagonal, diagonal))
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(information / scale - _LEAST_EIGENVALUE * np.eye(len(scale)))
            return np.linalg.inv(information / scale) / scale
    return np.full_like(information, np.nan)
