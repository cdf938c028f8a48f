"""Bands hold the variation between replicates, and the panels show the replicates."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tempomix
from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.panel import PanelOptions
from tempomix.figures.panels import panel_figure
from tempomix.results.editing import apply_edit, edit_of
from tempomix.results.provenance import bands_in_words
from tempomix.results.scales import scale_titles
from tempomix.results.sweep import run_analysis
from tempomix.stats.bands import Replication, SampleErrors
from tempomix.stats.design import Design
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.analyses import analysed

TIMES = (0, 1, 2, 4, 8)


def share_apart(fit):
    """Of the points at which two conditions' bands do not overlap."""
    first, second = (
        rows.set_index(["cluster", "time"]) for _, rows in fit.trajectories.groupby("condition")
    )
    assert fit.trajectories["lower"].notna().all()
    return ((first["lower"] > second["upper"]) | (second["lower"] > first["upper"])).mean()


def made_up_conditions(**design):
    data = realistic_experiment(3000, 3, times=TIMES, n_replicates=4, seed=2, **design)
    return replace(data, conditions=data.replicates // 2)


@pytest.fixture(scope="module")
def t_cells(public_data):
    folder = public_data / "human_tcell"
    counts = pd.read_table(folder / "counts.tsv.gz", index_col=0)
    return counts, pd.read_table(folder / "samples.tsv")


@pytest.mark.parametrize("partner", ["D2", "D3", "D4"])
def test_bands_of_t_cells_split_by_donor_overlap(t_cells, partner):
    counts, sheet = t_cells
    sheet = sheet.query("condition == 'act'")
    sheet = sheet.assign(condition=np.where(sheet["replicate"].isin(["D1", partner]), "a", "b"))
    for n_clusters in (3, 12):
        fit = tempomix.fit(counts[sheet["sample"]], sheet, clusters=n_clusters).result.recommended
        assert share_apart(fit) <= 0.1


def test_bands_of_activated_and_resting_t_cells_lie_apart(t_cells):
    """They share the first of six time points, so 83% is the most that there could be."""
    assert share_apart(tempomix.fit(*t_cells, clusters=6).result.recommended) > 0.6


@pytest.mark.parametrize("model", ["pattern", "fold-change", "gaussian"])
@pytest.mark.parametrize("design", [{"sample_shift": 0.2}, {"batch_effect": 0.3}], ids=str)
def test_bands_of_made_up_conditions_overlap(model, design):
    """With more clusters than there are shapes, the rest are spent on the donors' differences."""
    one_kind = {"covariance": "VVV"} if model == "gaussian" else {}
    result = analysed(made_up_conditions(**design), model=model, clusters="8", **one_kind)
    assert share_apart(result.recommended) <= 0.1


def test_bands_survive_missing_cells_smooth_curves_and_edits():
    data = made_up_conditions(sample_shift=0.2)
    data.counts[np.random.default_rng(0).random(data.counts.shape) < 0.15] = np.nan
    result = analysed(data, clusters="3", curve="spline", all_genes=True)
    edited = apply_edit(result, edit_of(result.recommended, [], 1))
    assert max(share_apart(result.recommended), share_apart(edited.recommended)) <= 0.1


@pytest.mark.parametrize("design", [{"sample_shift": 0.1}, {"batch_effect": 0.3}], ids=str)
def test_real_conditions_lie_apart(design):
    """Each has two donors of its own. Made-up conditions may reach half of this share."""
    data = realistic_experiment(
        3000, 3, times=TIMES, n_replicates=4, n_conditions=2, seed=2, **design
    )
    experiment, own = as_experiment(data), data.replicates // 2 == data.conditions
    samples = tuple(compress(experiment.samples, own))
    experiment = replace(experiment, values=data.counts[:, own], samples=samples)
    assert share_apart(run_analysis(experiment, Settings(clusters="3")).recommended) > 0.2


def test_a_shared_shift_gets_the_t_interval_of_the_samples():
    samples = np.array([[0.3], [-0.5], [0.9], [0.1]])
    errors = SampleErrors(Design.of_samples(np.zeros(4), np.zeros(4, int)), None)
    genes = Replication(np.zeros((1, 50)), np.tile(samples - samples.mean(), 50), errors)
    half = stats.t.interval(0.95, 3, scale=stats.sem(samples))[1]
    np.testing.assert_allclose(genes.margins(np.ones((1, 50)), np.eye(1))[0], half)


def test_the_noise_that_a_cluster_gathers_is_measured():
    """Two clusters of pure noise are its two halves, whose mean is known."""
    samples = np.random.default_rng(0).normal(0, np.sqrt(6), (6, 10_000))
    means = samples.mean(axis=0, keepdims=True)
    errors = SampleErrors(Design.of_samples(np.zeros(6), np.zeros(6, int)), None)
    halves = np.sqrt(2 / np.pi) * np.array([[-1], [1]])
    gathered = Replication(means, samples - means, errors).gathered_noise(halves)
    np.testing.assert_allclose(gathered, halves, rtol=0.2)


@pytest.mark.parametrize(
    ("model", "n_replicates", "words"),
    [
        ("pattern", 2, "hold the variation between replicates"),
        ("gaussian", 1, "leave out the variation between samples"),
        ("level", 2, "treat its genes as independent"),
    ],
)
def test_a_fit_says_what_its_bands_are(model, n_replicates, words):
    data = realistic_experiment(1000, 2, n_replicates=n_replicates)
    assert words in bands_in_words(analysed(data, model=model, clusters="2").recommended)


@pytest.mark.parametrize("model", ["pattern", "fold-change", "gaussian", "level"])
def test_a_shifted_sample_stands_out_among_the_dots(model):
    data = realistic_experiment(2000, 2, times=TIMES, seed=1)
    data.counts[data.labels > 0, 7] *= 2
    result = analysed(data, model=model, clusters="2")
    for scale in scale_titles(result):
        options = PanelOptions(scale=scale, replicates=True)
        *_, curve, dots = panel_figure(result, result.recommended, 1, options)["data"]
        heights = pd.Series(dots["y"], dots["text"])
        assert len(heights) == 15
        assert heights.filter(like="2h").idxmax() == "2h_rep2"
        first = heights.filter(like="0h").mean()
        assert first == pytest.approx(curve["y"][0], rel=0.3, abs=0.2)
