"""The Conditions view, in Python and in the report."""

import re
from dataclasses import replace

import numpy as np
import pytest

import tempomix
from tempomix.results.contrasts import differences_table
from tempomix.results.descriptions import describe_clusters
from tempomix.studies.conditions.figure import conditions_figure
from tempomix.studies.conditions.study import CONDITIONS
from tests.support.conditions import planted
from tests.support.figures import validated

COUNTS, SHEET, KINDS = planted()


def fitted(sheet, **settings):
    return tempomix.fit(COUNTS[sheet["sample"]], sheet, clusters=3, normalize=True, **settings)


def summary_of(analysis):
    return analysis.outcome_of(CONDITIONS).summary


@pytest.fixture(scope="module")
def analysis():
    return fitted(SHEET[SHEET["condition"] != "b"])


def test_the_headline_counts_the_genes_that_respond_differently(analysis):
    summary, n = summary_of(analysis), (analysis.genes["q_interaction"] <= 0.05).sum()
    assert summary.headline == f"{n} genes respond differently in a"
    assert {KINDS[gene.row] for gene in summary.genes} == {"responds in a"}
    assert summary.genes[0].q_value == analysis.genes["q_interaction"].min()
    for gene in summary.genes:
        column = analysis.fold_changes[f"a vs wt: {gene.time:g}"]
        assert gene.difference == pytest.approx(column[gene.row], abs=1e-3)


def test_a_constant_difference_is_not_called_a_response():
    summary = summary_of(fitted(SHEET[SHEET["condition"] != "a"], fdr=0.001))
    assert summary.headline == "No gene was found to respond differently in b"
    assert summary.genes == []


def test_after_a_shared_start_a_step_is_a_response():
    sheet = SHEET[
        (SHEET["condition"] != "a") & ((SHEET["time"] > 0) | (SHEET["condition"] == "wt"))
    ]
    analysis = fitted(sheet.assign(condition=sheet["condition"].where(sheet["time"] > 0, "start")))
    n = (analysis.genes["q_condition"] <= 0.05).sum()
    assert n > 100
    assert summary_of(analysis).headline == f"{n} genes respond differently in b"


def test_several_conditions_are_not_each_said_to_differ():
    analysis = fitted(SHEET)
    assert summary_of(analysis).headline.endswith("respond differently among wt, a, b")
    keyed = [trace.name for trace in analysis.plot.conditions().data if trace.showlegend]
    assert keyed == ["a", "b"]


def test_without_replicates_there_are_sizes_and_no_verdicts():
    analysis = fitted(SHEET[(SHEET["condition"] != "b") & (SHEET["batch"] == "D0")])
    summary = summary_of(analysis)
    assert summary.headline == "Without replicates, a cannot be tested against wt"
    assert {one.verdict for one in summary.contrasts} == {None}
    assert np.mean([KINDS[gene.row] == "responds in a" for gene in summary.genes]) > 0.8
    section = CONDITIONS.section(analysis.outcome_of(CONDITIONS))
    assert "Size ratio" in section.table
    assert "Verdict" not in section.table
    assert "95%" not in section.caption


def test_the_figure_draws_each_difference_with_its_band(analysis):
    traces = validated(conditions_figure(analysis.outcome_of(CONDITIONS)))["data"]
    table = differences_table(analysis.result, analysis.fit).groupby("cluster")
    for (_, rows), band, line in zip(table, traces[::2], traces[1::2], strict=True):
        assert line["y"] == rows["difference"].tolist()
        assert band["y"] == [*rows["upper"], *rows["lower"][::-1]]


def test_the_report_has_the_view_only_with_a_reference(analysis, tmp_path):
    alone = fitted(SHEET[SHEET["condition"] == "a"])
    analysis.save(tmp_path / "both")
    alone.save(tmp_path / "alone")
    both, one = ((tmp_path / name / "report.html").read_text() for name in ("both", "alone"))
    assert summary_of(analysis).headline in both
    assert "Strongest: g" in one
    assert "<h2>Conditions</h2>" not in one
    with pytest.raises(tempomix.InputError, match="no reference"):
        alone.plot.conditions()


def test_an_analysis_without_a_reference_claims_no_difference(analysis):
    """That is how those of format 1 open."""
    result = analysis.result
    prepared = replace(result.prepared, layout=replace(result.prepared.layout, reference=None))
    old = describe_clusters(replace(result, prepared=prepared), replace(analysis.fit))
    claims_none = re.compile("in [^;]+; conditions not tested|(?!in )[^;]+").fullmatch
    assert all(map(claims_none, old))
    assert not all(map(claims_none, analysis.clusters["description"]))
