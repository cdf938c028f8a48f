"""One contaminated, failed or swapped sample gives no confident wrong answer."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import tempomix
from tempomix.cli.commands.inspect import app
from tests.support.public import public_counts

KINDS = ["counts", "normalized", "continuous"]


def simulated(**settings):
    return tempomix.simulate(**{"genes": 2500, "clusters": 4, "times": "0,2,6,12,24"} | settings)


def as_kind(counts, kind):
    per_million = counts / counts.sum() * 1e6
    return {"counts": counts, "normalized": per_million, "continuous": np.log2(per_million + 1)}[
        kind
    ]


def with_peaks(counts, columns):
    """Forty more genes, near zero in all but these samples."""
    rng = np.random.default_rng(0)
    planted = pd.DataFrame(rng.poisson(0.5, (40, counts.shape[1])), columns=counts.columns)
    planted[columns] = rng.integers(100, 2000, (40, 1)) * rng.lognormal(0, 0.3, (40, len(columns)))
    return pd.concat([counts, planted.rename("planted{}".format).astype(int)])


def swapped(counts, first, second):
    return counts.rename(columns={first: second, second: first})[counts.columns]


def verdicts(inspection):
    return {sample.name: sample.verdict for sample in inspection.samples if sample.verdict}


def test_contamination_is_set_aside_and_its_sample_named(public_data):
    counts, sheet = public_counts(public_data / "fission_stress")
    analysis = tempomix.fit(with_peaks(counts, ["GSM1368280"]), sheet, clusters=2)
    planted = analysis.genes.tail(40)
    assert planted["cluster"].count() <= 2
    assert (planted["status"] == "one replicate").sum() >= 38
    assert any("GSM1368280 accounts for" in note for note in analysis.notes)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("replicates", [2, 3])
def test_a_peak_counts_only_if_the_replicates_share_it(kind, replicates):
    counts, sheet, truth = simulated(replicates=replicates)
    peak = sheet.query("time == 6")["sample"].tolist()

    def genes(columns):
        values = as_kind(with_peaks(counts, columns), kind)
        return tempomix.fit(values, sheet, values=kind, clusters=2).genes

    lone, shared = genes(peak[:1]), genes(peak)
    assert lone["cluster"].tail(40).count() <= 2
    assert shared["cluster"].tail(40).count() == 40
    changing = shared["status"].head(len(truth))[truth["cluster"] > 0]
    assert (changing == "one replicate").mean() < 0.02


def test_contamination_among_flat_genes_is_no_change():
    counts, sheet, _ = simulated(flat_share=1)
    counts = with_peaks(counts, ["6h_rep1"])
    assert tempomix.fit(counts, sheet).n_clusters == 1
    everything = tempomix.fit(counts, sheet, all_genes=True)
    assert (everything.n_clusters, everything.genes["cluster"].tail(40).count()) == (1, 40)


@pytest.mark.parametrize(("kind", "replicates"), [*((kind, 2) for kind in KINDS), ("counts", 1)])
def test_a_failed_library_does_not_touch_the_result(kind, replicates):
    counts, sheet, _ = simulated(replicates=replicates, times="0,1,2,4,6,12,24")
    counts["6h_rep1"] = (np.arange(len(counts)) < 2).astype(int)
    values, settings = as_kind(counts, kind), {"values": kind, "clusters": 4}
    analysis = tempomix.fit(values, sheet, **settings)
    without = tempomix.fit(values, sheet, leave_out=["6h_rep1"], **settings)
    pd.testing.assert_frame_equal(analysis.genes, without.genes)
    assert analysis.genes["cluster"].count() > 100
    samples = analysis.samples
    assert list(samples.columns[-3:]) == ["size_factor", "used", "verdict"]
    assert samples.dropna(subset="verdict")[["sample", "used", "verdict"]].to_numpy().tolist() == [
        ["6h_rep1", False, "failed"]
    ]


def test_a_time_when_chosen_genes_are_silent_is_no_failure():
    counts, sheet, _ = simulated(genes=500)
    counts.iloc[20:, :3] = 0
    assert all(
        sample.included for sample in tempomix.inspect(counts, sheet, normalize=False).samples
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("replicates", [2, 3])
@pytest.mark.parametrize("pair", [("0h_rep2", "12h_rep2"), ("2h_rep1", "12h_rep2")])
def test_a_swap_is_a_question_whose_proposal_undoes_it(kind, replicates, pair):
    counts, sheet, _ = simulated(replicates=replicates)
    values, settings = as_kind(counts, kind), {"values": kind, "clusters": 4}
    mixed = swapped(values, *pair)
    with pytest.raises(tempomix.InputError, match="--swaps exchange"):
        tempomix.fit(mixed, sheet, **settings)
    inspection = tempomix.inspect(mixed, sheet, **settings)
    assert verdicts(inspection) == dict.fromkeys(pair, "swapped")
    [question] = inspection.questions
    for choice in question.choices:
        assert not tempomix.inspect(mixed, sheet, **settings, **choice.settings).questions
    mended = tempomix.fit(mixed, sheet, **settings, **question.choices[0].settings)
    clean = tempomix.fit(values, sheet, **settings)
    assert (mended.genes["status"] == clean.genes["status"]).mean() > 0.995


def test_a_swap_that_may_be_either_pair_proposes_to_leave_both_out():
    counts, sheet, _ = simulated(replicates=2, times="0,6,12")
    mixed = swapped(counts, "0h_rep1", "12h_rep1")  # a course is as smooth run backwards
    [question] = tempomix.inspect(mixed, sheet).questions
    assert question.choices[0].settings == {"swaps": "leave-out"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("replicates", [2, 3])
def test_one_mislabelled_sample_is_a_question_whose_proposal_restores_the_genes(kind, replicates):
    counts, sheet, truth = simulated(replicates=replicates + 1)
    spare = sheet["replicate"].astype(int) > replicates
    counts["0h_rep1"] = counts[f"12h_rep{replicates + 1}"]
    sheet = sheet[~spare]
    values, settings = as_kind(counts[sheet["sample"]], kind), {"values": kind, "clusters": 4}
    [question] = tempomix.inspect(values, sheet, **settings).questions
    assert "0h_rep1" in question.text
    left_out, kept = (
        tempomix.fit(values, sheet, **settings, **choice.settings) for choice in question.choices
    )
    assert not left_out.samples.set_index("sample").loc["0h_rep1", "used"]
    assert kept.samples["used"].all()
    changing = truth["cluster"] > 0
    assert left_out.genes["cluster"][changing].count() > kept.genes["cluster"][changing].count()


def test_shuffled_labels_are_not_taken_for_a_swap():
    counts, sheet, _ = tempomix.simulate(genes=2500)
    for seed in range(10):
        shuffled = counts.sample(frac=1, axis=1, random_state=seed).set_axis(counts.columns, axis=1)
        assert not tempomix.inspect(shuffled, sheet).questions


def test_verdicts_do_not_depend_on_the_order_of_rows_or_columns():
    counts, sheet, _ = simulated(genes=8000)
    counts = swapped(counts, "0h_rep1", "12h_rep2")
    counts["6h_rep1"] = counts["6h_rep1"].to_numpy()[::-1]
    shuffled = counts.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    warnings = tempomix.inspect(counts, sheet).warnings
    assert warnings
    assert tempomix.inspect(shuffled, sheet).warnings == warnings


def test_verdicts_reach_the_shell_and_the_saved_files(tmp_path):
    counts, sheet, _ = simulated()
    counts["2h_rep3"] = np.random.default_rng(0).binomial(counts["2h_rep3"], 0.05)
    counts.to_csv(path := tmp_path / "counts.csv")
    read = json.loads(CliRunner().invoke(app, [str(path), "--json"]).stdout)
    assert [s["name"] for s in read["samples"] if s["verdict"] is not None] == ["2h_rep3"]
    tempomix.fit(path, sheet, clusters=2).save(tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/samples.tsv", sep="\t")
    assert table["verdict"].count() == 1
    assert table["used"].all()
    assert read["warnings"][0] in (tmp_path / "out/report.html").read_text()


def test_the_checks_load_neither_numba_nor_scipy(tmp_path):
    counts, _ = simulated().save(tmp_path)
    script = (
        "import sys, tempomix; tempomix.inspect(sys.argv[1]);"
        "sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script, counts], check=True)
