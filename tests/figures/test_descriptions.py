import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tempomix
from tempomix.experiment.example import as_experiment
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.time_axis import TimeAxis
from tempomix.results.courses import Units, describe_course, time_label
from tempomix.results.descriptions import Teller, describe_clusters, describe_gene
from tempomix.results.named_genes import strongest_responders, typical_genes
from tempomix.results.sweep import run_analysis
from tempomix.stats.design import Design
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.public import public_counts

TIMES = np.array([0, 15, 30, 60, 120, 180.0])
MINUTES, LEAST = Units(True, "minute"), 0.25
PULSE, FLAT = np.array([0, 1.5, 3, 1.5, 0.1, 0]), np.zeros(6)
OF_PULSE = "rises about 8-fold by 30 min, back by 120 min"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (PULSE, OF_PULSE),
        (
            [2, 0, 0.5, 1, 1, 1],
            "falls about 4-fold by 15 min, back to 2-fold below the start by 60 min",
        ),
        (
            [0, 1, 0, -2, -5, -5],
            "rises about 2-fold by 15 min, then falls to 32-fold below the start by 120 min",
        ),
        ([0, 2, 2.1, 1.9, 2.1, 2], "rises about 4-fold by 15 min, stays up"),
        ([1, 1, 0.9, 0.9, 0, -1], "falls about 4-fold between 60 min and 180 min"),
        (
            [0, 3, 3, 2, 2.2, 2.7],
            "rises about 8-fold by 15 min, back to 4-fold above the start by 60 min, "
            "ends 6.5-fold above the start",
        ),
        (
            [0, 2, 0, 3, -1, 2],
            "rises about 4-fold by 15 min, then swings, highest at 60 min and lowest at 120 min",
        ),
        ([np.nan, 0, np.nan, 1, 2, np.nan], "rises about 4-fold by 120 min"),
        ([0.5, 0.6, 0.45, 0.5, 0.55, 0.5], "little change"),
    ],
)
def test_a_curve_in_words(values, expected):
    assert describe_course(np.array(values, float), TIMES, MINUTES, LEAST) == expected


SIZE, TIME = r"([\d.,]+)-fold", r"(\d+) min"


def size_at(text, change):
    """Two significant digits are within 5% of the number."""
    return float(text.replace(",", "")) == pytest.approx(2 ** abs(change), rel=0.05)


@settings(max_examples=1500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-60, 60), min_size=1, max_size=12), st.sampled_from([0.01, 0.03, 0.1]))
def test_every_clause_of_a_description_is_true_of_its_curve(steps, scale):
    changes = scale * np.array([0, *steps], float)
    text = describe_course(changes, np.arange(len(changes)), MINUTES, LEAST)
    if text == "little change":
        assert np.abs(changes).max() < LEAST
        return
    first, *later = text.split(", ")
    verb, size, begins, at = re.fullmatch(
        rf"(rises|falls) about {SIZE} (?:by|between {TIME} and) {TIME}", first
    ).groups()
    at, named = int(at), [changes[int(at)]]
    assert size_at(size, changes[at])
    assert (verb == "rises") == (changes[at] > 0)
    assert np.abs(changes[: int(begins or 0) + 1]).max() <= 0.1 * abs(changes[at]) + 1e-9
    # No sizeable earlier move the other way is left out.
    assert (changes[:at] * np.sign(changes[at])).min() > -max(LEAST, 0.15 * np.ptp(changes))
    for clause in later:
        before, last = changes[at], at
        if clause.startswith("stays"):
            assert (clause == "stays up") == (before > 0)
            assert (changes[at:] / before).min() >= 0.7 - 1e-9
        elif clause == "then swings":
            ends = re.fullmatch(f"highest at {TIME} and lowest at {TIME}", later[-1]).groups()
            assert [changes[int(end)] for end in ends] == [changes.max(), changes.min()]
            return
        elif clause == "ends near the start":
            assert abs(changes[-1]) < LEAST
        elif match := re.fullmatch(f"back by {TIME}", clause):
            at = int(match[1])
            assert at > last
            assert np.abs(changes[at:]).min() <= min(2 * LEAST, abs(before))
        else:
            how, size, side, time = re.fullmatch(
                rf"(ends|back to|then rises to|then falls to) {SIZE} (above|below) the start"
                rf"(?: by {TIME})?",
                clause,
            ).groups()
            at = int(time or len(changes) - 1)
            assert at > last
            assert size != "1"
            assert size_at(size, changes[at])
            assert (side == "above") == (changes[at] > 0)
            if how == "back to":
                assert 0 < changes[at] / before < 1
            elif how != "ends":
                assert (how == "then rises to") == (changes[at] > before)
            named.append(changes[at])
    assert np.abs(named).max() >= np.abs(changes).max() - LEAST - 1e-9


def told(reference, other, verdict, **numbers):
    """For a cluster with these curves in wt and mut, which has this verdict."""
    design = Design.of_samples(np.tile(TIMES, 2), np.repeat([0, 1], 6))
    teller = Teller(Layout(np.arange(12), ("wt", "mut"), design, "wt"), MINUTES, LEAST)
    contrasts = pd.DataFrame([{"condition": "mut", "verdict": verdict, **numbers}])
    gaps = other - reference
    columns = {"time": TIMES, "difference": gaps, "lower": gaps - 0.1, "upper": gaps + 0.1}
    differences = pd.DataFrame(columns).assign(condition="mut")
    return teller.cluster(np.r_[reference, other], contrasts, differences)


@pytest.mark.parametrize(
    ("reference", "other", "verdict", "numbers", "expected"),
    [
        (PULSE, PULSE + 1, "same", {}, OF_PULSE),
        (
            PULSE,
            0.4 * PULSE,
            "weaker",
            {"size_ratio": 0.4},
            f"{OF_PULSE}; 0.4 times as strong in mut",
        ),
        (
            PULSE,
            PULSE,
            "stronger",
            {"size_ratio": 1.04},
            f"{OF_PULSE}; 1.04 times as strong in mut",
        ),
        (PULSE, PULSE, "delayed", {"delay": 12.3}, f"{OF_PULSE}; about 12 min later in mut"),
        (
            PULSE,
            PULSE - 1,
            "advanced",
            {"delay": -5},
            f"{OF_PULSE}; about 5 min earlier in mut, already 2-fold lower at 0 min",
        ),
        (PULSE, FLAT, "weaker", {"size_ratio": -0.1}, f"{OF_PULSE}; much weaker in mut"),
        (PULSE, FLAT, "lost", {}, f"{OF_PULSE}; response lost in mut"),
        (FLAT, PULSE, "gained", {}, f"in mut, {OF_PULSE}; in wt, little change"),
        (PULSE, PULSE + 1, "different", {}, f"{OF_PULSE}; about 2-fold higher in mut throughout"),
        (
            FLAT,
            FLAT - 2,
            "weaker",
            {"size_ratio": 0.5},
            "little change; about 4-fold lower in mut throughout",
        ),
        (FLAT, PULSE, "unclear", {}, f"in mut, {OF_PULSE}; no clear difference between conditions"),
        (FLAT, PULSE, None, {}, f"in mut, {OF_PULSE}; conditions not tested"),
    ],
)
def test_a_difference_is_claimed_just_where_the_verdict_has_one(
    reference, other, verdict, numbers, expected
):
    assert told(reference, other, verdict, **numbers) == expected


def test_times_read_naturally():
    labels = [time_label(3, unit) for unit in ("minute", "day", "hour (zeitgeber)", None)]
    assert labels == ["3 min", "3 days", "3 h", "time 3"]
    spans = [Units(True, unit).span(-1.5) for unit in ("hour (zeitgeber)", "embryonic day", None)]
    assert spans == ["1.5 h", "1.5 days", "1.5 time units"]


def test_stages_go_by_their_names():
    simulation = realistic_experiment(2400, 2, times=(1, 2, 3), seed=1)
    experiment = replace(as_experiment(simulation), stages=("egg", "larva", "pupa"))
    result = run_analysis(experiment, Settings(clusters="2"))
    for text in describe_clusters(result, result.recommended):
        assert re.search("(by|and) (larva|pupa)", text)
    assert TimeAxis.of(result).layout(200)["ticktext"] == ["egg", "larva", "pupa"]


def test_the_named_genes_are_members_and_the_responders_move_further(result, fit):
    clusters = pd.Series(fit.labels, result.prepared.rows)
    spans = np.ptp(np.nan_to_num(result.prepared.profiles), axis=1)
    named = zip(typical_genes(result, fit), strongest_responders(result, fit), strict=True)
    for cluster, (typical, strongest) in enumerate(named, 1):
        assert {clusters[gene.row] for gene in typical + strongest} == {cluster}
        assert all(gene.name == f"Sym{gene.row}" for gene in typical + strongest)
        usual = np.quantile(spans[clusters.index[clusters == cluster]], 0.75)
        assert np.median([spans[gene.row] for gene in strongest]) > usual


def test_standardised_values_have_no_fold_changes(public_data):
    folder = public_data / "yeast_cho384"
    analysis = tempomix.fit(folder / "values.tsv.gz", folder / "samples.tsv", clusters=4)
    for text in [*analysis.clusters["description"], describe_gene(analysis.result, 0)]:
        assert "unit" in text
        assert "fold" not in text


def test_early_zygotic_genes_do_not_read_like_maternal_ones(public_data):
    counts, sheet = public_counts(public_data / "fly_embryo")
    result = tempomix.fit(counts, sheet, clusters=4, time_unit="hour").result
    ids = ["FBgn0004053", "FBgn0001077", "FBgn0000606", "FBgn0002962"]
    *zygotic, nanos = (describe_gene(result, counts.index.get_loc(gene)) for gene in ids)
    for text in zygotic:
        assert re.match(r"rises about (9|\d\d)[\d.]*-fold by 4 h, then falls", text)
    assert nanos.startswith("falls about")


def test_the_cluster_of_ifng_rises_in_activated_cells(public_data):
    analysis = tempomix.fit(*public_counts(public_data / "human_tcell"), clusters=4)
    cluster = analysis.genes.set_index("gene").at["IFNG", "cluster"]
    assert analysis.clusters["description"][cluster - 1].startswith("in act, rises about")
