"""Each gene's likeliest true profile, under a prior that is learned from all genes."""

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.family import as_proportions, posteriors_of
from tempomix.stats.mixture.partitions import k_means, memberships_of
from tempomix.stats.numerics.profiles import observed_mean

# The prior only has to tell the directions in which genes really vary, so it is small and rough.
_MOST_COMPONENTS = 8
_GENES_PER_COMPONENT = 50
_GENES_FOR_THE_PRIOR = 3000
_STEPS = 8


def shrunk(profiles: FloatArray, variances: FloatArray) -> FloatArray:
    """Posterior means of (n_groups, n_genes) profiles, given each gene's variance of noise.

    The prior is a normal mixture, fitted with the noise added (Bovy et al. 2011). A gene keeps its
    level and its gaps.
    """
    levels = observed_mean(profiles, axis=0)
    centred, missing = np.nan_to_num(profiles - levels), np.isnan(profiles)
    # Sizes of response span orders of magnitude, so the prior is one of shapes.
    sizes = np.sqrt((centred**2).mean(axis=0) + variances)
    shapes, noise = centred / sizes, variances / sizes**2
    some = slice(None, None, -(-len(noise) // _GENES_FOR_THE_PRIOR))
    prior = _Prior(shapes[:, some], noise[some])
    for _ in range(_STEPS):
        prior.improve(shapes[:, some], noise[some])
    means = prior.posterior_means(shapes, noise)
    if missing.any():
        means = prior.posterior_means(np.where(missing, means, shapes), noise)
    return np.where(missing, np.nan, levels + sizes * means)


class _Prior:
    def __init__(self, shapes: FloatArray, noise: FloatArray) -> None:
        n_components = int(np.clip(len(noise) // _GENES_PER_COMPONENT, 1, _MOST_COMPONENTS))
        labels, _ = k_means(shapes, n_components, np.random.default_rng(0))
        self._estimate(memberships_of(labels, n_components), shapes, noise)

    def improve(self, shapes: FloatArray, noise: FloatArray) -> None:
        self._estimate(self._memberships(shapes, noise), shapes, noise)

    def posterior_means(self, shapes: FloatArray, noise: FloatArray) -> FloatArray:
        means = np.zeros_like(shapes)
        for k, weights in enumerate(self._memberships(shapes, noise)):
            kept = self.spreads[k] / (self.spreads[k] + noise)
            means += weights * (self.centres[k] + self.axes[k] @ (kept * self._offsets(k, shapes)))
        return means

    def _estimate(self, memberships: FloatArray, shapes: FloatArray, noise: FloatArray) -> None:
        """By moments: a component's covariance is that of its genes, less their noise."""
        self.proportions = as_proportions(memberships.sum(axis=1))
        shares = memberships / (memberships.sum(axis=1, keepdims=True) + 1e-12)
        self.centres = (shares @ shapes.T)[..., None]
        squares = np.array([(shapes * weights) @ shapes.T for weights in shares])
        spreads, self.axes = np.linalg.eigh(squares - self.centres @ self.centres.mT)
        self.spreads = np.maximum(spreads - (shares @ noise)[:, None], 1e-6)[..., None]

    def _memberships(self, shapes: FloatArray, noise: FloatArray) -> FloatArray:
        totals = (spreads + noise for spreads in self.spreads)
        deviances = [
            (self._offsets(k, shapes) ** 2 / total + np.log(total)).sum(axis=0)
            for k, total in enumerate(totals)
        ]
        return posteriors_of(-np.array(deviances) / 2, self.proportions)[0]

    def _offsets(self, component: int, shapes: FloatArray) -> FloatArray:
        return self.axes[component].T @ (shapes - self.centres[component])
