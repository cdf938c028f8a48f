"""What the driver needs of a family of distributions, and the E-step that all of them share.

Arrays have genes on their last axis, where the compiled loops vectorise.
"""

from typing import NamedTuple, Protocol, Self

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.kernels import add_multiple, exp, log

LEAST_PROPORTION = 1e-12


class Mixture(NamedTuple):
    proportions: FloatArray
    """(n_clusters + n_backgrounds,)"""
    components: FloatArray
    """(n_clusters, n_own) the parameters that each cluster has to itself."""
    shared: FloatArray
    """(n_shared,) the parameters that all clusters have in common."""

    def flatten(self) -> FloatArray:
        """One vector, free of the constraint that the proportions sum to 1."""
        return np.concatenate([np.log(self.proportions), self.components.ravel(), self.shared])

    def unflatten(self, vector: FloatArray) -> "Mixture":
        """The mixture of this one's shape that `vector` describes."""
        first, last = len(self.proportions), len(vector) - len(self.shared)
        components = vector[first:last].reshape(self.components.shape)
        return Mixture(_softmax(vector[:first]), components, vector[last:])

    def within(self, family: "Family") -> "Mixture":
        """With each parameter held to the family's bounds."""
        components = _clipped(self.components, family.own_bounds)
        shared = _clipped(self.shared[None], family.shared_bounds)[0]
        return Mixture(self.proportions, components, shared)

    def reordered(self, order: IntArray) -> "Mixture":
        proportions = np.concatenate([self.proportions[order], self.proportions[len(order) :]])
        return Mixture(proportions, self.components[order], self.shared)


class Evaluation(Protocol):
    """A family at given parameters. `posteriors` has the shape of `log_densities`."""

    log_densities: FloatArray
    """(n_clusters + n_backgrounds, n_genes)"""

    def maximize(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The M-step, or a step towards it: new components and shared parameters."""

    def gradient(self, posteriors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weighted log density's gradient in the components and the shared parameters."""

    def derivatives(
        self, cluster: int, genes: IntArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Derivatives of a cluster's log density in its own uncertain, then shared, parameters.

        Returns each gene's gradient, (n_uncertain, len(genes)), and minus the weighted sum of
        their Hessians.
        """


class Family(Protocol):
    """A kind of cluster, together with the genes to be clustered."""

    n_genes: int
    n_backgrounds: int
    """Components after the clusters that have a fixed density, such as uniform noise."""
    n_uncertain: tuple[int, int]
    """How many own and shared parameters, counted from the first, get standard errors."""
    own_bounds: FloatArray
    """(2, n_own) lower and upper."""
    shared_bounds: FloatArray
    """(2, n_shared)"""

    @property
    def features(self) -> FloatArray:
        """(n_features, n_genes) with no NaN, where distance is a rough guide to the clusters."""

    def subset(self, genes: IntArray) -> Self: ...

    def estimate(self, memberships: FloatArray) -> tuple[FloatArray, FloatArray]:
        """First components and shared parameters, from (n_clusters, n_genes) weights."""

    def draw(self, n_clusters: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """Random components and shared parameters."""

    def at(self, components: FloatArray, shared: FloatArray) -> Evaluation: ...


class State(NamedTuple):
    """A mixture after its E-step."""

    mixture: Mixture
    evaluation: Evaluation
    posteriors: FloatArray
    log_likelihood: float


def expect(family: Family, mixture: Mixture) -> State:
    evaluation = family.at(mixture.components, mixture.shared)
    posteriors, log_likelihood = posteriors_of(evaluation.log_densities, mixture.proportions)
    return State(mixture, evaluation, posteriors, log_likelihood)


def from_memberships(family: Family, memberships: FloatArray) -> Mixture:
    """A first mixture, from (n_clusters, n_genes) weights."""
    backgrounds = np.full(family.n_backgrounds, 0.05 * family.n_genes)
    sizes = np.concatenate([memberships.sum(axis=1), backgrounds])
    return Mixture(as_proportions(sizes), *family.estimate(memberships))


def in_equal_shares(family: Family, components: FloatArray, shared: FloatArray) -> Mixture:
    proportions = as_proportions(np.ones(len(components) + family.n_backgrounds))
    return Mixture(proportions, components, shared)


def flat_bounds(family: Family, mixture: Mixture) -> FloatArray:
    """(2, n) lower and upper bounds on `mixture.flatten()`."""
    free = np.repeat([[-np.inf], [np.inf]], len(mixture.proportions), axis=1)
    own = [family.own_bounds] * len(mixture.components)
    return np.concatenate([free, *own, family.shared_bounds], axis=1)


# The next four work on a handful of numbers at every step, where NumPy's calls would cost more.


@kernel
def as_proportions(weights: FloatArray) -> FloatArray:
    proportions, total = np.empty(len(weights)), weights.sum()
    for k in range(len(weights)):
        proportions[k] = max(weights[k] / total, LEAST_PROPORTION)
    return proportions


@kernel
def shares_of(posteriors: FloatArray) -> FloatArray:
    sizes = np.zeros(len(posteriors))
    for k in range(len(posteriors)):
        size = 0.0
        for j in range(posteriors.shape[1]):
            size += posteriors[k, j]
        sizes[k] = size
    return as_proportions(sizes)


@kernel
def _softmax(logs: FloatArray) -> FloatArray:
    weights, highest = np.empty(len(logs)), logs.max()
    for k in range(len(logs)):
        weights[k] = np.exp(logs[k] - highest)
    return as_proportions(weights)


@kernel
def _clipped(rows: FloatArray, bounds: FloatArray) -> FloatArray:
    clipped = np.empty(rows.shape)
    for k in range(len(rows)):
        for p in range(rows.shape[1]):
            clipped[k, p] = min(max(rows[k, p], bounds[0, p]), bounds[1, p])
    return clipped


@kernel
def posteriors_of(log_densities: FloatArray, proportions: FloatArray) -> tuple[FloatArray, float]:
    n_components, n_genes = log_densities.shape
    posteriors = np.empty((n_components, n_genes))
    # An outlying gene can score so low in every cluster that exp() gives 0 and its posteriors
    # become 0/0. Shifting by the gene's best score leaves the ratios unchanged.
    best, totals = np.full(n_genes, -1e300), np.zeros(n_genes)
    for k in range(n_components):
        prior = log(proportions[k])
        for j in range(n_genes):
            best[j] = max(best[j], log_densities[k, j] + prior)
    for k in range(n_components):
        prior = log(proportions[k])
        for j in range(n_genes):
            # The floor keeps later products out of the subnormal range, where arithmetic crawls.
            posteriors[k, j] = exp(max(log_densities[k, j] + prior - best[j], -200.0))
        add_multiple(totals, 1.0, posteriors[k])
    for k in range(n_components):
        for j in range(n_genes):
            posteriors[k, j] /= totals[j]
    log_likelihood = 0.0
    for j in range(n_genes):
        log_likelihood += best[j] + log(totals[j]) + 0 * totals[j]  # the product passes a NaN on
    return posteriors, log_likelihood
