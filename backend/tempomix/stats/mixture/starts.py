"""First guesses: our own search, and the 13 starts of Chu (2014), section 3.3."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.driver import Optimizer, Stopping, optimize
from tempomix.stats.mixture.family import (
    Family,
    Mixture,
    State,
    as_proportions,
    expect,
    from_memberships,
    in_equal_shares,
    posteriors_of,
)
from tempomix.stats.mixture.partitions import (
    distinct_partitions,
    memberships_of,
    scatter,
    split,
    split_off_core,
)

_STEPS_AFTER_REHEATING = 8
_CONTRAST_WHEN_REHEATED = 1.5


class Trial(NamedTuple):
    name: str
    log_likelihood: float
    n_genes: int


class Start(NamedTuple):
    mixture: Mixture
    attempts: list[Trial]
    """What each guess reached. The best gave the mixture."""


class Search(NamedTuple):
    """How hard the default start looks."""

    n_runs: int = 5
    """How many times k-means is run."""
    n_partitions: int = 5
    """How many of their distinct partitions, tightest first, become guesses."""
    n_splits: int = 3
    n_genes: int = 2000
    """It works on a subsample of this size, so that its cost does not grow with the data."""
    n_genes_at_first: int = 800
    """The subsample for the first six numbers of clusters, which are large and easy to find."""
    rounds: tuple[int, ...] = (1, 4)
    """The EM steps of each round, after which the better third of the guesses go on."""
    n_cores: int = 0
    """How many clusters are also cut into a core and a halo, where widths can differ."""
    n_drops: int = 0
    """How many guesses come from the run with one cluster more, each less one of its clusters."""
    reheat: bool = False
    """Whether EM is rerun from the best run's softened posteriors, as in annealing."""
    judge_on_all: bool = False
    """Whether all genes pick the winner, as a subsample can rank two close peaks wrongly."""

    def scaled(self, effort: float) -> "Search":
        n_runs, n_partitions = (round(n * effort) or 1 for n in (self.n_runs, self.n_partitions))
        return self._replace(n_runs=n_runs, n_partitions=n_partitions)


Runs = dict[str, Optimizer]


def searched_starts(
    family: Family, search: Search, stopping: Stopping, seed: int
) -> Iterator[Start]:
    """A start for 1, 2, 3... clusters."""
    stopping = replace(stopping, tolerance=None, max_iterations=max(search.rounds) + 100)
    upwards = _races_upwards(family, search, stopping, np.random.default_rng(seed))
    yield _start_from(next(upwards), None)
    for runs in _with_drops(upwards, search) if search.n_drops else upwards:
        if search.reheat:
            best = _best_of(runs)
            guess = from_memberships(best.family, _blurred(best.state))
            runs["reheated"] = Optimizer(best.family, guess, stopping)
            runs["reheated"].accelerated_em(_STEPS_AFTER_REHEATING)
        yield _start_from(runs, family if search.judge_on_all else None)


def _with_drops(upwards: Iterator[Runs], search: Search) -> Iterator[Runs]:
    """Adds guesses made by dropping a cluster from the best run with one cluster more."""
    for runs, with_one_more in pairwise(upwards):
        best, drops = _best_of(runs), _drops(_best_of(with_one_more).state, search.n_drops)
        dropped = {
            name: Optimizer(best.family, guess, best.stopping) for name, guess in drops.items()
        }
        _race([best, *dropped.values()], search.rounds)
        yield runs | dropped


def _races_upwards(
    family: Family, search: Search, stopping: Stopping, rng: np.random.Generator
) -> Iterator[Runs]:
    """For 1, 2, 3... clusters: short runs from k-means, and from splits of the last winner."""
    later = _subsample(family, search.n_genes, rng)
    family = _subsample(later, search.n_genes_at_first, rng)
    guesses: dict[str, FloatArray] = {"all genes": np.ones((1, family.n_genes))}
    for n_clusters in count(1):
        runs = {
            name: Optimizer(family, from_memberships(family, memberships), stopping)
            for name, memberships in guesses.items()
        }
        _race(list(runs.values()), search.rounds)
        yield runs

        state = _best_of(runs).state  # with any run that the caller has added
        if n_clusters == 6 and later is not family:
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
        partitions = distinct_partitions(features, n_clusters + 1, search.n_runs, rng)
        for rank, labels in enumerate(partitions[: search.n_partitions], 1):
            guesses[f"k-means {rank}"] = memberships_of(labels, n_clusters + 1)


def _race(leaders: list[Optimizer], rounds: tuple[int, ...]) -> None:
    for n_steps in rounds:
        for run in leaders:
            run.em(n_steps)
        leaders = sorted(leaders, key=lambda run: -run.log_likelihood)[: max(2, len(leaders) // 3)]
    leaders[0].accelerated_em(4)


def _best_of(runs: Runs) -> Optimizer:
    return max(runs.values(), key=lambda run: run.log_likelihood)


def _start_from(runs: Runs, judge: Family | None) -> Start:
    # One at a time, as each holds two numbers for every gene and cluster.
    states = (expect(judge, run.state.mixture) if judge else run.state for run in runs.values())
    attempts = [
        Trial(name, state.log_likelihood, state.posteriors.shape[1])
        for name, state in zip(runs, states, strict=True)
    ]
    best = max(attempts, key=lambda attempt: attempt.log_likelihood)
    return Start(runs[best.name].state.mixture, attempts)


def _drops(state: State, n_drops: int) -> dict[str, Mixture]:
    """The mixture less one cluster, for each of those that it needs least."""
    proportions, components, shared = state.mixture
    # What the likelihood would gain by dropping each cluster and rescaling the proportions.
    gains = np.log((1 + 1e-12 - state.posteriors.T) / (1 + 1e-12 - proportions)).sum(axis=0)
    return {
        f"drop {rank}": Mixture(
            as_proportions(np.delete(proportions, spare)), np.delete(components, spare, 0), shared
        )
        for rank, spare in enumerate(np.argsort(-gains[: len(components)])[:n_drops], 1)
    }


def _blurred(state: State) -> FloatArray:
    """Memberships in which the typical gene's best cluster leads its average one by little."""
    densities = state.evaluation.log_densities[: len(state.mixture.components)]
    lead = np.median(densities.max(axis=0) - densities.mean(axis=0))
    sharpness = _CONTRAST_WHEN_REHEATED / max(lead, _CONTRAST_WHEN_REHEATED)
    return posteriors_of(sharpness * densities, np.ones(len(densities)))[0]


class StartStrategy(NamedTuple):
    """Optimize from random parameters, and keep the best."""

    algorithm: str
    repeated: bool = True
    short: bool = False
    subsampled: bool = False


_NAMED_ALGORITHMS = {"EM": "em", "Direct": "direct", "EMQN5": "emqn5", "EMQN10": "emqn10"}
START_STRATEGIES = {
    "Random": StartStrategy("em"),
    **{f"s{name}": StartStrategy(key, short=True) for name, key in _NAMED_ALGORITHMS.items()},
    **{
        f"sam{name}": StartStrategy(key, False, subsampled=True)
        for name, key in _NAMED_ALGORITHMS.items()
    },
    **{
        f"sam{name}mult": StartStrategy(key, subsampled=True)
        for name, key in _NAMED_ALGORITHMS.items()
        if name != "EM"
    },
}
_SHORT_TOLERANCE_PER_GENE = 1e-3
_SHORT_ITERATIONS = 30


def random_start(
    family: Family,
    n_clusters: int,
    strategy: StartStrategy,
    stopping: Stopping,
    *,
    n_runs: int,
    subsample_size: int,
    seed: int,
) -> Start:
    rng = np.random.default_rng([seed, n_clusters])
    if strategy.short:
        loose = _SHORT_TOLERANCE_PER_GENE * family.n_genes
        stopping = replace(stopping, tolerance=loose, max_iterations=_SHORT_ITERATIONS)
    mixtures, attempts = [], []
    for number in range(1, (n_runs if strategy.repeated else 1) + 1):
        genes = _subsample(family, subsample_size, rng) if strategy.subsampled else family
        guess = in_equal_shares(genes, *genes.draw(n_clusters, rng))
        mixtures.append(optimize(genes, guess, strategy.algorithm, stopping).state.mixture)
        # Likelihoods of different subsamples cannot be compared, so all are scored on all genes.
        reached = expect(family, mixtures[-1]).log_likelihood
        attempts.append(Trial(f"run {number}", reached, family.n_genes))
    return Start(mixtures[np.argmax([attempt.log_likelihood for attempt in attempts])], attempts)


def _subsample(family: Family, size: int, rng: np.random.Generator) -> Family:
    if family.n_genes <= size:
        return family
    return family.subset(np.sort(rng.choice(family.n_genes, size, replace=False)))
