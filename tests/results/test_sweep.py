from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.experiment.example import as_experiment, as_tables
from tempomix.experiment.settings.analysis import Settings, StartName
from tempomix.results.sweep import run_analysis
from tempomix.stats.simulation.counts import THESIS_CURVES, realistic_experiment, thesis_design
from tests.support.analyses import AS_IN_THESIS, analysed, labels_of

MODELS = ["pattern", "fold-change", "level"]


@pytest.fixture(scope="module")
def tables():
    return as_tables(realistic_experiment(3000, 4, n_conditions=2, times=(0, 1, 3, 9)))[:2]


@pytest.mark.parametrize("model", MODELS)
def test_order_and_threads_change_nothing(tables, model, monkeypatch):
    counts, sheet = tables
    # Neither name is a control's, so the order of the sheet would choose the reference.
    options = {"model": model, "clusters": "2-5", "reference": "treated"}
    first = tempomix.fit(counts, sheet, **options)
    monkeypatch.setenv("TEMPOMIX_THREADS", "1")
    shuffled = counts.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    second = tempomix.fit(shuffled, sheet.sample(frac=1, random_state=3), **options)
    pd.testing.assert_frame_equal(
        first.genes, second.genes.sort_values("gene", ignore_index=True), check_exact=True
    )
    pd.testing.assert_frame_equal(first.bic, second.bic, check_exact=True)


def test_a_fit_is_the_same_in_any_range(tables):
    alone, among = tempomix.fit(*tables, clusters=5), tempomix.fit(*tables, clusters=range(3, 8))
    assert list(among.bic["n_clusters"]) == [3, 4, 5, 6, 7]
    pd.testing.assert_frame_equal(alone.genes, among.with_clusters(5).genes)


def test_the_tables_are_consistent(tables):
    found = tempomix.fit(*tables)
    genes, bic = found.genes, found.bic
    assert list(genes["gene"]) == list(tables[0].index)
    assert (genes["cluster"].notna() == (genes["status"] == "clustered")).all()
    clustered = genes.dropna(subset="cluster")
    np.testing.assert_allclose(clustered.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
    assert list(found.clusters["n_genes"]) == list(clustered["cluster"].value_counts().sort_index())
    assert found.clusters["peak_time"].is_monotonic_increasing
    assert len(found.trajectories) == 4 * 2 * 4
    assert found.trajectories.eval("lower < fitted < upper").all()
    assert list(bic["n_clusters"]) == [1, 2, 3, 4, 5, 6]
    assert list(bic["n_clusters"][bic["recommended"]]) == [4]
    penalty = bic["n_parameters"] * np.log(len(clustered)) / 2
    np.testing.assert_allclose(bic["bic"], bic["log_likelihood"] - penalty)
    assert (bic["icl"] <= bic["bic"]).all()


def test_auto_goes_on_while_new_patterns_turn_up():
    result = analysed(realistic_experiment(n_clusters=9, n_conditions=2))
    assert (result.recommended.n_clusters, result.fits[-1].n_clusters) == (9, 11)


def test_the_edge_of_the_range_and_near_copies_are_explained():
    data = realistic_experiment(20_000, 4)
    assert "no finer fit was tried" in analysed(data, clusters="2-3").recommendation.reason
    by_bic = analysed(data, clusters="2-3", min_stability=0)
    assert "edge of the range" in by_bic.recommendation.reason
    assert "near copies" in analysed(data, clusters="6").recommendation.reason


def test_a_fit_that_did_not_converge_is_marked_and_passed_over():
    settings = {"algorithm": "em", "max_iterations": 2, "tolerance": 1e-3, "clusters": "1-8"}
    result = analysed(thesis_design(size=2, n_genes=5000), **settings, **AS_IN_THESIS)
    best = result.fits[result.recommendation.best_bic].score
    assert "did not converge" in best.flaws[0].text
    assert not result.recommended.score.flaws


def test_level_reports_the_thesis_parameters_on_the_users_time():
    fit = analysed(thesis_design(n_genes=20_000), clusters=4, **AS_IN_THESIS).recommended
    assert fit.score.n_parameters == 5 * 4 - 1
    bell = fit.parameters.query("cluster == 1")
    assert list(bell["parameter"]) == ["proportion", "b0", "b1", "b2", "size"]
    misses = (bell["estimate"] - [0.2, *THESIS_CURVES["bell"], 5]) / bell["standard_error"]
    assert (misses.abs() < 3).all()


def test_level_clusters_all_zero_rows_when_asked_and_counts_a_bound_as_fixed():
    data = thesis_design(size=1e6)
    data.counts[0] = 0
    result = analysed(data, clusters=4, max_size=3, **AS_IN_THESIS)
    assert len(result.prepared.rows) == 500
    assert result.recommended.score.identifiable
    sizes = result.recommended.parameters.query("parameter == 'size'")
    assert sizes["estimate"].max() == pytest.approx(3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("start", [name for name in get_args(StartName) if name != "True"])
def test_every_start_finds_two_plain_clusters(model, start):
    data = thesis_design("case-1", size=10)
    settings = AS_IN_THESIS | {"model": model, "clusters": 2, "start": start, "subsample_size": 100}
    assert adjusted_rand_score(data.labels, labels_of(analysed(data, seed=1, **settings))) > 0.9


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_started_from_its_own_estimates_stays_there(tables, model):
    first = tempomix.fit(*tables, model=model, clusters=3)
    own = first.parameters.query("cluster > 0 and parameter != 'proportion'")
    rows = own["estimate"].to_numpy().reshape(3, -1).tolist()
    again = tempomix.fit(*tables, model=model, clusters=3, start="True", start_values=rows)
    assert (again.genes["cluster"] == first.genes["cluster"]).mean() > 0.98


@pytest.mark.parametrize("curve", ["points", "spline", "polynomial"])
@pytest.mark.parametrize("model", MODELS)
def test_missing_cells_drop_out_under_every_curve(model, curve):
    data = realistic_experiment(2000, 3)
    whole = labels_of(analysed(data, model=model, curve=curve, clusters=3))
    data.counts[np.random.default_rng(0).random(data.counts.shape) < 0.05] = np.nan
    data.counts[0] = np.nan
    gappy = labels_of(analysed(data, model=model, curve=curve, clusters=3))
    both = (whole > 0) & (gappy > 0)
    assert gappy[0] == 0
    assert adjusted_rand_score(whole[both], gappy[both]) > 0.85


def test_each_filter_gives_its_reason(tables):
    counts = tables[0].astype(float)
    counts.iloc[0], counts.iloc[1], counts.iloc[2], counts.iloc[3] = np.nan, 0, 1, counts.median()
    genes = tempomix.fit(counts, tables[1], clusters=2, min_fold_change=3).genes
    assert list(genes["status"][:4]) == ["no data", "never detected", "low count", "no change"]
    assert "small change" in set(genes["status"])


def test_a_gene_list_is_clustered_whole_and_normalised_by_the_full_matrix(tables):
    listed = list(tables[0].index[:300])
    found = tempomix.fit(*tables, genes=[*listed, "nonesuch"], clusters=4)
    assert list(found.genes.dropna(subset="cluster")["gene"]) == listed
    assert any("nonesuch" in note for note in found.notes)
    everything = tempomix.fit(*tables, clusters=1).result.prepared
    np.testing.assert_array_equal(found.result.prepared.size_factors, everything.size_factors)


@pytest.mark.parametrize("source", ["size_factor", "library_size", "control_genes"])
def test_the_users_own_normalisation_keeps_a_rise_a_rise(source):
    data = realistic_experiment(3000, 1, flat_share=0.05)
    counts, sheet, truth = as_tables(data)
    settings = {"control_genes": list(truth["gene"][truth["cluster"] == 0])}
    if source != "control_genes":
        sheet[source], settings = data.size_factors * (1 if source == "size_factor" else 1e7), {}
    found = tempomix.fit(counts, sheet, **settings)
    assert np.corrcoef(found.trajectories["fitted"], data.curves[0])[0, 1] > 0.99


def test_fits_are_reported_as_they_finish_and_a_listener_can_stop_the_run():
    experiment, seen = as_experiment(realistic_experiment()), []

    def listener(progress):
        seen.append(progress)
        if progress.result and len(progress.result.fits) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run_analysis(experiment, Settings(), listener)
    assert [len(progress.result.fits) for progress in seen if progress.result] == [1, 2, 3]
    assert (np.diff([progress.fraction for progress in seen]) >= 0).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"clusters": "6-2"}, "clusters: write auto"),
        ({"modle": "level"}, "modle"),
        ({"min_count": 1e9}, "No gene passes the filter"),
        ({"genes": ["nonesuch"]}, "None of the listed genes"),
        ({"clusters": 2, "start": "True", "start_values": [[1], [2]]}, "must hold"),
    ],
)
def test_unusable_settings_get_a_plain_message(tables, settings, message):
    with pytest.raises(tempomix.InputError, match=message):
        tempomix.fit(*tables, **settings)


def test_a_count_model_refuses_other_values():
    experiment = replace(as_experiment(realistic_experiment(100)), value_kind="continuous")
    with pytest.raises(tempomix.InputError, match="gaussian"):
        run_analysis(experiment, Settings(model="level"))


def test_a_sweep_ends_when_its_recommendation_falls_back(tables, monkeypatch):
    def more_until_nine(scores, settings):
        return len(scores) + 2 if len(scores) < 9 else 3

    monkeypatch.setattr("tempomix.results.sweep.most_worth_fitting", more_until_nine)
    assert tempomix.fit(*tables).bic["n_clusters"].tolist() == list(range(1, 10))


def test_a_fit_that_threads_share_is_the_same_as_on_one(monkeypatch):
    experiment = as_experiment(realistic_experiment(10_000, 3, times=(0, 1, 2, 4), flat_share=0.1))
    fits = []
    for n_threads in ("1", "3"):
        monkeypatch.setenv("TEMPOMIX_THREADS", n_threads)
        fits.append(run_analysis(experiment, Settings(clusters="3")).recommended)
    assert len(fits[0].posteriors) > 2 * 4096
    assert fits[0].trace == fits[1].trace
    assert (fits[0].posteriors == fits[1].posteriors).all()
