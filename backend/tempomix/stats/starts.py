"""First guesses: our own search, and the 13 starts of Chu (2014), section 3.3."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.driver import Climb, Stopping, climb
from tempomix.stats.mixture import (
    Family,
    Mixture,
    State,
    as_proportions,
    expect,
    from_memberships,
    in_equal_shares,
)
from tempomix.stats.partitions import k_means, memberships_of, scatter, split, split_off_core


class Attempt(NamedTuple):
    name: str
    log_likelihood: float
    n_genes: int


class Start(NamedTuple):
    mixture: Mixture
    attempts: list[Attempt]
    """What each guess reached. The best gave the mixture."""


class Search(NamedTuple):
    """How hard the default start looks."""

    n_runs: int = 5
    n_splits: int = 3
    n_genes: int = 2000
    """It works on a subsample of this size, so that its cost does not grow with the data."""
    n_genes_at_first: int = 800
    """The subsample for the first six numbers of clusters, which are large and easy to find."""
    rounds: tuple[int, ...] = (1, 4)
    """The EM steps of each round, after which the better third of the guesses go on."""
    n_cores: int = 0
    """How many clusters are also cut into a core and a halo, where widths can differ."""
    n_swaps: int = 0
    """How many clusters of the best run are split, at the cost of one that is little needed."""


def searched_starts(
    family: Family, search: Search, stopping: Stopping, seed: int
) -> Iterator[Start]:
    """A start for 1, 2, 3... clusters: short runs from k-means and from splits of the last."""
    rng = np.random.default_rng(seed)
    later = _subsample(family, search.n_genes, rng)
    family = _subsample(later, search.n_genes_at_first, rng)
    stopping = replace(stopping, tolerance=None, max_iterations=max(search.rounds) + 100)
    guesses: dict[str, FloatArray] = {"all genes": np.ones((1, family.n_genes))}
    for n_clusters in count(1):
        runs = {
            name: Climb(family, from_memberships(family, memberships), stopping)
            for name, memberships in guesses.items()
        }
        best = _race(runs.values(), search.rounds)
        swaps = _swaps(family, best.state, search.n_swaps, stopping, rng) if n_clusters > 1 else {}
        best = _race([best, *swaps.values()], search.rounds) if swaps else best
        runs |= swaps
        attempts = [Attempt(name, run.log_likelihood, family.n_genes) for name, run in runs.items()]
        yield Start(best.state.mixture, attempts)

        state = best.state
        if n_clusters == 6:
            family, state = later, expect(later, state.mixture)
        features, memberships = family.features, state.posteriors[:n_clusters]
        widest = np.argsort(-scatter(memberships, features))[: search.n_splits]
        guesses = {
            f"split {rank}": split(memberships, cluster, features, rng)
            for rank, cluster in enumerate(widest, 1)
        }
        for rank, cluster in enumerate(np.argsort(-memberships.sum(axis=1))[: search.n_cores], 1):
            densities = state.evaluation.log_densities[cluster]
            guesses[f"core {rank}"] = split_off_core(memberships, cluster, densities)
        # Runs of k-means that end within a thousandth of each other found the same partition.
        partitions = (k_means(features, n_clusters + 1, rng) for _ in range(search.n_runs))
        distinct = {round(1000 * np.log(cost + 1e-12)): labels for labels, cost in partitions}
        for number, labels in enumerate(distinct.values(), 1):
            guesses[f"k-means {number}"] = memberships_of(labels, n_clusters + 1)


def _race(runs: Iterable[Climb], rounds: tuple[int, ...]) -> Climb:
    leaders = list(runs)
    for n_steps in rounds:
        for run in leaders:
            run.em(n_steps)
        leaders.sort(key=lambda run: -run.log_likelihood)
        leaders = leaders[: max(2, len(leaders) // 3)]
    leaders[0].accelerated_em(4)
    return leaders[0]


def _swaps(
    family: Family, state: State, n_swaps: int, stopping: Stopping, rng: np.random.Generator
) -> dict[str, Climb]:
    """Runs with as many clusters as `state`: a wide one is split, and another is dropped."""
    n_clusters, runs = len(state.mixture.components), dict[str, Climb]()
    memberships, features = state.posteriors[:n_clusters], family.features
    for cluster in np.argsort(-scatter(memberships, features))[:n_swaps] if n_swaps else ():
        guess = from_memberships(family, split(memberships, cluster, features, rng))
        wider = Climb(family, guess, stopping)
        wider.em(3)
        (proportions, components, shared), posteriors = wider.state.mixture, wider.state.posteriors
        # What the likelihood would gain by dropping each cluster and rescaling the proportions.
        without = np.log((1 + 1e-12 - posteriors.T) / (1 + 1e-12 - proportions)).sum(axis=0)
        for spare in [k for k in np.argsort(-without[:n_clusters]) if k != cluster][:2]:
            rest = as_proportions(np.delete(proportions, spare))
            mixture = Mixture(rest, np.delete(components, spare, axis=0), shared)
            runs[f"swap {len(runs) + 1}"] = Climb(family, mixture, stopping)
    return runs


class Recipe(NamedTuple):
    """Climb from random parameters, and keep the best."""

    algorithm: str
    repeated: bool = True
    short: bool = False
    subsampled: bool = False


_NAMED_ALGORITHMS = {"EM": "em", "Direct": "direct", "EMQN5": "emqn5", "EMQN10": "emqn10"}
RECIPES = {
    "Random": Recipe("em"),
    **{f"s{name}": Recipe(key, short=True) for name, key in _NAMED_ALGORITHMS.items()},
    **{
        f"sam{name}": Recipe(key, False, subsampled=True) for name, key in _NAMED_ALGORITHMS.items()
    },
    **{
        f"sam{name}mult": Recipe(key, subsampled=True)
        for name, key in _NAMED_ALGORITHMS.items()
        if name != "EM"
    },
}
_SHORT_TOLERANCE_PER_GENE = 1e-3
_SHORT_ITERATIONS = 30


def random_start(
    family: Family,
    n_clusters: int,
    recipe: Recipe,
    stopping: Stopping,
    *,
    n_runs: int,
    subsample_size: int,
    seed: int,
) -> Start:
    rng = np.random.default_rng([seed, n_clusters])
    if recipe.short:
        loose = _SHORT_TOLERANCE_PER_GENE * family.n_genes
        stopping = replace(stopping, tolerance=loose, max_iterations=_SHORT_ITERATIONS)
    mixtures, attempts = [], []
    for number in range(1, (n_runs if recipe.repeated else 1) + 1):
        genes = _subsample(family, subsample_size, rng) if recipe.subsampled else family
        guess = in_equal_shares(genes, *genes.draw(n_clusters, rng))
        mixtures.append(climb(genes, guess, recipe.algorithm, stopping).state.mixture)
        # Likelihoods of different subsamples cannot be compared, so all are scored on all genes.
        reached = expect(family, mixtures[-1]).log_likelihood
        attempts.append(Attempt(f"run {number}", reached, family.n_genes))
    return Start(mixtures[np.argmax([attempt.log_likelihood for attempt in attempts])], attempts)


def _subsample(family: Family, size: int, rng: np.random.Generator) -> Family:
    if family.n_genes <= size:
        return family
    return family.subset(np.sort(rng.choice(family.n_genes, size, replace=False)))
