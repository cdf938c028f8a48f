"""Genes that were chosen for their change get a question or the right direction."""

import numpy as np
import pytest
from scipy import stats

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.stats.design import Design
from tempomix.stats.normalization import median_of_ratios
from tempomix.stats.quality.preselection import depth_by_design
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.public import WHOLE_MATRICES, public_counts


def topics(counts, sheet, **settings):
    return [question.topic for question in tempomix.inspect(counts, sheet, **settings).questions]


def last_against_first(counts, sheet):
    counts, times = counts[sheet["sample"]], sheet["time"].to_numpy()
    normalized = counts / median_of_ratios(counts.to_numpy(float).T)
    first, last = (
        normalized.loc[:, times == time].mean(axis=1) for time in (min(times), max(times))
    )
    return np.log2((last + 1) / (first + 1))[np.maximum(first, last) >= 20]


@pytest.mark.parametrize("way", [np.positive, np.negative, np.abs])
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("zebrafish_mzsox", (500, 2500, 4000)),
        ("human_tcell", (2000, 4000, 8000)),
        ("fission_stress", (2000,)),
        ("ecoli_osmotic", (2000,)),
        ("cglabrata_phosphate", (2000,)),
        ("fly_embryo", (2500, 4000)),
    ],
)
def test_a_list_gets_a_question_or_the_right_direction(public_data, name, sizes, way):
    counts, sheet = public_counts(public_data / name)
    changes = last_against_first(counts, sheet.dropna(subset="time"))
    for size in sizes:
        chosen = changes[way(changes).nlargest(size).index]
        if "normalization" not in topics(counts.loc[chosen.index], sheet):
            found = last_against_first(counts.loc[chosen.index], sheet.dropna(subset="time"))
            assert ((found * chosen) < 0).mean() < 0.05, size


@pytest.mark.parametrize("way", [np.positive, np.negative])
@pytest.mark.parametrize(
    ("name", "samples", "size"),
    [
        ("ecoli_osmotic", "time >= 0", 2000),
        ("fission_stress", "condition == 'mut' and replicate == 'r1'", 2000),
        ("human_tcell", "condition == 'act' and replicate == 'D1'", 5000),
        ("zebrafish_mzsox", "condition == 'MZsox'", 2500),
    ],
)
def test_a_list_chosen_by_its_peaks_gets_a_question(public_data, name, samples, size, way):
    counts, sheet = public_counts(public_data / name)
    sheet = sheet.query(samples)
    counts = counts[sheet["sample"]]
    normalized = counts / median_of_ratios(counts.to_numpy(float).T)
    logs = np.log2(normalized.T.groupby(sheet["time"].to_numpy()).mean() + 1)
    peaks = way(logs - logs.iloc[0]).max()[logs.max() > 4]
    assert topics(counts.loc[peaks.nlargest(size).index], sheet) == ["normalization"]


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 1, "flat_share": 0.2, "amplitude": 0.25},
        {"n_clusters": 1, "flat_share": 0.2, "n_replicates": 1},
        {"n_clusters": 2, "flat_share": 0.15},
    ],
    ids=str,
)
def test_size_factors_are_seldom_biased_without_a_question(options):
    unnoticed = 0
    for seed in range(20):
        data = realistic_experiment(seed=seed, **options)
        errors = np.log2(median_of_ratios(data.counts.T) / data.size_factors)
        unnoticed += np.ptp(errors) > 0.5 and not topics(*as_tables(data)[:2])
    assert unnoticed <= 3


@pytest.mark.parametrize("name", WHOLE_MATRICES)
def test_a_whole_matrix_gets_no_question_even_if_filtered(public_data, name):
    counts, sheet = public_counts(public_data / name)
    assert topics(counts, sheet) == []
    assert topics(counts[counts.mean(axis=1) > 10], sheet) == []


@pytest.mark.parametrize("replicates", [1, 2, 3])
def test_clean_simulated_data_get_no_question(replicates):
    for seed in range(12):
        assert topics(*tempomix.simulate(replicates=replicates, seed=seed)[:2]) == []


def test_a_long_list_is_asked_about_until_it_is_answered():
    counts, sheet, _ = tempomix.simulate(genes=12_000, clusters=1, flat_share=0)
    assert topics(counts, sheet) == ["normalization"]
    assert topics(counts, sheet.assign(library_size=1e6)) == []
    for normalize in (True, False):
        assert topics(counts, sheet, normalize=normalize) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_response_that_outnumbers_the_flat_genes_is_corrected_for_or_asked_about(seed):
    data = realistic_experiment(n_clusters=1, flat_share=0.3, seed=seed)
    factors = tempomix.fit(*as_tables(data)[:2], clusters=1).samples["size_factor"]
    np.testing.assert_allclose(factors, data.size_factors, rtol=0.08)
    data = realistic_experiment(n_clusters=1, flat_share=0.1, seed=seed)
    assert topics(*as_tables(data)[:2]) == ["normalization"]


def test_the_test_of_depth_agrees_with_scipy():
    times = np.arange(8.0).repeat(3)
    logs = 0.15 * times + np.random.default_rng(0).normal(0, 0.3, 24)
    _, p_value = depth_by_design(np.exp(logs), Design.of_samples(times, np.zeros(24, int)))
    assert p_value == pytest.approx(stats.f_oneway(*logs.reshape(8, 3)).pvalue, rel=0.25)
