import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import null_space
from scipy.special import logsumexp

from tempomix.stats.families.gaussian import STRUCTURES, filled, gaussian_family
from tempomix.stats.families.gaussian_diagonal import DiagonalFamily
from tempomix.stats.families.gaussian_kernels import as_whiteners
from tempomix.stats.families.gaussian_points import Points
from tempomix.stats.mixture.driver import Optimizer, Stopping, optimize
from tempomix.stats.mixture.family import Mixture, expect, from_memberships
from tempomix.stats.mixture.information import observed_information
from tempomix.stats.mixture.partitions import memberships_of

MCLUST = json.loads((Path(__file__).parent / "references" / "mclust.json").read_text())
EXACT = Stopping(tolerance=1e-11, max_iterations=5000)
structures = pytest.mark.parametrize("structure", STRUCTURES)


def two_clusters(missing=0.0, centred=False, n_genes=120):
    """(5, n_genes) values, and their memberships."""
    rng = np.random.default_rng(3)
    labels = np.arange(n_genes) % 2
    mixing = np.eye(5) + 0.3 * rng.normal(size=(2, 5, 5))
    values = np.einsum("jab,jb->aj", mixing[labels], rng.normal(size=(n_genes, 5)))
    values += 10 + 1.5 * rng.normal(size=(5, 2))[:, labels]
    hidden = rng.random(values.shape) < missing
    hidden[:, hidden.sum(axis=0) > 3] = False
    values[hidden] = np.nan
    return values - centred * np.nanmean(values, axis=0), memberships_of(labels, 2)


def fitted(family, memberships):
    return optimize(family, from_memberships(family, memberships), "auto", EXACT).state


def moments(family, mixture):
    """Each cluster's mean and covariance, as plain arrays."""
    spreads = family.spreads(mixture.components, mixture.shared)
    if isinstance(family, DiagonalFamily):
        covariances = family.variances(spreads)[:, None] * np.eye(family.n_dims)
    else:
        whiteners, _ = as_whiteners(spreads, family.space.rank)
        factors = family.unit * family.space.span @ np.linalg.inv(whiteners)
        covariances = factors @ factors.mT
    means = family.means(mixture.components) + family.space.centre
    return means, np.broadcast_to(covariances, (len(means), *covariances.shape[1:]))


def scipy_log_likelihood(values, family, mixture, contrasts_only):
    total = 0
    for gene in values.T:
        view = np.eye(len(gene))[~np.isnan(gene)]
        if contrasts_only:
            view = null_space(np.ones((1, len(view)))).T @ view
        densities = [
            stats.multivariate_normal(view @ mean, view @ covariance @ view.T).logpdf(
                view @ np.nan_to_num(gene)
            )
            for mean, covariance in zip(*moments(family, mixture), strict=True)
        ]
        total += logsumexp(densities, b=mixture.proportions)
    return total


def slopes(family, mixture, step=1e-5):
    vector = mixture.flatten()
    at = [
        [expect(family, mixture.unflatten(vector + sign * move)).log_likelihood for sign in (1, -1)]
        for move in step * np.eye(len(vector))
    ]
    return -np.diff(at)[:, 0] / (2 * step)


@pytest.mark.parametrize("algorithm", ["em", "auto"])
@pytest.mark.parametrize(
    "reference", MCLUST["fits"], ids=lambda fit: fit["structure"] + "+noise" * fit["noise"]
)
def test_from_the_same_start_the_fit_is_that_of_mclust(reference, algorithm):
    noise = reference["noise"]
    family = gaussian_family(np.array(MCLUST["values"]).T, reference["structure"], noise)
    labels = np.array(MCLUST["noisy_start" if noise else "plain_start"]) - 1
    memberships = memberships_of(labels, 3 + noise)
    start = Mixture(memberships.mean(axis=1), *family.estimate(memberships[:3]))
    state = optimize(family, start, algorithm, EXACT).state
    assert family.comparable_likelihood(state) == pytest.approx(
        reference["log_likelihood"], abs=1e-6
    )
    assert family.n_parameters(3) == reference["n_parameters"]
    np.testing.assert_allclose(state.mixture.proportions, reference["proportions"], atol=1e-4)


@structures
@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("centred", [False, True])
def test_the_likelihood_is_that_of_the_observed_cells_within_the_span(structure, missing, centred):
    values, memberships = two_clusters(missing, centred, n_genes=80)
    family = gaussian_family(values, structure)
    state = fitted(family, memberships)
    assert family.space.rank == 5 - centred
    expected = scipy_log_likelihood(values, family, state.mixture, centred)
    assert family.comparable_likelihood(state) == pytest.approx(expected, abs=1e-4)


@structures
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("n_coefficients", [3, 5])
def test_em_with_missing_cells_climbs_to_a_stationary_point(structure, centred, n_coefficients):
    values, memberships = two_clusters(0.15, centred)
    basis = np.vander(np.linspace(-1, 1, 5), n_coefficients)
    family = STRUCTURES[structure](Points.of(values), basis, False)
    run = Optimizer(family, from_memberships(family, memberships), EXACT)
    for _ in range(5):
        state = run.state
        step = Mixture(state.posteriors.mean(axis=1), *state.evaluation.maximize(state.posteriors))
        assert expect(family, step).log_likelihood > state.log_likelihood
        run.em(1)
    run.accelerated_em()
    np.testing.assert_allclose(slopes(family, run.state.mixture), 0, atol=5e-3)


@structures
def test_the_information_in_the_means_is_the_curvature_of_the_likelihood(structure):
    values, memberships = two_clusters(0.15)
    family = gaussian_family(values, structure, noise=True)
    state = expect(family, from_memberships(family, memberships))
    vector, n_own = state.mixture.flatten(), state.mixture.components.shape[1]
    places = [0, 1, 2, *range(3, 8), *range(3 + n_own, 8 + n_own)]
    direction, step = np.zeros(len(vector)), 1e-3
    direction[places] = np.random.default_rng(0).normal(size=len(places))
    below, here, above = (
        expect(family, state.mixture.unflatten(vector + sign * step * direction)).log_likelihood
        for sign in (-1, 0, 1)
    )
    found = direction[places] @ observed_information(family, state) @ direction[places]
    assert found == pytest.approx((2 * here - below - above) / step**2, rel=1e-4)


@structures
def test_a_cell_that_is_the_same_for_all_genes_changes_nothing(structure):
    values, memberships = two_clusters(0.1)
    padded = np.vstack([np.ones(values.shape[1]), values])
    padded[0, :5] = np.nan
    plain, wider = gaussian_family(values, structure), gaussian_family(padded, structure)
    state = fitted(wider, memberships)
    expected = fitted(plain, memberships).log_likelihood
    assert wider.comparable_likelihood(state) == pytest.approx(expected, abs=1e-5)
    assert wider.n_parameters(2) == plain.n_parameters(2)
    np.testing.assert_allclose(state.mixture.components[:, 0], 1)


@pytest.mark.parametrize("structure", ["VII", "VVI", "VVV"])
def test_a_cluster_of_copies_is_collapsed_and_gains_nothing(structure):
    values, _ = two_clusters()
    values[:, :10] = 30
    family = gaussian_family(values, structure)
    state = fitted(family, memberships_of(np.arange(120) < 10, 2))
    assert family.collapsed(state).tolist() == [False, True]
    assert state.evaluation.log_densities.max() < 0
    assert family.comparable_likelihood(state) < 0


def test_gaps_are_filled_with_the_conditional_mean_or_drawn_around_it():
    values, memberships = two_clusters(0.15)
    family = gaussian_family(values, "VVV")
    state = fitted(family, memberships)
    gene = np.flatnonzero(np.isnan(values).sum(axis=0) == 2)[0]
    gap, seen = np.isnan(values[:, gene]), ~np.isnan(values[:, gene])
    mean, square = np.zeros(2), np.zeros((2, 2))
    for weight, centre, covariance in zip(
        state.posteriors[:, gene], *moments(family, state.mixture), strict=True
    ):
        slope = covariance[gap][:, seen] @ np.linalg.inv(covariance[seen][:, seen])
        own = centre[gap] + slope @ (values[seen, gene] - centre[seen])
        left = covariance[gap][:, gap] - slope @ covariance[seen][:, gap]
        mean, square = mean + weight * own, square + weight * (left + np.outer(own, own))

    means = filled(state)
    np.testing.assert_allclose(means[gap, gene], mean)
    np.testing.assert_allclose(means[~np.isnan(values)], values[~np.isnan(values)])
    rng = np.random.default_rng(0)
    draws = np.array([filled(state, rng)[gap, gene] for _ in range(2000)])
    np.testing.assert_allclose(draws.mean(axis=0), mean, atol=0.08)
    np.testing.assert_allclose(np.cov(draws.T), square - np.outer(mean, mean), atol=0.1)
