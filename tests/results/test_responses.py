"""How far and when genes and clusters move, against curves whose answers are known."""

import io

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.export.files import file_named
from tempomix.results.gene_search import GeneFilter, GeneIndex
from tempomix.stats.simulation.counts import negative_binomial
from tempomix.stats.timing import timing

TIMES = np.array([0.0, 1, 2, 4, 8])
NAN = np.nan


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([5, 6, 9, 7, 5], (4, 2, 4 / 3, True)),
        ([5, 5, 4, 2, 1], (-4, 8, 3, False)),
        ([0, -1, 1, 3, 2], (3, 4, 2.5, False)),
        ([0, NAN, NAN, 2, NAN], (2, 4, 2, False)),
        ([0, 2, 0.5, NAN, NAN], (2, 1, 0.5, True)),
        ([3, 3, 3, 3, 3], (0, NAN, NAN, False)),
        ([NAN, 1, 2, 3, 4], (NAN, NAN, NAN, False)),
        ([1, NAN, NAN, NAN, NAN], (NAN, NAN, NAN, False)),
    ],
)
def test_the_timing_of_a_curve(curve, expected):
    np.testing.assert_allclose(np.ravel(timing(np.array([curve], float), TIMES)), expected)


# In log2, for mock and then for drug. The control of the falling genes creeps up to its end.
CURVES = {
    "falls": [[0, 0.1, 0.1, 0.2, 0.4], [0, -0.5, -1.5, -2, -3]],
    "pulse": [[0, 0, 0, 0, 0], [0, 1, 3, 1, 0]],
    "rises": [[0, 0, 0, 1, 2], [0, 0, 0, 0.5, 1]],
    "flat": np.zeros((2, 5)),
}
KINDS = np.repeat(list(CURVES), [100, 100, 100, 900])


@pytest.fixture(scope="module")
def analysis():
    logs = np.array([np.repeat(np.ravel(CURVES[kind]), 3) for kind in KINDS])
    names = [f"{c}_{t:g}h_rep{r}" for c in ("mock", "drug") for t in TIMES for r in (1, 2, 3)]
    counts = pd.DataFrame(
        negative_binomial(2000 * 2**logs, 0.005, np.random.default_rng(0)), columns=names
    )
    counts.insert(0, "gene", [f"g{n}" for n in range(len(KINDS))])
    counts.insert(1, "response", KINDS)
    return tempomix.fit(counts, clusters=3, fdr=0.001, normalize=True)


def test_genes_have_their_planted_sizes_and_times(analysis):
    genes = analysis.genes.groupby("response (uploaded)")
    found = genes[["log2_fold_change", "peak_time", "half_time"]].median().drop("flat")
    np.testing.assert_allclose(found, [[-3, 8, 2], [3, 2, 1.25], [2, 8, 4]], atol=0.1)
    words = analysis.genes[["response", "peak_condition"]][:300].drop_duplicates()
    assert words.to_numpy().tolist() == [
        ["sustained", "drug"], ["transient", "drug"], ["sustained", "mock"]
    ]  # fmt: skip
    assert genes.get_group("flat")["response"].notna().mean() < 0.01


def test_clusters_are_numbered_and_timed_by_where_they_move(analysis):
    assert analysis.genes["cluster"][[0, 100, 200]].tolist() == [1, 2, 3]
    found = analysis.clusters[["log2_fold_change", "peak_time", "half_time"]]
    np.testing.assert_allclose(found, [[-3, 0, 2], [3, 2, 1.25], [2, 8, 4]], atol=0.1)


def test_fold_changes_are_those_of_the_normalised_means(analysis):
    table, samples = analysis.fold_changes, analysis.samples
    normalized = analysis.result.experiment.values / samples["size_factor"].to_numpy()
    means = pd.DataFrame(normalized.T).groupby([samples["condition"], samples["time"]]).mean()
    logs = np.log2(means + 0.5).T
    assert table.shape == (len(KINDS), 1 + 2 * 4 + 5)
    np.testing.assert_allclose(table["drug: 4 vs 0"], logs["drug", 4] - logs["drug", 0], atol=0.01)
    np.testing.assert_allclose(
        table["drug vs mock: 2"], logs["drug", 2] - logs["mock", 2], atol=0.01
    )


@pytest.mark.parametrize(
    ("wanted", "kinds"),
    [
        ({"response": "transient"}, ["pulse"]),
        ({"min_log2_fold_change": 2.5}, ["falls", "pulse"]),
        ({"min_log2_fold_change": 1, "direction": "down"}, ["falls"]),
        (
            {"max_q_time": 1e-6, "min_peak_time": 3, "max_half_time": 3.5, "direction": "down"},
            ["falls"],
        ),
        ({"max_q_interaction": 1e-5, "max_peak_time": 2}, ["pulse"]),
        ({"max_q_condition": 1e-5, "peak_condition": "mock", "min_half_time": 3}, ["rises"]),
    ],
)
def test_genes_are_filtered_by_their_response(analysis, wanted, kinds):
    rows = GeneIndex(analysis.result, analysis.fit).search(GeneFilter(**wanted)).rows
    assert len(set(rows) ^ set(np.flatnonzero(np.isin(KINDS, kinds)))) <= 3


@pytest.mark.parametrize("name", ["q_interaction", "log2_fold_change", "half_time", "response"])
def test_sorted_rows_hold_what_the_table_holds(analysis, name):
    index = GeneIndex(analysis.result, analysis.fit)
    rows = index.describe(index.search(GeneFilter(sort=name, descending=True)).rows)
    expected = analysis.genes[name].sort_values(ascending=False)
    assert [getattr(row, name) for row in rows] == [None if pd.isna(x) else x for x in expected]


def test_the_flag_marks_the_genes_that_fit_no_cluster(study):
    analysis = tempomix.fit(*study[:2], clusters=2, all_genes=True)
    result, genes = analysis.result, analysis.genes.iloc[analysis.result.prepared.rows]
    best = np.corrcoef(analysis.fit.curves, result.scaled)[2:, :2].max(axis=1)
    assert 0 < np.mean(best < 0.5) < 1
    np.testing.assert_array_equal(genes["flag"] == "fits no cluster", best < 0.5)


def test_a_workbook_points_to_fold_changes_that_are_too_many_for_it(analysis, monkeypatch):
    monkeypatch.setattr("tempomix.export.files._MOST_FOLD_CHANGES_IN_A_WORKBOOK", 1000)
    monkeypatch.setattr("tempomix.io.writing._CELLS_AT_A_TIME", 1000)
    sheet = pd.read_excel(io.BytesIO(file_named(analysis, "tables.xlsx")), "fold_changes")
    assert "fold_changes.tsv" in sheet["note"].item()
    written = pd.read_table(io.BytesIO(file_named(analysis, "fold_changes.tsv")))
    pd.testing.assert_frame_equal(written, analysis.fold_changes)


def test_no_kind_of_response_is_given_without_grounds(study):
    counts, sheet, truth = study
    untested = tempomix.fit(counts, sheet, model="level", all_genes=True, clusters=2).genes
    named = untested["response"].notna().groupby(truth["cluster"] > 0).mean()
    assert named[False] < 0.15 < 0.7 < named[True]
    ends = sheet[sheet["time"].isin([0, 4])]
    assert tempomix.fit(counts[ends["sample"]], ends, clusters=2).genes["response"].isna().all()
