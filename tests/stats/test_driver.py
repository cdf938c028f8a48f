from itertools import islice

import numpy as np
import pytest
from scipy.optimize import Bounds, minimize

from tempomix.stats.families.gaussian import gaussian_family
from tempomix.stats.mixture.driver import Stopping, optimize
from tempomix.stats.mixture.family import expect, flat_bounds, from_memberships, in_equal_shares
from tempomix.stats.mixture.partitions import k_means, memberships_of
from tempomix.stats.mixture.starts import Search, searched_starts


def random_guess(family, seed):
    return in_equal_shares(family, *family.draw(3, np.random.default_rng(seed)))


@pytest.mark.parametrize("seed", range(3))
def test_m_steps_reach_the_maximum_that_scipy_finds(family, seed):
    """The driver refuses a step that loses, so the family is tested here without it."""
    labels, _ = k_means(family.features, 3, np.random.default_rng(seed))
    start = from_memberships(family, 0.9 * memberships_of(labels, 3) + 0.1 / 3)
    posteriors = expect(family, start).posteriors

    def expected_log_likelihood(components, shared):
        return np.vdot(posteriors, family.at(components, shared).log_densities)

    stepped = [(start.components, start.shared)]
    for _ in range(60):
        stepped.append(family.at(*stepped[-1]).maximize(posteriors))
    reached = [expected_log_likelihood(*parameters) for parameters in stepped]
    best = minimize(
        lambda vector: -expected_log_likelihood(*start.unflatten(vector)[1:]),
        start.flatten(),
        bounds=Bounds(*flat_bounds(family, start)),
    )
    assert -best.fun > reached[0] + 0.1
    assert reached[1] > reached[0]
    assert reached[-1] >= -best.fun - 0.02


@pytest.mark.parametrize("algorithm", ["em", "auto"])
@pytest.mark.parametrize("seed", range(4))
def test_em_ends_at_a_maximum(family, algorithm, seed):
    run = optimize(family, random_guess(family, seed), algorithm, Stopping(1e-6, 3000))
    assert run.converged
    assert run.trace[-1].log_likelihood == pytest.approx(
        expect(family, run.state.mixture).log_likelihood
    )
    polished = optimize(family, run.state.mixture, "direct", Stopping(1e-6))
    assert polished.log_likelihood - run.log_likelihood < 0.05


@pytest.mark.parametrize(("algorithm", "n_em_steps"), [("emqn5", 5), ("emqn10", 10), ("direct", 0)])
def test_hybrids_switch_after_their_em_steps(make_family, algorithm, n_em_steps):
    family = make_family("fold-change")
    run = optimize(family, random_guess(family, 1), algorithm, Stopping(1e-8))
    phases = [phase for _, phase in run.trace[1:]]
    assert phases[: n_em_steps + 1] == ["EM"] * n_em_steps + ["quasi-Newton"]


def test_a_hybrid_returns_to_em_from_a_saddle(make_family):
    family = make_family("level")
    components, shared = family.draw(1, np.random.default_rng(0))
    twins = in_equal_shares(family, components.repeat(2, axis=0), shared)
    run = optimize(family, twins, "emqn5", Stopping())
    assert sum(phase == "EM" for _, phase in run.trace) >= 6


def test_running_out_of_iterations_is_not_convergence(family):
    run = optimize(family, random_guess(family, 0), "em", Stopping(1e-9, max_iterations=2))
    assert (run.iterations, run.converged) == (2, False)


def test_dropping_a_cluster_finds_a_peak_that_splitting_cannot():
    # Two clusters do best to leave the tight knot alone, which k-means never does.
    rng = np.random.default_rng(0)
    knot, left, right = (
        rng.normal([[centre], [0]], width, (2, 300))
        for centre, width in [(0, 0.01), (-9, 1), (9, 1)]
    )
    family = gaussian_family(np.hstack([knot, left, right]), "VII")

    def narrowest_of_two(search):
        _, start = islice(searched_starts(family, search, Stopping(), seed=0), 2)
        return np.exp(start.mixture.components[:, -1].min() / 2)

    assert narrowest_of_two(Search()) > 0.9
    assert narrowest_of_two(Search(n_drops=3)) == pytest.approx(0.01, rel=0.1)
