"""Estimates from Gaussian mixtures over the samples, on the log scale.

Each sample has its own mean in every cluster, which takes up its sequencing depth.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.families.gaussian import filled, gaussian_family
from tempomix.stats.families.gaussian_points import Points
from tempomix.stats.imputation.matrix import IncompleteMatrix, some_genes
from tempomix.stats.imputation.mixtures import Fitter
from tempomix.stats.mixture.driver import Optimizer, Stopping
from tempomix.stats.mixture.family import Family, Mixture, State, expect, from_memberships
from tempomix.stats.mixture.partitions import k_means, memberships_of
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.numerics.threads import parallel_map

_GENES_TO_FIT = 10_000
_GENES_PER_CLUSTER_AND_SAMPLE = 20
_MOST_CLUSTERS = 40
_FEWEST_FITS, _MOST_FITS = 3, 8
_EM_STEPS = 4
_WEIGHT_OF_LEVEL = 0.3
_JITTER = 0.05
_TEMPERING = 0.6
"""Posteriors are raised to this power, as real genes' heavy tails make them overconfident."""


def conditional_means(
    matrix: IncompleteMatrix, seed: int, checkpoint: Callable[[], None]
) -> FloatArray:
    """A missing cell's mean given the gene's other dimensions, under full covariances.

    Several short fits, averaged, predict better than one at its maximum. They differ more, and so
    gain more, the more clusters they have.
    """
    mixtures = _Mixtures(matrix, np.random.default_rng(seed), checkpoint)

    def predict(number: int) -> FloatArray:
        state = mixtures.fit(np.random.default_rng([seed, 1, number]))
        return filled(state._replace(posteriors=state.posteriors**_TEMPERING))

    n_fits = int(np.clip(mixtures.n_clusters // 4, _FEWEST_FITS, _MOST_FITS))
    return mixtures.estimates(sum(parallel_map(predict, range(n_fits)), np.zeros(1)) / n_fits)


def conditional_draw(
    matrix: IncompleteMatrix, rng: np.random.Generator, checkpoint: Callable[[], None]
) -> FloatArray:
    """One draw of the missing cells, from a fit of its own."""
    mixtures = _Mixtures(matrix, rng, checkpoint)
    return mixtures.estimates(filled(mixtures.fit(rng), rng))


@dataclass
class _Mixtures:
    """What the fits to one matrix have in common."""

    matrix: IncompleteMatrix
    rng: np.random.Generator
    checkpoint: Callable[[], None]

    def __post_init__(self) -> None:
        matrix = self.matrix
        family = gaussian_family(_jittered_logs(matrix, self.rng), "VVV")
        # One cluster gives first guesses that are good enough for k-means to tell shapes by.
        some = family.subset(some_genes(matrix.n_genes, _GENES_TO_FIT, self.rng))
        rough = expect(family, self._optimize(some, np.ones((1, some.n_genes))))
        guesses = filled(rough) - family.space.centre[:, None]
        self.training = replace(family, points=replace(family.points, values=guesses))

        self.incomplete = matrix.missing.any(axis=0)
        logs = matrix.log(matrix.values.compress(self.incomplete, axis=1))
        self.targets = replace(family, points=Points.of(logs, family.space))
        affordable = some.n_genes // (_GENES_PER_CLUSTER_AND_SAMPLE * family.n_dims)
        self.n_clusters = int(np.clip(affordable, 1, _MOST_CLUSTERS))

    def fit(self, rng: np.random.Generator) -> State:
        """The incomplete genes, under a mixture from a random start."""
        some = self.training.subset(some_genes(self.matrix.n_genes, _GENES_TO_FIT, rng))
        shapes = some.features - (1 - _WEIGHT_OF_LEVEL) * some.features.mean(axis=0)
        emphasis = np.sqrt(rng.exponential(size=(len(shapes), 1)))
        labels, _ = k_means(emphasis * shapes, self.n_clusters, rng)
        return expect(self.targets, self._optimize(some, memberships_of(labels, self.n_clusters)))

    def estimates(self, logs: FloatArray) -> FloatArray:
        estimates = self.matrix.values.copy()
        estimates[:, self.incomplete] = self.matrix.exp(logs)
        return estimates

    def _optimize(self, family: Family, memberships: FloatArray) -> Mixture:
        start = from_memberships(family, memberships)
        run = Optimizer(family, start, Stopping(checkpoint=self.checkpoint))
        run.em(_EM_STEPS)
        return run.state.mixture


def _jittered_logs(matrix: IncompleteMatrix, rng: np.random.Generator) -> FloatArray:
    """Adds a little noise, so that no covariance collapses on repeated values such as zeros."""
    values = matrix.values
    if matrix.kind == "counts":
        values = values + rng.uniform(-0.5, 0.5, values.shape)
    logs = matrix.log(values)
    return logs + rng.normal(size=logs.shape) * _JITTER * np.nanstd(logs, axis=0).mean()


def independent_family(matrix: IncompleteMatrix) -> Family:
    """What stands in for a count mixture when the values are not counts."""
    return gaussian_family(matrix.log(matrix.values), "VVI")


def independent_means(matrix: IncompleteMatrix, fit: Fitter) -> FloatArray:
    """The posterior mean, for values that are not counts. Genes keep their own level."""
    logs = matrix.log(matrix.values)
    levels = observed_mean(logs - observed_mean(logs)[:, None], axis=0)[None]
    family = gaussian_family(logs - levels, "VVI")
    mixture = fit(family)
    means = family.means(mixture.components) + family.space.centre
    return matrix.exp(means.T @ expect(family, mixture).posteriors + levels)
