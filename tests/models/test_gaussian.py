import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.errors import InputError
from tests.support.values import tables_of, three_shapes

QUICK = {"clusters": "1-4", "runs": 1}


def fit(values, n_replicates=1, columns=None, **settings):
    return tempomix.fit(*tables_of(values, n_replicates, **columns or {}), **QUICK | settings)


def ari(analysis, labels):
    found = analysis.genes["cluster"].fillna(0).to_numpy(int)
    return adjusted_rand_score(labels[labels > 0], found[labels > 0])


def public(folder, **settings):
    return tempomix.fit(folder / "values.tsv.gz", folder / "samples.tsv", **settings)


def test_yeast_reaches_the_best_published_likelihoods(public_data):
    analysis = public(public_data / "yeast_cho384", clusters=5)
    reached = analysis.bic.set_index("covariance")
    best = {"EII": -6301.3, "VII": -6199.7, "VVI": -5738.0, "EEE": -5133.8}
    for structure, log_likelihood in best.items():
        assert reached.loc[structure, "log_likelihood"] == pytest.approx(log_likelihood, abs=1)
    assert reached["flaws"].tolist() == [""] * 5
    assert reached["n_parameters"].tolist() == [85, 89, 169, 220, 764]
    assert analysis.fit.score.covariance == "EEE"
    phases = pd.read_csv(public_data / "yeast_cho384" / "labels.tsv", sep="\t")["label"]
    assert ari(analysis.with_clusters(5, "EII"), phases.to_numpy()) >= 0.49


@pytest.mark.parametrize("seed", range(1, 6))
def test_reheating_reaches_the_diagonal_peak_of_yeast_from_any_seed(public_data, seed):
    analysis = public(public_data / "yeast_cho384", clusters=5, covariance="VVI", seed=seed)
    assert analysis.fit.score.log_likelihood == pytest.approx(-5738.0, abs=1)


def test_log_ratios_keep_their_reference_sample_at_zero(public_data):
    analysis = public(public_data / "fibroblast_iyer517", transform="none", clusters=3, runs=1)
    assert analysis.bic["flaws"].tolist() == [""] * 5
    for each in analysis.fits:
        np.testing.assert_allclose(each.trajectories.query("time == 0")["fitted"], 0, atol=1e-9)


def test_continuous_values_are_standardised_and_clustered_by_shape():
    values, labels = three_shapes()
    analysis = fit(values)
    assert (analysis.settings.model, analysis.n_clusters) == ("gaussian", 3)
    assert analysis.genes["cluster"].tolist() == labels.tolist()
    scores = stats.zscore(values, axis=1, ddof=1)
    fitted = analysis.trajectories.pivot(index="cluster", columns="time", values="fitted")
    np.testing.assert_allclose(fitted, pd.DataFrame(scores).groupby(labels).mean(), atol=1e-6)
    assert set(analysis.trajectories["scale"]) == {"standardised value"}


@pytest.mark.parametrize(
    ("transform", "function"),
    [("none", np.positive), ("log", np.log2), ("sqrt", np.sqrt), ("standardize", None)],
)
def test_one_cluster_has_the_mean_error_and_width_of_the_transformed_values(transform, function):
    values = 1000 * np.exp(three_shapes()[0] / 4)
    analysis = tempomix.fit(
        *tables_of(values), values="normalized", transform=transform, clusters=1, covariance="VVI"
    )
    expected = function(values) if function else stats.zscore(values, axis=1, ddof=1)
    rows = analysis.parameters.set_index("parameter")
    means = rows.filter(like="value at", axis=0)
    np.testing.assert_allclose(means["estimate"], expected.mean(axis=0))
    np.testing.assert_allclose(means["standard_error"], stats.sem(expected, ddof=0))
    widths = rows.filter(like="standard deviation", axis=0)["estimate"]
    np.testing.assert_allclose(widths, expected.std(axis=0))


def test_tpm_is_logged_and_its_low_empty_and_constant_genes_are_set_aside():
    values, labels = three_shapes(n_replicates=2)
    odd = np.array([0, np.nan, 50, 0.3])[:, None] * np.ones(16)
    odd[3, :8] = 0.01
    tables = tables_of(np.vstack([2 ** (values + 10), odd]), 2)
    analysis = tempomix.fit(*tables, values="normalized", **QUICK)
    assert set(analysis.trajectories["scale"]) == {"standardised log2 value"}
    assert ari(analysis, np.append(labels, [0] * 4)) == 1
    expected = ["never detected", "no data", "no change", "low count"]
    assert analysis.genes["status"].tail(4).tolist() == expected
    everything = tempomix.fit(*tables, values="normalized", all_genes=True, **QUICK)
    assert everything.genes["cluster"].tail(4).notna().tolist() == [False, False, False, True]


def test_counts_are_screened_as_for_the_count_models():
    data = tempomix.simulate(genes=900, clusters=3)
    settings = {"normalize": True, "clusters": 3, "runs": 1}
    analysis = tempomix.fit(data.counts, data.samples, model="gaussian", **settings)
    pattern = tempomix.fit(data.counts, data.samples, **settings)
    assert analysis.genes["status"].tolist() == pattern.genes["status"].tolist()
    truth = data.truth["cluster"].where(analysis.genes["cluster"].notna(), 0).to_numpy()
    assert ari(analysis.with_clusters(3, "EII"), truth) > 0.9


@pytest.mark.parametrize("transform", ["standardize", "none"])
def test_missing_cells_drop_out(transform):
    values, labels = three_shapes()
    values -= values.mean(axis=1, keepdims=True) - np.random.default_rng(2).normal(0, 0.2, (240, 1))
    values[np.random.default_rng(1).random(values.shape) < 0.15] = np.nan
    analysis = fit(values, transform=transform, clusters=3)
    assert min(ari(each, labels) for each in analysis.fits) > 0.95
    assert analysis.bic["flaws"].tolist() == [""] * 5


def test_the_noise_component_leaves_outliers_unassigned():
    values, labels = three_shapes(flat=20)
    values[labels == 0] = np.random.default_rng(1).normal(size=(20, 8))
    analysis = fit(values, noise=True, clusters=3)
    unassigned = analysis.genes["status"] == "unassigned"
    assert unassigned[labels == 0].sum() >= 18
    assert unassigned[labels > 0].sum() <= 4
    assert analysis.genes["cluster"][unassigned].isna().all()
    share = analysis.parameters.set_index("parameter").loc["proportion of noise", "estimate"]
    assert share == pytest.approx(1 - analysis.clusters["proportion"].sum())


def test_a_noise_component_that_finds_nothing_is_no_flaw():
    analysis = fit(three_shapes(noise=0.1)[0], noise=True, clusters=3, covariance="VVV")
    assert analysis.fit.score.flaws == []


@pytest.mark.parametrize(("n_times", "n_replicates"), [(4, 1), (5, 1), (12, 1), (5, 3)])
@pytest.mark.parametrize("settings", [{}, {"all_genes": True}, {"noise": True}])
def test_pure_noise_is_no_structure(n_times, n_replicates, settings):
    rng = np.random.default_rng(n_times)
    values = rng.normal(size=(1500, n_times * n_replicates)) * rng.lognormal(0, 0.5, (1500, 1))
    analysis = fit(values + rng.normal(0, 3, (1500, 1)), n_replicates, **settings)
    assert analysis.n_clusters == 1
    assert analysis.result.recommendation.no_change


@pytest.mark.parametrize("spread", [0, 0.6])
def test_untransformed_noise_is_one_cluster_even_if_its_strength_varies(spread):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 6)) * rng.lognormal(0, spread, (1000, 1))
    assert fit(values, transform="none").n_clusters == 1


@pytest.mark.parametrize("n_replicates", [1, 3])
def test_flat_genes_are_set_aside_and_make_no_clusters_when_asked_for(n_replicates):
    values, labels = three_shapes(n_replicates=n_replicates, flat=600, noise=0.15)
    analysis = fit(values, n_replicates, clusters=3)
    assert (analysis.genes["status"][labels == 0] == "no change").mean() > 0.96
    assert ari(analysis, labels) > 0.97
    everything = fit(values, n_replicates, clusters=3, all_genes=True)
    assert everything.genes["cluster"].notna().all()
    np.testing.assert_allclose(everything.fit.curves, analysis.fit.curves, atol=0.02)


def test_jagged_patterns_without_replicates_are_not_taken_for_noise():
    labels = np.arange(300) % 6
    values = 4 * np.eye(6)[labels] + np.random.default_rng(0).normal(0, 0.4, (300, 6))
    assert ari(fit(values, clusters=6, covariance="EII"), labels + 1) == 1


def test_batch_effects_are_removed():
    values, labels = three_shapes(n_replicates=2)
    batches = np.array([0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1])
    values += np.random.default_rng(1).normal(0, 3, (240, 1)) * batches
    options = {"columns": {"batch": batches}, "clusters": 3, "all_genes": True, "covariance": "EII"}
    assert ari(fit(values, 2, **options), labels) == 1
    assert ari(fit(values, 2, adjust_batch=False, **options), labels) < 0.6


def test_conditions_get_a_curve_each_and_a_list_limits_the_genes():
    values, labels = three_shapes()
    values -= values.mean(axis=1, keepdims=True)
    matrix, sheet = tables_of(np.hstack([values, -values]), condition=["a"] * 8 + ["b"] * 8)
    sheet["time"] %= 8
    listed = list(matrix.index[:90])
    analysis = tempomix.fit(matrix, sheet, genes=listed, clusters=3, covariance="EII")
    assert set(analysis.genes["status"][90:]) == {"not in list"}
    assert ari(analysis, np.where(np.arange(240) < 90, labels, 0)) == 1
    curves = analysis.trajectories.groupby("condition")["fitted"]
    np.testing.assert_allclose(curves.get_group("a"), -curves.get_group("b"), atol=1e-9)


def test_the_order_of_rows_and_columns_the_unit_and_the_threads_change_nothing(monkeypatch):
    values, _ = three_shapes(150, n_replicates=2, noise=0.9)
    values[np.random.default_rng(1).random(values.shape) < 0.1] = np.nan
    matrix, sheet = tables_of(values, 2)
    settings = {"clusters": 3, "runs": 1, "transform": "none", "all_genes": True}
    analysis = tempomix.fit(matrix, sheet, **settings)
    monkeypatch.setenv("TEMPOMIX_THREADS", "1")
    shuffled = matrix.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    again = tempomix.fit(shuffled, sheet, **settings)
    pd.testing.assert_frame_equal(again.bic, analysis.bic, check_exact=True)

    one = settings | {"clusters": 1}
    small, large = (tempomix.fit(matrix * unit, sheet, **one) for unit in (1e-6, 1e9))
    columns = ["fitted", "lower", "upper"]
    np.testing.assert_allclose(large.trajectories[columns], 1e15 * small.trajectories[columns])


def test_collapsed_clusters_never_win():
    values, _ = three_shapes(90)
    copies = np.tile([0.0, 3, 0, 0, 3, 0, 0, 3], (12, 1))
    analysis = fit(np.vstack([values, copies]), clusters="3-6")
    collapsed = analysis.bic["flaws"].str.contains("collapsed")
    assert collapsed.any()
    assert not collapsed[analysis.bic["bic"].idxmax()]
    assert analysis.n_clusters == 4
    assert analysis.genes["cluster"].tail(12).nunique() == 1


def test_too_few_genes_for_an_ellipse():
    values = three_shapes(6)[0]
    analysis = fit(values, clusters=2)
    assert analysis.bic["covariance"].tolist() == ["EII", "VII", "VVI"]
    assert any("EEE or VVV" in note for note in analysis.notes)
    with pytest.raises(InputError, match="not suited to the covariance VVV"):
        fit(values, clusters=2, covariance="VVV")


@pytest.mark.parametrize("start", ["Random", "sEM", "samEM"])
def test_the_starts_of_the_thesis_that_use_em(start):
    values, labels = three_shapes()
    fits = [fit(values, start=start, seed=seed, clusters=3, covariance="VII") for seed in range(4)]
    assert max(ari(each, labels) for each in fits) == 1


def test_smooth_curves_have_fewer_parameters():
    values, labels = three_shapes()
    analysis = fit(values, curve="polynomial", degree=2, clusters=3, covariance="EEE")
    assert analysis.fit.score.n_parameters == 3 * 2 + 7 * 8 // 2 + 2
    assert ari(analysis, labels) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "direct"}, "Quasi-Newton fitting is for the count models"),
        ({"start": "sEMQN5"}, "Quasi-Newton fitting is for the count models"),
        ({"transform": "log"}, r'gene g\d+ is negative in "s\d"'),
        ({"transform": "sqrt"}, "logged already"),
        ({"min_fold_change": 1000}, "No gene passes the filter"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        fit(three_shapes()[0], **settings)


def test_two_time_points_are_not_standardised():
    values = three_shapes()[0][:, [0, 7]]
    assert set(fit(values).trajectories["scale"]) == {"value"}
    with pytest.raises(InputError, match="nothing but up or down"):
        fit(values, transform="standardize")
