from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy import stats
from sklearn.impute import KNNImputer

from tempomix.experiment.example import as_experiment
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.imputation import complete, impute_experiment
from tempomix.imputation.methods import Excerpt
from tempomix.io.dataset import read_dataset
from tempomix.models.registry import model_named
from tempomix.stats.imputation.counts import posterior_draw, posterior_mean
from tempomix.stats.imputation.mixtures import best_mixture
from tempomix.stats.imputation.scoring import hide
from tempomix.stats.mixture.family import expect
from tempomix.stats.simulation.counts import THESIS_TIMES, realistic_experiment, thesis_design
from tempomix.stats.simulation.missingness import mar, mcar
from tests.support.gaps import small_experiment, with_gaps

NA = np.nan
METHODS = get_args(ImputeMethod)
KINDS = ["counts", "normalized", "continuous"]
pytestmark = pytest.mark.filterwarnings("error")


def filled(experiment, method, **settings):
    return complete(experiment, Settings(impute=method, **settings)).experiment.values


def simulated(kind="counts", n_genes=200, **design):
    design = {"times": (0, 1, 2, 4), "n_replicates": 2, "n_conditions": 2} | design
    experiment = as_experiment(realistic_experiment(n_genes, 3, **design))
    values = {
        "counts": experiment.values,
        "normalized": experiment.values / 7.3,
        "continuous": np.log2(experiment.values + 1) - 6,
    }
    return replace(experiment, values=values[kind], value_kind=kind)


def log_error(estimates, truth, where):
    return np.sqrt(np.mean((np.log1p(estimates) - np.log1p(truth))[where] ** 2))


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("zero", [[0, 4, 0, 9], [2, 0, 0, 0], [5, 8, 3, 6]]),
        ("row", [[6.5, 4, 6.5, 9], [2, 0, 1, 1], [5, 8, 3, 6]]),
        ("col", [[3.5, 4, 3, 9], [2, 0, 3, 7.5], [5, 8, 3, 6]]),
        ("locf", [[4, 4, 4, 9], [2, 0, 0, 0], [5, 8, 3, 6]]),
        ("nocb", [[4, 4, 9, 9], [2, 0, 0, 0], [5, 8, 3, 6]]),
    ],
)
def test_simple_methods_follow_their_definitions_and_take_zero_as_observed(method, expected):
    rows = [[NA, 4, NA, 9], [2, 0, NA, NA], [5, 8, 3, 6]]
    experiment = small_experiment(rows, [(None, time, None) for time in (1, 2, 3, 10)])
    np.testing.assert_array_equal(filled(experiment, method), expected)


def test_carrying_stays_within_the_series_and_starts_from_a_shared_baseline():
    cells = {
        ("b", 2, "1"): (NA, 10, 10),
        ("a", 1, "2"): (21, 21, 21),
        ("start", 0, "1"): (10, 10, 10),
        ("a", 2, "1"): (NA, 11, 11),
        ("b", 1, "2"): (NA, 20, 42),
        ("a", 1, "1"): (11, 11, 11),
        ("b", 1, "1"): (NA, 10, 10),
        ("start", 0, "2"): (20, 20, 20),
        ("a", 2, "2"): (22, 22, 22),
        ("b", 2, "2"): (42, 42, 42),
    }
    given, forward, backward = zip(*cells.values(), strict=True)
    experiment = small_experiment([given], list(cells))
    assert filled(experiment, "locf")[0].tolist() == list(forward)
    assert filled(experiment, "nocb")[0].tolist() == list(backward)


def test_a_series_with_nothing_observed_borrows_from_its_own_condition():
    samples = [(c, t, r) for c in "ab" for r in "12" for t in (0, 1)]
    experiment = small_experiment([[NA, NA, 3, 5, 100, 200, 300, 400]], samples)
    assert filled(experiment, "locf")[0, :2].tolist() == [5, 3]


@pytest.mark.parametrize("neighbors", [1, 7, 500])
def test_knn_matches_scikit_learn(neighbors):
    samples = [(None, time, None) for time in range(6)]
    values = np.random.default_rng(0).normal(size=(330, 6))
    experiment = with_gaps(small_experiment(values, samples, "continuous"), 0.15)
    expected = KNNImputer(n_neighbors=neighbors).fit_transform(experiment.values)
    np.testing.assert_allclose(filled(experiment, "knn", neighbors=neighbors), expected, atol=1e-9)


def test_knn_finds_neighbors_that_single_precision_cannot_tell_apart():
    samples = [(None, time, None) for time in range(6)]
    values = np.random.default_rng(0).normal(size=(1500, 6))
    experiment = with_gaps(small_experiment(values, samples, "continuous"), 0.15)
    expected = KNNImputer(n_neighbors=3).fit_transform(experiment.values)
    for offset in (0, 300, 10_000):
        shifted = replace(experiment, values=experiment.values + offset)
        np.testing.assert_allclose(
            filled(shifted, "knn", neighbors=3) - offset, expected, atol=1e-9
        )


def test_svd_matches_ten_rounds_of_a_truncated_decomposition():
    experiment = with_gaps(simulated("continuous"))
    missing = np.isnan(experiment.values)
    expected = np.where(missing, np.nanmean(experiment.values, axis=0), experiment.values)
    for _ in range(10):
        left, lengths, right = np.linalg.svd(expected, full_matrices=False)
        expected[missing] = (left[:, :2] * lengths[:2] @ right[:2])[missing]
    np.testing.assert_allclose(filled(experiment, "svd", rank=2), expected, atol=1e-8)


def test_clust_gives_a_gene_the_mean_of_its_own_cluster():
    means = np.repeat([[20] * 8, [60] * 8], 200, axis=0)
    values = np.random.default_rng(0).poisson(means)
    experiment = with_gaps(small_experiment(values, [(None, t, None) for t in range(8)]), 0.02)
    missing = np.isnan(experiment.values)
    np.testing.assert_allclose(
        filled(experiment, "clust", clusters=2)[missing], means[missing], 0.1
    )


def fitted_counts(experiment, **options):
    settings = Settings(**options)
    model = model_named(settings.model).unfitted(
        Excerpt.of(experiment, settings, by_depth=True).matrix, settings
    )
    mixture = best_mixture(model.shaping, range(4, 5), 0, lambda: None)
    return model, expect(model.family, mixture)


def test_the_level_posterior_mean_matches_bayes_rule_in_scipy():
    experiment = with_gaps(as_experiment(thesis_design(size=2)))
    model, state = fitted_counts(experiment, model="level", normalize=False)
    *coefficients, log_sizes = state.mixture.components.T
    means, sizes = np.exp(model.basis @ coefficients).T[..., None], np.exp(log_sizes)[:, None, None]
    densities = stats.nbinom.logpmf(model.matrix.values, sizes, sizes / (sizes + means))
    joint = state.mixture.proportions[:, None] * np.exp(np.nansum(densities, axis=1))
    expected = means[..., 0].T @ (joint / joint.sum(axis=0))
    assert expected.shape[0] == len(THESIS_TIMES)
    np.testing.assert_allclose(posterior_mean(model, state), expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["pattern", "fold-change", "level"])
def test_draws_average_to_the_posterior_mean_and_cover_the_truth(name):
    truth = simulated(n_genes=600, n_replicates=3, flat_share=0)
    if name == "level":
        truth = as_experiment(thesis_design(size=5, n_genes=2000))
    gapped = with_gaps(truth)
    settings = {"model": name, "normalize": name != "level"}
    model, state = fitted_counts(gapped, **settings)
    excerpt, rng = Excerpt.of(gapped, Settings(), by_depth=False), np.random.default_rng(0)
    missing = model.matrix.missing
    draws = np.array([posterior_draw(model, state, rng)[missing] for _ in range(200)])
    ratios = (draws.mean(axis=0) + 1) / (posterior_mean(model, state)[missing] + 1)
    assert ratios.mean() == pytest.approx(1, abs=0.01)

    hidden = truth.values[np.ix_(excerpt.rows, excerpt.columns)].T[missing]
    ranks = (draws < hidden).mean(axis=0) + rng.random(len(hidden)) * (draws == hidden).mean(axis=0)
    assert np.mean((ranks > 0.05) & (ranks < 0.95)) == pytest.approx(0.9, abs=0.05)


def test_gaussian_comes_close_to_the_true_conditional_mean():
    rng, lags = np.random.default_rng(0), np.subtract.outer(range(6), range(6))
    covariance = 0.8 ** np.abs(lags)
    values = rng.multivariate_normal(np.zeros(6), covariance, 3000)
    values[:300, 2], others = NA, [0, 1, 3, 4, 5]
    slopes = np.linalg.solve(covariance[np.ix_(others, others)], covariance[others, 2])
    experiment = small_experiment(values, [(None, t, None) for t in range(6)], "continuous")
    differences = filled(experiment, "gaussian")[:300, 2] - values[:300, others] @ slopes
    assert differences.std() < 0.1  # the cell itself has a standard deviation of 1


@pytest.mark.parametrize("method", ["posterior-mean", "gaussian"])
def test_our_methods_respect_library_sizes(method):
    truth = simulated(n_genes=800)
    truth.values[:, 3] *= 10
    gapped = with_gaps(truth)
    lost = np.isnan(gapped.values[:, 3])
    ratios = (filled(gapped, method)[lost, 3] + 1) / (truth.values[lost, 3] + 1)
    assert np.median(ratios) == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("method", ["posterior-mean", "gaussian"])
def test_our_methods_use_the_other_replicates(method):
    truth = simulated(n_genes=800, n_replicates=3, flat_share=0, stray=1)
    one, every = truth.values.copy(), truth.values.copy()
    one[:100, 3], every[:100, 3:6] = NA, NA
    errors = [
        log_error(filled(replace(truth, values=values), method), truth.values, np.isnan(one))
        for values in (one, every)
    ]
    assert errors[0] < 0.7 * errors[1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_every_cell_is_filled_whatever_the_order_and_none_observed_is_changed(method, kind):
    experiment = with_gaps(simulated(kind, 120))
    experiment.values[5], experiment.values[:, [2, 4, 5]] = NA, NA
    experiment.values[6] *= 0
    done = complete(experiment, Settings(impute=method))
    values, observed = done.experiment.values, ~np.isnan(experiment.values)
    assert np.isfinite(values).all() and (kind == "continuous" or values.min() >= 0)
    np.testing.assert_array_equal(values[observed], experiment.values[observed])
    np.testing.assert_array_equal(done.experiment.filled, ~observed)
    notes = " ".join(done.notes)
    assert "1 gene (sim00006)" in notes and "1 whole time point (2 hours of treated)" in notes
    assert f"(method {done.method}" in notes

    rng = np.random.default_rng(1)
    rows, columns = rng.permutation(120), rng.permutation(16)
    shuffled = replace(
        experiment,
        values=experiment.values[np.ix_(rows, columns)],
        samples=tuple(experiment.samples[column] for column in columns),
    )
    np.testing.assert_array_equal(filled(shuffled, method), values[np.ix_(rows, columns)])


@pytest.mark.parametrize("seed", range(12))
def test_tiny_sparse_and_constant_matrices_give_finite_values(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 9), rng.integers(3, 7)
    values = rng.poisson([0.3, 50][seed % 2], shape) if seed % 4 else np.full(shape, 3)
    samples = [(None, column // (1 + seed % 2), None) for column in range(shape[1])]
    experiment = with_gaps(small_experiment(values, samples, KINDS[seed % 3]), 0.3, seed)
    experiment.values[0] = [1, *values[0, 1:-1] + 1, 3]
    experiment.values[-1, 1] = NA
    for method in METHODS[1:]:
        assert np.isfinite(filled(experiment, method, normalize=False)).all(), method


def test_gaps_that_confound_batches_with_times_do_not_blow_up_estimates(public_data):
    folder = public_data / "fission_stress"
    dataset = read_dataset(folder / "counts.tsv.gz", folder / "samples.tsv")
    truth = build_experiment(dataset, Settings())
    lost = mar(truth.values.shape, 0.3, np.random.default_rng(0))
    estimates = filled(replace(truth, values=np.where(lost, NA, truth.values)), "posterior-mean")
    assert (estimates.max(axis=1) < 30 * (truth.values.max(axis=1) + 10)).all()


def test_an_empty_sample_takes_its_replicates_or_else_its_neighbours_in_time():
    samples = [(None, time, None) for time in (0, 0, 0, 1, 4)]
    experiment = small_experiment([[1, 3, NA, NA, 10], [0, 0, NA, NA, 4]], samples, "continuous")
    np.testing.assert_allclose(filled(experiment, "gaussian")[:, 2:4], [[2, 4], [0, 1]])


def test_a_sample_that_is_left_out_neither_gives_nor_takes():
    experiment = small_experiment([[2, NA, 1000], [1, 2, NA]], [(None, t, None) for t in range(3)])
    *kept, last = experiment.samples
    experiment = replace(experiment, samples=(*kept, last.model_copy(update={"included": False})))
    done = complete(experiment, Settings(impute="row"))
    np.testing.assert_array_equal(done.experiment.values, [[2, 2, 1000], [1, 2, NA]])
    assert "still missing in 1 sample (s2)" in done.notes[-1]


def test_before_clustering_counts_are_whole_and_what_is_empty_stays_so():
    experiment = with_gaps(simulated())
    experiment.values[5], experiment.values[:, 2] = NA, NA
    done = impute_experiment(experiment, Settings(impute="row"))
    empty = np.zeros(experiment.values.shape, bool)
    empty[5], empty[:, 2] = True, True
    np.testing.assert_array_equal(np.isnan(done.values), empty)
    np.testing.assert_array_equal(done.filled, np.isnan(experiment.values) & ~empty)
    assert (done.values[~empty] % 1 == 0).all()
    assert sum("Nothing was observed" in note for note in done.notes) == 2


def test_auto_takes_the_method_that_suits_the_data():
    steps = np.random.default_rng(0).normal(size=(60, 4)).repeat(10, axis=1)
    walks = small_experiment(steps, [(None, t, None) for t in range(40)], "continuous")
    assert complete(with_gaps(walks), Settings()).method in ("locf", "nocb", "gaussian")
    noise = replace(walks, values=np.random.default_rng(0).normal(size=(60, 40)))
    done = complete(with_gaps(noise), Settings())
    errors = {score.method: score for score in done.comparison.scores}
    assert errors["zero"].relative_error == pytest.approx(1)
    assert errors["locf"].log_error == pytest.approx(np.sqrt(2), abs=0.2)
    assert done.method == min(errors, key=lambda name: errors[name].log_error) != "locf"


def test_hiding_takes_only_observed_cells_and_empties_nothing():
    matrix = Excerpt.of(with_gaps(simulated(), 0.8), Settings(), by_depth=False).matrix
    gapped, hidden = hide(matrix, 0.5, np.random.default_rng(0))
    assert hidden.any() and not (hidden & matrix.missing).any()
    assert not gapped.missing.all(axis=0).any() and not gapped.missing.all(axis=1).any()


@pytest.mark.parametrize("share", [0, 0.01, 0.25, 0.7])
def test_the_generators_lose_the_share_asked_for(share):
    rng = np.random.default_rng(0)
    scattered, bunched = (mechanism((1000, 8), share, rng) for mechanism in (mcar, mar))
    assert scattered.sum() == bunched.sum() == round(8000 * share)
    assert scattered.any(axis=1).mean() == pytest.approx(1 - (1 - share) ** 8, abs=0.03)
    assert bunched.any(axis=1).mean() == pytest.approx(min(2 * share, 1), abs=0.01)
