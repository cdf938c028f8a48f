"""Clusters against the reference: planted sizes and delays, pure noise, and the public data."""

import io

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.export.files import file_named, listed_files
from tempomix.results.contrasts import contrasts_table, differences_table
from tempomix.results.responses import cluster_profiles
from tempomix.stats.alignment import Curve, align
from tests.support import conditions
from tests.support.contrasts import DESIGNS, NO_CLAIM, TIMES, claims, judged, planted, shuffled
from tests.support.public import public_counts

EFFECTS = ["same", "weaker", "delayed", "lost"]


@pytest.fixture(scope="module")
def analysis():
    matrix, sheet, _ = planted(EFFECTS, seed=0)
    return tempomix.fit(matrix, sheet, clusters=4, normalize=True)


@pytest.mark.parametrize(("size", "delay"), [(1, 0), (0.4, 1.3), (2, -0.7)])
def test_a_scaled_and_delayed_curve_is_recognised(size, delay):
    times = np.linspace(0, 10, 21)[:, None]
    reference, other = np.tanh(times - 5), 3 + size * np.tanh(times - 5 - delay)
    found = align(Curve(times[:, 0], reference), Curve(times[:, 0], other), has_delay=True)
    np.testing.assert_allclose([found.size[0], found.delay[0]], [size, delay], atol=0.02)


def test_planted_effects_are_found_in_every_design():
    runs = [judged(500 + n, **design) for n, design in enumerate([*DESIGNS.values()] * 3)]
    found = pd.concat(runs).query("truth != 'flat'")
    is_unclear = found["verdict"] == "unclear"
    assert found["right"][~is_unclear].mean() >= 0.9 and is_unclear.mean() < 0.2
    assert 0.9 <= found[["holds_size_ratio", "holds_delay"]].stack().mean() < 1
    for verdict, shown in {
        "weaker": "size_ratio_upper < 1",
        "stronger": "size_ratio_lower > 1",
        "delayed": "delay_lower > 0",
        "advanced": "delay_upper < 0",
        "lost": "size_ratio_upper <= 0.25",
    }.items():
        claimed = found[found["verdict"] == verdict]
        assert len(claimed) and claimed.eval(f"{shown} and q_value <= 0.05").all()


def test_the_noise_that_a_cluster_gathers_is_no_difference():
    """Every gene has one curve in both conditions, so six clusters can only sort their noise."""
    rng, names = np.random.default_rng(0), ["wt", "mut"]
    columns = [f"{c}_{t}h_rep{r}" for c in names for t in range(4) for r in (1, 2, 3)]
    values = np.tile(np.repeat([0, 1, 3, 2], 3), 2) + rng.normal(0, 0.6, (3000, 24))
    matrix = pd.DataFrame(values, [f"g{n}" for n in range(3000)], columns)
    found = tempomix.fit(matrix, clusters=6, covariance="EII")
    of_members = cluster_profiles(found.result, found.fit).reshape(6, 2, 4)
    gathered = np.diff(of_members, axis=1).std()
    assert differences_table(found.result, found.fit)["difference"].std() < gathered / 3
    assert found.contrasts["verdict"].isin(NO_CLAIM).all()


def test_noisy_samples_show_no_sameness():
    matrix, sheet, _ = planted(["same"] * 4, seed=1, n_replicates=2, noisier=8, as_logs=True)
    verdicts = tempomix.fit(matrix, sheet, clusters=4, covariance="EII").contrasts["verdict"]
    assert set(verdicts) == {"unclear"}


def test_differences_hold_the_planted_ones(analysis):
    lost = analysis.contrasts.query("verdict == 'lost'")["cluster"].item()
    table = differences_table(analysis.result, analysis.fit).query(f"cluster == {lost}")
    truth = np.exp(0.7 + 0.25**2 / 2) * (TIMES / 3) ** 3 * np.exp(3 - TIMES)
    assert list(table["time"]) == list(TIMES)
    assert ((table["lower"] < truth) & (truth < table["upper"])).sum() >= len(TIMES) - 1
    assert (table["upper"] - table["lower"]).max() < 0.7


def test_each_of_several_conditions_has_its_own_verdict():
    counts, sheet, kinds = conditions.planted()
    found = tempomix.fit(counts, sheet, clusters=6, normalize=True)
    kind_of = pd.Series(kinds).groupby(found.genes["cluster"]).agg(lambda own: own.mode()[0])
    table = found.contrasts.assign(kind=lambda rows: rows["cluster"].map(kind_of))
    said = table[~table["verdict"].isin(NO_CLAIM)]
    assert set(zip(said["kind"], said["condition"], said["verdict"], strict=True)) == {
        ("responds in a", "a", "gained"),
        ("higher in b", "b", "different"),
    }


def test_without_replicates_there_are_sizes_alone():
    matrix, sheet, _ = planted(["weaker"] * 4, seed=2, n_replicates=1)
    table = tempomix.fit(matrix, sheet, clusters=4, normalize=True).contrasts
    assert table[["verdict", "q_value", "size_ratio_lower", "delay_upper"]].isna().all(axis=None)
    np.testing.assert_allclose(table["size_ratio"], 0.5, atol=0.15)


def test_two_time_points_give_a_size_and_no_delay():
    matrix, sheet, _ = planted(["weaker"] * 4, seed=3)
    sheet = sheet[sheet["time"].isin([0, 4])]
    table = tempomix.fit(matrix[sheet["sample"]], sheet, clusters=2, normalize=True).contrasts
    assert set(table["verdict"]) == {"weaker"} and table["delay"].isna().all()


def test_downloads_and_methods_have_contrasts_only_with_a_reference(analysis):
    written = pd.read_table(io.BytesIO(file_named(analysis, "contrasts.tsv")))
    assert sorted(written["verdict"]) == sorted(EFFECTS)
    assert "size ratio" in file_named(analysis, "methods.txt").decode()

    matrix, sheet, _ = planted(EFFECTS, seed=0)
    sheet = sheet.query("condition == 'wt'")
    alone = tempomix.fit(matrix[sheet["sample"]], sheet, clusters=4, normalize=True)
    assert "contrasts.tsv" not in listed_files(alone)
    assert "size ratio" not in file_named(alone, "methods.txt").decode()
    assert alone.contrasts.empty and list(alone.contrasts) == list(written)


@pytest.mark.parametrize("name", ["fission_stress", "ecoli_osmotic", "zebrafish_mzsox"])
def test_the_public_data_differ_as_published(public_data, name):
    result = tempomix.fit(*public_counts(public_data / name), clusters="4-6").result
    for fit in result.fits:
        verdicts = contrasts_table(result, fit)["verdict"]
        if name == "fission_stress":
            assert verdicts.isin(NO_CLAIM).all()
        elif name == "ecoli_osmotic":
            assert verdicts.isin(["weaker", "lost"]).any()
        else:
            in_wild_type = cluster_profiles(result, fit)[:, :8]
            zygotic = in_wild_type[:, -1] - in_wild_type[:, 0] > 1
            assert zygotic.any() and verdicts[zygotic].isin(["weaker", "delayed"]).all()


def test_shuffled_conditions_seldom_differ(public_data):
    counts, sheet = public_counts(public_data / "ecoli_osmotic")
    assert sum(claims(counts, shuffled(sheet, seed), 6)[6] for seed in range(20)) <= 2
