"""Experiments with one sample at each time point."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.errors import InputError
from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment

KINDS = ["counts", "normalized", "continuous"]
CTT1 = "SPCC757.07c"


def fit(data, kind="counts", batches=None, **settings):
    """A simulation as counts, or with its depths taken out, as they are from TPM and log ratios."""
    matrix, sheet, _ = as_tables(data)
    if kind != "counts":
        matrix = matrix.astype(float) / data.size_factors / 10
    if kind == "continuous":
        matrix = np.log2(matrix + 1)
    if batches is not None:
        sheet["batch"] = batches
    return tempomix.fit(matrix, sheet, values=kind, **settings)


def simulated(n_genes=3000, n_clusters=3, n_times=8, **options):
    options = {"n_replicates": 1, "flat_share": 0.7} | options
    return realistic_experiment(n_genes, n_clusters, times=range(n_times), **options)


def kept(analysis):
    return (analysis.genes["status"] == "clustered").to_numpy()


def says(analysis, words):
    return any(words in note for note in analysis.notes)


def public(folder, conditions):
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
    return counts, sheet[sheet["condition"].isin(conditions)].assign(condition="one")


@pytest.mark.parametrize(
    ("name", "conditions"),
    [
        ("fission_stress", ["wt"]),
        ("fission_stress", ["mut"]),
        ("ecoli_osmotic", ["wt"]),
        ("human_tcell", ["Initiation", "act"]),
        ("zebrafish_mzsox", ["WT"]),
    ],
)
def test_one_replicate_finds_the_fourfold_changes_of_others(public_data, name, conditions):
    counts, sheet = public(public_data / name, conditions)
    for _, own in sheet.groupby("replicate"):
        alone, others = (
            tempomix.fit(counts[part["sample"]], part, clusters=1)
            for part in (own, sheet.drop(own.index))
        )
        fourfold = kept(others) & (np.ptp(others.result.prepared.profiles, axis=1) >= 2)
        assert kept(alone)[fourfold].mean() >= 0.8
        assert says(alone, "approximate")


@pytest.mark.parametrize("time", [0, 60, 120, 180])
def test_few_genes_pass_when_replicates_pose_as_time_points(public_data, time):
    counts, sheet = public(public_data / "fission_stress", ["wt", "mut"])
    sheet = sheet.loc[sheet["time"] == time, ["sample"]].assign(time=range(6))
    assert kept(tempomix.fit(counts[sheet["sample"]], sheet, clusters=1)).mean() < 0.09


def test_near_misses_are_counted_in_a_note_and_obey_the_filter(public_data):
    counts, sheet = public(public_data / "fission_stress", ["wt"])
    sheet = sheet[sheet["replicate"] == "r2"]
    analysis = tempomix.fit(counts[sheet["sample"]], sheet, clusters=1, min_fold_change=6)
    near = analysis.genes["q_value"][kept(analysis) & (analysis.genes["q_value"] > 0.05)]
    assert says(analysis, f"({len(near)}, with q-values up to {near.max():.2f})")
    assert np.ptp(analysis.result.prepared.profiles[kept(analysis)], axis=1).min() > np.log2(5.99)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_times", [4, 5, 6, 8, 12, 24, 48])
def test_flat_genes_give_no_clusters(n_times, kind):
    analysis = fit(simulated(n_times=n_times, flat_share=1, seed=n_times), kind)
    assert analysis.result.recommendation.no_change


@pytest.mark.parametrize("kind", KINDS)
def test_a_peak_at_one_time_point_counts(kind):
    data = simulated(flat_share=1)
    data.counts[:100, 3] *= 8
    found = kept(fit(data, kind, clusters=1))
    assert found[:100].mean() > 0.8
    assert found[100:].sum() < 15


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("batches", [np.arange(16) % 2, np.arange(16) % 8 // 4], ids=str)
def test_conditions_gaps_and_batches_together(kind, batches):
    rng, data = np.random.default_rng(0), simulated(n_conditions=2, stray=0.15)
    counts = np.rint(data.counts * rng.lognormal(0, 0.5, (3000, 2))[:, batches])
    counts[rng.random(counts.shape) < 0.05] = np.nan
    shape = {} if kind == "counts" else {"covariance": "EEE"}
    analysis = fit(replace(data, counts=counts), kind, batches, clusters=3, **shape)
    found, changing = kept(analysis), data.labels > 0
    assert found[changing].mean() > 0.75
    assert changing[found].mean() > 0.9
    both = found & changing
    assert adjusted_rand_score(data.labels[both], analysis.genes["cluster"][both]) > 0.8


@pytest.mark.parametrize("kind", ["counts", "normalized"])
@pytest.mark.parametrize("times", [[0, 30], [0, 30, 120]], ids=str)
def test_too_few_times_cluster_the_genes_that_move_most(public_data, times, kind):
    counts, sheet = public(public_data / "fission_stress", ["wt"])
    sheet = sheet[(sheet["replicate"] == "r1") & sheet["time"].isin(times)]
    counts = counts[sheet["sample"]]
    matrix = counts if kind == "counts" else counts / counts.sum() * 1e6
    analysis = tempomix.fit(matrix, sheet, values=kind, clusters="1-3")
    genes = analysis.genes.set_index("gene")
    assert genes.loc[CTT1, "status"] == "clustered"
    assert analysis.n_clusters > 1
    assert kept(analysis).sum() == 2000
    assert genes["q_value"].isna().all()
    assert says(analysis, "untested")


@pytest.mark.parametrize("name", ["yeast_cho384", "fibroblast_iyer517"])
def test_genes_that_were_chosen_for_their_change_are_all_clustered(public_data, name):
    files = public_data / name / "values.tsv.gz", public_data / name / "samples.tsv"
    assert kept(tempomix.fit(*files, clusters=1)).all()


def test_responses_that_leave_no_direction_for_the_noise_are_not_called_no_change():
    data = simulated(n_times=6, flat_share=1)
    data.counts[np.arange(3000), np.arange(3000) % 6] *= 20
    analysis = fit(data, clusters=6, normalize=True)
    assert says(analysis, "untested")
    found = kept(analysis)
    assert adjusted_rand_score(np.flatnonzero(found) % 6, analysis.genes["cluster"][found]) > 0.95


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_replicates", [1, 3])
def test_a_list_and_a_number_of_clusters_are_fitted(n_replicates, kind):
    data = simulated(n_replicates=n_replicates)
    flat = list(as_tables(data).counts.index[data.labels == 0][:60])
    analysis = fit(data, kind, genes=flat, clusters=3)
    assert analysis.n_clusters == 3
    assert kept(analysis).sum() == 60
    assert says(analysis, "fitted as asked")


def test_a_filter_that_leaves_a_few_flat_genes_is_not_no_change():
    data = simulated(n_replicates=3)
    data.counts[np.flatnonzero(data.labels == 0)[:5]] *= 1e6
    with pytest.raises(InputError, match="least count"):
        fit(data, min_count=1e6)


def test_the_order_of_rows_changes_nothing():
    matrix, sheet, _ = as_tables(simulated())
    first, second = (
        tempomix.fit(rows, sheet, clusters=3).genes.set_index("gene").sort_index()
        for rows in (matrix, matrix[::-1])
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
