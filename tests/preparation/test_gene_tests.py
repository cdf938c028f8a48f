"""The tests of time, condition and interaction, against edgeR, least squares and the truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tempomix.stats.design import Design
from tempomix.stats.testing.value_change import ValueChangeTest
from tests.support.conditions import planted, prepared_from
from tests.support.public import public_counts

EDGER = Path(__file__).parents[1] / "stats" / "references" / "edger_conditions.tsv"
TRUE_OF = {
    "time": ["same curve", "responds in a"],
    "condition": ["higher in b", "responds in a"],
    "interaction": ["responds in a"],
    "a": ["responds in a"],
    "b": ["higher in b"],
}


def calls(prepared):
    tests = prepared.tests
    q_values = [tests.q_time, tests.q_condition, tests.q_interaction, *tests.q_against_reference.T]
    return {name: q <= 0.05 for name, q in zip(TRUE_OF, q_values, strict=False)}


def codes(prepared):
    return {note.code for note in prepared.methods + prepared.notes}


def test_each_test_agrees_with_edger():
    counts, sheet, _ = planted()
    edger = pd.read_table(EDGER, comment="#")
    np.testing.assert_array_equal(edger["total"], counts.sum(axis=1))
    prepared = prepared_from(counts, sheet)
    for name, ours in calls(prepared).items():
        theirs = stats.false_discovery_control(edger[name]) <= 0.05
        assert theirs.sum() > 100
        assert ours[theirs].mean() >= 0.9, name
        assert ours.sum() <= 1.15 * theirs.sum(), name
    assert {"reference", "tests of time and condition", "interaction"} <= codes(prepared)
    assert "confounded conditions" not in codes(prepared)


@pytest.mark.parametrize("missing", [0, 0.25])
@pytest.mark.parametrize("values", ["counts", "normalized", "continuous"])
def test_each_test_finds_what_was_planted_for_it(values, missing):
    counts, sheet, kinds = planted(4000, seed=1)
    if values != "counts":
        counts = counts / counts.div(counts.mean(axis=1), axis=0).median()
    matrix = np.log2(counts + 1) if values == "continuous" else counts
    matrix = matrix.mask(np.random.default_rng(0).random(matrix.shape) < missing)
    for name, called in calls(prepared_from(matrix, sheet, values=values)).items():
        is_true = np.isin(kinds, TRUE_OF[name])
        assert called[is_true].mean() > (0.4 if missing else 0.6), name
        assert (~is_true)[called].mean() < 0.085, name


def test_a_gene_that_lacks_whole_groups_is_tested_on_those_that_it_has():
    conditions, times, _ = np.indices((2, 4, 3)).reshape(3, -1)
    values = np.random.default_rng(0).normal(size=(24, 300))
    values[(conditions == 1) & (times == 2), 0] = np.nan
    values[conditions == 1, 1] = np.nan
    change = ValueChangeTest(values, Design.of_samples(times, conditions)).run()

    seen = ~np.isnan(values[:, 0])
    additive = np.column_stack([np.eye(4)[times], conditions])
    left = [
        np.sum((values[seen, 0] - x[seen] @ np.linalg.lstsq(x[seen], values[seen, 0])[0]) ** 2)
        for x in (additive, np.eye(8)[4 * conditions + times])
    ]
    # All genes have one variance, so the prior lends its 100 degrees of freedom or nearly.
    expected = stats.f.sf((left[0] - left[1]) / 2 / change.dispersions[0], 2, 114)
    assert change.terms.interaction[0] == pytest.approx(expected, rel=0.03)
    assert np.isnan([change.terms.condition[1], change.terms.interaction[1]]).all()


def test_donors_of_one_condition_alone_are_no_difference_between_conditions():
    counts, sheet, kinds = planted(3000, seed=2)
    sheet["batch"] = sheet["condition"] + sheet["batch"]
    own = np.random.default_rng(0).normal(0, 0.5, (len(counts), 9))[
        :, sheet["batch"].factorize()[0]
    ]
    prepared = prepared_from((counts * np.exp(own)).round(), sheet)
    called = calls(prepared)["condition"]
    assert "confounded conditions" in codes(prepared)
    assert called[kinds == "responds in a"].mean() > 0.6
    assert called[kinds == "flat"].mean() < 0.025


def test_a_shared_start_counts_for_time_and_not_for_the_interaction():
    counts, sheet, kinds = planted(3000, seed=3)
    sheet = sheet[(sheet["time"] > 0) | (sheet["condition"] == "wt")]
    sheet = sheet.assign(condition=sheet["condition"].where(sheet["time"] > 0, "start"))
    prepared = prepared_from(counts[sheet["sample"]], sheet)
    called, steps = calls(prepared), kinds == "higher in b"
    assert prepared.layout.conditions == ("wt", "a", "b")
    assert min(called[name][steps].mean() for name in ("time", "condition", "b")) > 0.5
    assert called["interaction"][steps].mean() < 0.03
    assert called["interaction"][kinds == "responds in a"].mean() > 0.5
    assert "interaction after start" in codes(prepared)


def test_one_condition_has_only_the_test_of_time():
    prepared = prepared_from(*planted()[:2], conditions=["a"])
    np.testing.assert_array_equal(prepared.tests.q_time, prepared.q_values)
    assert np.isnan([prepared.tests.q_condition, prepared.tests.q_interaction]).all()
    assert "reference" not in codes(prepared)


def test_without_replicates_conditions_get_no_verdict():
    prepared = prepared_from(*planted(n_donors=1)[:2])
    assert np.isfinite(prepared.q_values).any()
    assert all(np.isnan(field).all() for field in prepared.tests)
    assert "conditions untested" in codes(prepared)


def calls_after_shuffles(counts, sheet, donor):
    labels, n_called = sheet.groupby(["time", donor])["condition"], []
    for seed in range(10):
        shuffled = sheet.assign(condition=labels.transform(np.random.default_rng(seed).permutation))
        called = calls(prepared_from(counts, shuffled, swaps="keep"))
        n_called.append(np.sum(called["condition"] | called["interaction"]))
    return n_called


def test_shuffled_labels_give_almost_nothing():
    counts, sheet, kinds = planted(3000)
    # A real difference survives any shuffle that happens to keep one time's replicates together.
    alike = counts[np.isin(kinds, ["flat", "same curve"])]
    assert np.mean(calls_after_shuffles(alike, sheet, "batch")) <= 1


def test_fission_with_shuffled_labels_gives_almost_nothing(public_data):
    counts, sheet = public_counts(public_data / "fission_stress")
    assert np.median(calls_after_shuffles(counts, sheet, "replicate")) <= 1


@pytest.mark.parametrize(
    ("name", "by_edger", "options"),
    [
        ("ecoli_osmotic", 734, {"adjust_batch": False}),
        ("zebrafish_mzsox", 5761, {"adjust_batch": False}),
        ("human_tcell", 13643, {}),
    ],
)
def test_public_data_have_as_many_interactions_as_in_edger(public_data, name, by_edger, options):
    prepared = prepared_from(*public_counts(public_data / name), **options)
    assert 0.9 * by_edger <= calls(prepared)["interaction"].sum() <= 1.15 * by_edger


def test_fission_has_few_interactions_and_atf21_first(public_data):
    counts, sheet = public_counts(public_data / "fission_stress")
    prepared = prepared_from(counts, sheet)
    assert 1 <= calls(prepared)["interaction"].sum() <= 10
    assert counts.index[np.nanargmin(prepared.tests.p_interaction)] == "SPBC2F12.09c"
