"""The choice among fits, and the stability that every analysis has."""

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.notes import Note
from tempomix.results.gene_search import GeneFilter, GeneIndex
from tempomix.results.recommendation import most_worth_fitting, recommend
from tempomix.stats.simulation.counts import realistic_experiment

PATTERN = tempomix.Settings(model="pattern")


def scores_of(analysis, stabilities, peak=99, flawed=()):
    """For 1, 2, 3... clusters, with the best BIC at `peak` or else at the end."""
    return [
        analysis.fit.score.model_copy(
            update={
                "n_clusters": n,
                "bic": -abs(n - peak),
                "stability": stability,
                "near_copies": [],
                "flaws": [Note.of("not identifiable")] * (n in flawed),
            }
        )
        for n, stability in enumerate(stabilities, 1)
    ]


@pytest.mark.parametrize(
    ("stabilities", "options", "expected", "words"),
    [
        ([1, 0.9, 0.6, 0.75, 0.5], {}, 4, "is the finest that a repeat"),
        ([1, 0.9, 0.8, 0.75, 0.5], {"flawed": [4]}, 3, "finer fits that repeat have a flaw"),
        ([1, 0.9, 0.9, 0.8, 0.75], {"peak": 3}, 3, "has the best BIC"),
        ([1, 0.9, 0.8], {}, 3, "no finer fit was tried"),
        ([1, 0.5, 0.699, 0.4], {}, 3, "falls short of 0.7 (predicted overlap 0.69)"),
        ([1, 0.9, 0.8], {"peak": 1}, 1, "no distinct groups"),
    ],
)
def test_the_finest_fit_that_repeats(analysis, stabilities, options, expected, words):
    scores = scores_of(analysis, stabilities, **options)
    advice = recommend(scores, PATTERN, analysis.result.prepared)
    assert scores[advice.fit].n_clusters == expected
    assert words in advice.reason
    assert ("BIC alone preferred" in advice.rule.text) <= ("peak" in options)


@pytest.mark.parametrize("change", [{"model": "level"}, {"min_stability": 0}])
def test_bic_can_be_left_to_choose(analysis, change):
    scores = scores_of(analysis, [1, 0.9, 0.5, 0.4, 0.3], peak=4)
    assert recommend(scores, PATTERN.model_copy(update=change), analysis.result.prepared).fit == 3


def test_the_search_ends_once_nothing_more_repeats(analysis):
    scores = scores_of(analysis, [1, 0.9, 0.8, 0.65, 0.5, 0.5, 0.4])
    assert most_worth_fitting(scores, PATTERN) == 7
    assert most_worth_fitting(scores, PATTERN.model_copy(update={"min_stability": 0})) == 9


@pytest.mark.parametrize("n_clusters", [3, 7, 12])
def test_the_true_number_of_distinct_clusters_is_recommended(n_clusters):
    tables = as_tables(realistic_experiment(n_clusters=n_clusters, seed=100))
    assert tempomix.fit(*tables[:2]).n_clusters == n_clusters


def test_stability_is_in_the_tables_unasked_and_is_that_of_the_study(study, analysis):
    asked, skipped = analysis.with_stability(), tempomix.fit(*study[:2], min_stability=0)
    pd.testing.assert_frame_equal(asked.clusters, analysis.clusters)
    pd.testing.assert_frame_equal(asked.genes, analysis.genes, check_like=True)
    for name, added in {"genes": 2, "clusters": 5, "bic": 1}.items():
        columns = list(analysis.table(name))
        assert columns[:-added] == list(skipped.with_clusters(4).table(name))
        assert columns[-added] == "stability"
    clusters, core = analysis.clusters, analysis.genes.query("stability >= 0.9")
    assert clusters["n_core"].tolist() == core.groupby("cluster").size().tolist()
    weighted = np.average(clusters["stability"], weights=clusters["n_genes"])
    assert analysis.fit.score.stability == pytest.approx(weighted, abs=0.005)
    found = GeneIndex(analysis.result, analysis.fit).search(GeneFilter(min_stability=0.9))
    assert found.rows.tolist() == core.index.tolist()
    assert "20 refits" in analysis.methods.paragraph
    assert "stability" not in skipped.methods.paragraph


def test_an_edited_fit_is_judged_afresh(analysis):
    split = analysis.split(1)
    stabilities = split.clusters["stability"]
    assert stabilities.min() < 0.6 < analysis.clusters["stability"].min()
    assert split.methods.paragraph.count("Jaccard") == 1


def test_a_result_without_replicates_says_what_its_stability_rests_on():
    simulation = realistic_experiment(2500, 3, n_replicates=1, amplitude=1, seed=1)
    analysis = tempomix.fit(*as_tables(simulation)[:2], clusters="2-4")
    assert "noise alone" in analysis.result.recommendation.reason
    assert "noise alone" in analysis.methods.paragraph
