import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tempomix.experiment.settings.analysis import MOST_CLUSTERS, Settings
from tempomix.figures.bic import bic_figure
from tempomix.figures.gene import gene_figure
from tempomix.figures.heatmap import gene_order, heatmap_figure
from tempomix.figures.overview import overview_figure
from tempomix.figures.panel import PanelOptions
from tempomix.figures.panels import panel_figure, panels_figure
from tempomix.figures.theme import cluster_color, escape
from tempomix.figures.time_axis import TimeAxis
from tempomix.results.scales import on_scale, on_scale_of_gene, scale_titles
from tempomix.results.sweep import run_analysis
from tempomix.results.tables import genes_table, trajectories_table
from tests.support.figures import validated

NAMES = {1: "<i>early %{x} $a$"}


def drawn_rows(figure):
    return {row for trace in figure["data"] for row in trace.get("customdata", [])}


@pytest.mark.parametrize("model", ["pattern", "fold-change", "level", "gaussian"])
def test_every_figure_is_valid_and_keeps_users_text_as_text(experiment, model):
    result = run_analysis(experiment, Settings(model=model, clusters="2", covariance="EII"))
    fit, row = result.recommended, result.prepared.rows[0]
    figures = [
        panels_figure(result, fit, PanelOptions(gene=row, genes=["Sym1"]), NAMES),
        panels_figure(result, fit, PanelOptions(style="ribbons", conditions="apart")),
        overview_figure(result, fit, "log", NAMES),
        heatmap_figure(result, fit, stop=30, names=NAMES),
        bic_figure(result),
        *(gene_figure(result, fit, gene) for gene in (row, 10, 11)),
        *(panel_figure(result, fit, 1, PanelOptions(scale=name)) for name in scale_titles(result)),
    ]
    sent = json.dumps([validated(figure) for figure in figures])
    assert "&lt;i&gt;early &#37;{x} &#36;a&#36;" in sent
    assert "<i>" not in sent


def test_a_panel_draws_the_fitted_curve_its_band_and_only_its_own_sure_genes(result, fit):
    figure = panel_figure(result, fit, 2, PanelOptions(conditions="apart", min_posterior=0.9))
    *_, band, curve = (trace for trace in figure["data"] if trace["xaxis"] == "x2")
    table = trajectories_table(result, fit).query("cluster == 2 and condition == '<i>treated'")
    at_samples = np.isin(curve["x"], table["time"])
    np.testing.assert_allclose(curve["y"][at_samples], table["fitted"])
    assert (band["y"].min(), band["y"].max()) == (table["lower"].min(), table["upper"].max())
    genes = genes_table(result, fit).loc[list(drawn_rows(figure))]
    assert len(genes) == 50
    assert set(genes["cluster"]) == {2}
    assert genes["posterior"].min() >= 0.9


def test_ribbons_are_quantiles_of_the_cluster(result, fit):
    options = PanelOptions(style="ribbons", conditions="apart")
    outer, inner, *_ = panel_figure(result, fit, 1, options)["data"]
    members = pd.DataFrame(result.scaled[fit.labels == 1, :6])
    np.testing.assert_allclose(outer["y"][:6], members.quantile(0.95), rtol=1e-4)
    np.testing.assert_allclose(inner["y"][:5:-1], members.quantile(0.25), rtol=1e-4)


@pytest.mark.parametrize("style", ["lines", "ribbons"])
def test_a_panel_with_no_gene_left_still_draws(result, fit, style):
    unsure = replace(fit, posteriors=0.8 * fit.posteriors + 0.05)
    options = PanelOptions(scale="counts", style=style, min_posterior=0.99)
    figure = validated(panel_figure(result, unsure, 1, options))
    assert not any(trace["y"] for trace in figure["data"])


def test_a_marked_gene_is_drawn_whatever_its_posterior(result, fit):
    position = fit.posteriors.max(axis=1).argmin()
    row, cluster = result.prepared.rows[position], fit.labels[position]
    for marks, shown in [({}, False), ({"gene": row}, True), ({"genes": [f"sym{row}"]}, True)]:
        figure = panel_figure(result, fit, cluster, PanelOptions(min_posterior=0.99, **marks))
        assert (row in drawn_rows(figure)) == shown


def test_imputed_points_are_open(experiment, result, fit):
    row, filled = result.prepared.rows[0], np.zeros(experiment.values.shape, bool)
    filled[row, [sample.name for sample in experiment.samples].index("<i>mutant_4h_rep2")] = True
    imputed = replace(result, experiment=replace(experiment, filled=filled))
    panel = panel_figure(imputed, fit, fit.labels[0], PanelOptions(style="ribbons", gene=row))
    assert [x for trace in panel["data"] if "marker" in trace for x in trace["x"]] == [4]
    points = [trace for trace in gene_figure(imputed, fit, row)["data"] if "marker" in trace]
    assert [x for trace in points if "open" in trace["marker"]["symbol"] for x in trace["x"]] == [4]
    place = gene_order(result, fit).tolist().index(0)
    cells, *_, rings = validated(heatmap_figure(imputed, fit, start=place, stop=place + 9))["data"]
    assert (rings["x"], rings["y"]) == ([3], [place + 0.5])
    assert cells["text"][0][3].endswith("1 imputed")


def test_counts_and_fold_changes_are_those_of_the_normalised_replicates(experiment, result):
    layout, rows = result.prepared.layout, result.prepared.rows
    counts = pd.DataFrame(experiment.values[rows][:, layout.columns].T)
    depths = counts.notna().mul(result.prepared.size_factors, axis=0)
    cells = layout.design.group_of_sample
    means = (counts.groupby(cells).sum() / depths.groupby(cells).sum()).to_numpy().T
    np.testing.assert_allclose(on_scale(result, "counts").values, means, rtol=1e-4, atol=1e-4)
    logs = np.log2(means + 0.5)
    expected = logs - np.nanmean(logs[:, [0, 6]], axis=1, keepdims=True)
    np.testing.assert_allclose(on_scale(result, "fold-change").values, expected, atol=1e-4)


@pytest.mark.parametrize("transform", [None, "none", "sqrt", "log", "log-standardize"])
def test_a_curve_equal_to_a_gene_is_drawn_through_its_counts(experiment, transform):
    model = "gaussian" if transform else "pattern"
    settings = Settings(model=model, transform=transform, covariance="EII", clusters="2")
    result = run_analysis(experiment, settings)
    counts = on_scale(result, "counts").values
    gene = counts.min(axis=1).argsort()[len(counts) * 9 // 10]
    curve = on_scale_of_gene(result, gene, result.scaled[gene])
    np.testing.assert_allclose(curve, counts[gene], rtol=0.01)


def test_the_overview_has_the_proportions_in_its_legend(result, fit):
    keyed = [trace for trace in overview_figure(result, fit)["data"] if trace["showlegend"]]
    assert [trace["name"][-6:-1] for trace in keyed] == [f"{p:.3f}" for p in fit.proportions]
    assert [trace["line"]["color"] for trace in keyed] == [cluster_color(k) for k in range(1, 5)]


def test_the_bic_plot_marks_flaws_and_has_a_line_for_each_covariance(result):
    fits = [
        replace(fit, score=fit.score.model_copy(update={"covariance": name, "flaws": flaws}))
        for fit in result.fits
        for name, flaws in [("EII", []), ("VVV", ["it did not converge"])]
    ]
    lines = {line["name"]: line for line in bic_figure(replace(result, fits=tuple(fits)))["data"]}
    assert lines["VVV"]["customdata"] == [[3, "VVV"], [4, "VVV"]]
    assert lines["EII"]["y"] == [fit.score.bic for fit in result.fits]
    is_open = {name: "open" in line["marker"]["symbol"][0] for name, line in lines.items()}
    assert is_open == {"EII": False, "VVV": True, "stability": False}


def test_heatmap_bands_are_means_of_the_genes_that_zooming_names(result, fit):
    whole = heatmap_figure(result, fit)["data"][0]
    assert (whole["y"][0], whole["y"][-1]) == (0, len(result.prepared.rows))
    assert set(np.cumsum(np.bincount(fit.labels))) <= set(whole["y"])
    start, stop = whole["y"][100:102]
    assert stop - start > 1
    close = heatmap_figure(result, fit, start=start, stop=stop)
    np.testing.assert_allclose(
        np.nanmean(close["data"][0]["z"], axis=0), whole["z"][100], atol=1e-5
    )
    rows = close["data"][0]["customdata"][:, 0]
    assert close["layout"]["yaxis4"]["ticktext"] == [f"Sym{r} (&lt;i&gt;g{r})" for r in rows]
    assert genes_table(result, fit)["posterior"][rows].is_monotonic_decreasing


def test_time_spacings():
    times = np.array([0.0, 1, 3, 7])
    positions = {name: TimeAxis(times, None, name).positions(times) for name in ("log", "even")}
    np.testing.assert_allclose(positions["log"], np.log([1, 2, 4, 8]))
    assert positions["even"].tolist() == [0, 1, 2, 3]
    crowded = TimeAxis(np.array([0.0, 1, 2, 50, 100]), None, "real")
    assert crowded.layout(200)["ticktext"] == ["0", "50", "100"]


def test_every_cluster_has_its_own_colour():
    assert len({cluster_color(k) for k in range(MOST_CLUSTERS + 1)}) == MOST_CLUSTERS + 1


def test_a_long_name_keeps_both_ends():
    assert escape("wild_type_in_sorbitol_A", longest=11) == "wild_…tol_A"
