import numpy as np
import pytest

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import thesis_design
from tempomix.studies.diagnostics.figures import mean_variance_figure, starts_figure, trace_figure
from tests.support.figures import validated


def fit_level(**settings):
    counts, sheet, _ = as_tables(thesis_design("four-clusters", size=5, n_genes=4000))
    return tempomix.fit(
        counts, sheet, model="level", clusters=4, all_genes=True, normalize=False, **settings
    )


def typical_ratio(analysis):
    table = analysis.mean_variance
    return np.exp(
        np.average(np.log(table["observed"] / table["fitted"]), weights=table["n_values"])
    )


def test_the_level_model_recovers_the_simulated_mean_variance_relation():
    table = fit_level().mean_variance.query("n_values > 500")
    truth = table["mean"] + table["mean"] ** 2 / 5
    np.testing.assert_allclose(table["fitted"], truth, rtol=0.1)
    np.testing.assert_allclose(table["observed"], truth, rtol=0.15)
    np.testing.assert_allclose(table["poisson"], table["mean"], rtol=0.02)


def test_the_poisson_model_shows_its_misfit():
    table = fit_level(distribution="poisson").mean_variance.query("mean > 10")
    np.testing.assert_allclose(table["fitted"], table["mean"], rtol=0.02)
    assert (table["observed"] > 2 * table["fitted"]).all()


def test_the_pattern_model_matches_the_scatter_of_realistic_counts(analysis):
    # With a level fitted to each gene's six cells, maximum likelihood sees 5/6 of the scatter.
    assert 0.9 < typical_ratio(analysis) < 1.1 * 6 / 5
    drawn = validated(mean_variance_figure(analysis.result, analysis.fit))["data"]
    observed = next(trace for trace in drawn if trace.get("name") == "observed")
    np.testing.assert_allclose(observed["y"], analysis.mean_variance["observed"])


def test_the_three_algorithms_are_compared_on_the_same_fits(analysis):
    runs = analysis.compare_algorithms()
    assert {name: run.settings.algorithm for name, run in runs.items()} == {
        name: name for name in ("em", "emqn5", "emqn10")
    }
    for run in runs.values():
        assert run.bic["n_clusters"].tolist() == [3, 4, 5]
        assert run.with_clusters(4).fit.score.bic == pytest.approx(analysis.fit.score.bic, abs=0.1)

    hybrid = runs["emqn5"].with_clusters(5).fit
    phases = {trace["name"]: trace["x"] for trace in validated(trace_figure(hybrid))["data"][1:]}
    assert phases["EM"][:5] == [1, 2, 3, 4, 5]
    assert phases["quasi-Newton"][0] == 6


def test_the_chosen_start_is_drawn_at_zero_and_the_others_behind_it(analysis):
    chosen, dropped = validated(starts_figure(analysis.fit))["data"]
    assert chosen["x"] == [0]
    assert len(dropped["x"]) == len(analysis.fit.starts) - 1
    assert max(dropped["x"]) <= 0
