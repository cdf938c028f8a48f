"""The normal approximation of the `pattern` family, in which an EM step is a few matrix products.

Given cluster k, gene j's scaled log profile is its own level plus `curve[k]` plus normal noise.
The variance of that noise is the gene's own plus the spread, divided by a fixed weight for each
group, so that a group with few reads counts for less.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.pooling import LEAST_AMPLITUDE
from tempomix.stats.repeats import Measured

_TYPICAL_SPREAD = 0.2
"""As a share of the profiles' variance. It only sets the groups' weights against each other."""
_SPREAD_BOUNDS = np.array([[1e-6], [4.0]])


@dataclass
class NormalPatternFamily:
    features: FloatArray
    """(n_groups, n_genes) centred and scaled log profiles, 0 in an empty group."""
    weights: FloatArray
    """(n_groups, n_genes), 0 in an empty group."""
    noise: FloatArray
    """(n_genes,)"""
    basis: FloatArray

    @classmethod
    def of(cls, measured: Measured, basis: FloatArray, scaled: bool) -> Self:
        """From natural logs. Amplitudes are those of `log_profiles`, or 1 if not `scaled`."""
        profiles, variances = measured.logs - observed_mean(measured.logs, 0), measured.variances
        if scaled:
            total, noise = observed_mean(profiles**2, 0), observed_mean(variances, 0)
            squares = np.maximum(total - noise / 2, total / 4).clip(LEAST_AMPLITUDE**2)
            profiles, variances = profiles / np.sqrt(squares), variances / squares
        spread = _TYPICAL_SPREAD * np.nanmean(profiles**2)
        precisions = 1 / (variances + spread)
        typical = 1 / observed_mean(precisions, 0)
        weights = np.nan_to_num(precisions * typical)
        return cls(np.nan_to_num(profiles), weights, np.maximum(typical - spread, 0), basis)

    def __post_init__(self) -> None:
        self.n_genes, self.n_backgrounds = len(self.noise), 0
        self.n_uncertain = (self.basis.shape[1], 1)
        self.own_bounds = np.outer([-1, 1], np.full(self.basis.shape[1], np.inf))
        self.shared_bounds: FloatArray = _SPREAD_BOUNDS
        self.totals = self.weights.sum(axis=0)
        self.df = np.count_nonzero(self.weights, axis=0) - 1.0
        levelled = self.features - (self.weights * self.features).sum(axis=0) / self.totals
        self.weighted = self.weights * levelled
        self.squares = (self.weighted * levelled).sum(axis=0)

    def subset(self, genes: IntArray) -> Self:
        features, weights = self.features.take(genes, axis=1), self.weights.take(genes, axis=1)
        return replace(self, features=features, weights=weights, noise=self.noise[genes])

    def estimate(self, memberships: FloatArray) -> tuple[FloatArray, FloatArray]:
        centres = memberships @ self.features.T / (memberships.sum(axis=1)[:, None] + 1e-9)
        components = np.linalg.lstsq(self.basis, centres.T)[0].T
        return self.at(components, np.array([_TYPICAL_SPREAD])).maximize(memberships)

    def draw(self, n_clusters: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        raise NotImplementedError("Refits start from k-means.")

    def at(self, components: FloatArray, shared: FloatArray) -> "NormalPatternEvaluation":
        return NormalPatternEvaluation(self, components, shared)


class NormalPatternEvaluation:
    def __init__(
        self, family: NormalPatternFamily, components: FloatArray, shared: FloatArray
    ) -> None:
        self.family, self.components = family, components
        self.curves = curves = components @ family.basis.T
        self.precisions = 1 / (family.noise + shared[0])
        sums = curves @ family.weights
        self.levels = sums / family.totals
        self.distances = curves**2 @ family.weights - (2 * curves) @ family.weighted
        self.distances += family.squares - sums * self.levels
        self.log_densities: FloatArray = self.distances * (-self.precisions / 2)
        self.log_densities += family.df * np.log(self.precisions) / 2

    def maximize(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Least squares with the genes' levels held, and a scoring step for the spread."""
        family, basis = self.family, self.family.basis
        shares = posteriors * self.precisions
        sizes = shares @ family.weights.T + 1e-9
        targets = shares @ family.weighted.T + (shares * self.levels) @ family.weights.T
        centred = basis - (sizes @ basis / sizes.sum(axis=1)[:, None])[:, None]
        curvatures = (centred.mT * sizes[:, None]) @ centred
        slopes = (targets - sizes * self.curves) @ basis
        steps = np.linalg.solve(curvatures, slopes[..., None])[..., 0]

        excess = np.einsum("kj,kj->j", posteriors, self.distances) - family.df * family.noise
        spread = self.precisions**2 @ excess / (self.precisions**2 @ family.df + 1e-9)
        return self.components + steps, np.array([spread])

    def gradient(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        raise NotImplementedError("Refits are by EM.")

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        raise NotImplementedError("Refits have no standard errors.")
