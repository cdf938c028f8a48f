"""Densities against SciPy, and derivatives against finite differences."""

import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import minimize_scalar

from tempomix.stats.mixture.driver import Stopping, gradient, optimize
from tempomix.stats.mixture.family import expect, in_equal_shares
from tempomix.stats.mixture.information import observed_information, uncertainty
from tempomix.stats.mixture.starts import Search, searched_starts


def near_the_top(family, n_clusters=3):
    """Not at it, where the gradient would vanish and hide its errors."""
    starts = searched_starts(family, Search(), Stopping(), seed=0)
    mixture = [next(starts) for _ in range(n_clusters)][-1].mixture
    vector = mixture.flatten()
    return mixture.unflatten(vector + np.random.default_rng(0).uniform(0, 0.03, len(vector)))


def log_pmf(counts, means, sizes):
    return stats.nbinom.logpmf(counts, sizes, sizes / (sizes + means))


@pytest.mark.parametrize("name", ["level", "poisson"])
def test_level_likelihood_matches_scipy(make_family, name):
    family = make_family(name)
    mixture = near_the_top(family)
    densities = []
    for parameters in mixture.components:
        means = (family.size_factors * np.exp(family.basis @ parameters[:3]))[:, None]
        if name == "poisson":
            densities.append(stats.poisson.logpmf(family.counts, means))
        else:
            densities.append(log_pmf(family.counts, means, np.exp(parameters[3])))
    joint = np.nansum(densities, axis=1) + np.log(mixture.proportions)[:, None]

    state = expect(family, mixture)
    assert state.log_likelihood == pytest.approx(special.logsumexp(joint, axis=0).sum(), rel=1e-10)
    np.testing.assert_allclose(state.posteriors, special.softmax(joint, axis=0), atol=1e-7)


@pytest.mark.parametrize("name", ["pattern", "fold-change"])
def test_pattern_density_matches_scipy_at_the_best_level(make_family, name):
    family = make_family(name, n_genes=60)
    mixture = near_the_top(family)
    counts, exposures, dispersions, amplitudes, _ = family.genes

    def profiled(curve, gene):
        seen = exposures[:, gene] > 0
        rates = (exposures[:, gene] * np.exp(amplitudes[gene] * curve))[seen]
        sizes = 1 / (dispersions[seen, gene] + np.expm1(mixture.shared[0] * amplitudes[gene] ** 2))
        return -minimize_scalar(
            lambda level: -log_pmf(counts[seen, gene], rates * np.exp(level), sizes).sum(), (0, 5)
        ).fun

    curves = mixture.components @ family.basis.T
    expected = [[profiled(curve, gene) for gene in range(60)] for curve in curves]
    # The level is found in a fixed number of steps, which leaves a small error.
    np.testing.assert_allclose(
        expect(family, mixture).evaluation.log_densities, expected, atol=2e-3
    )


def central_differences(function, mixture, step=1e-5):
    vector = mixture.flatten()
    return np.array(
        [
            (
                function(mixture.unflatten(vector + shift))
                - function(mixture.unflatten(vector - shift))
            )
            / (2 * step)
            for shift in step * np.eye(len(vector))
        ]
    )


def test_gradient_matches_finite_differences(family):
    mixture = near_the_top(family)
    expected = central_differences(lambda m: expect(family, m).log_likelihood, mixture)
    np.testing.assert_allclose(gradient(expect(family, mixture)), expected, rtol=2e-3, atol=0.01)


def test_information_matches_finite_differences(family):
    mixture = near_the_top(family)
    expected = -central_differences(lambda m: gradient(expect(family, m)), mixture)
    scale = np.sqrt(np.abs(np.outer(np.diag(expected), np.diag(expected))))
    actual = observed_information(family, expect(family, mixture))
    np.testing.assert_allclose(actual / scale, expected / scale, atol=2e-3)


def test_twin_clusters_are_not_identifiable(family):
    alone = optimize(family, near_the_top(family, 1), "auto", Stopping(1e-9)).state
    twins = in_equal_shares(
        family, alone.mixture.components.repeat(2, axis=0), alone.mixture.shared
    )
    assert uncertainty(family, alone).identifiable
    assert not uncertainty(family, expect(family, twins)).identifiable
