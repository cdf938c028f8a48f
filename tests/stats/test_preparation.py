"""Size factors, dispersions and the test of change, against edgeR and simulated truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.preparation.count_screening import screen_counts
from tempomix.stats.normalization import median_of_ratios
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.stats.testing.regression import regress

EDGER = Path(__file__).parent / "references" / "edger.tsv"


@pytest.fixture(scope="module")
def compared():
    data = realistic_experiment(3000, flat_share=0.8, seed=11)
    edger = pd.read_csv(EDGER, sep="\t", comment="#")
    np.testing.assert_array_equal(edger["total"], data.counts.sum(axis=1))
    return data, screen_counts(as_experiment(data), Settings(min_count=0)), edger


def test_size_factors_agree_with_edger(compared):
    expected = np.array(EDGER.read_text().splitlines()[1].split(":")[1].split(), dtype=float)
    np.testing.assert_allclose(compared[1].size_factors, expected, rtol=0.03)


def test_dispersions_agree_with_edger(compared):
    _, ours, edger = compared
    dispersions = ours.in_upload_order(ours.dispersions)
    assert np.median(dispersions / edger["dispersion"]) == pytest.approx(1, abs=0.1)
    assert stats.spearmanr(dispersions, edger["dispersion"]).statistic > 0.93


def test_the_test_of_change_agrees_with_edger(compared):
    data, ours, edger = compared
    assert stats.spearmanr(ours.in_upload_order(ours.p_values), edger["p_value"]).statistic > 0.98
    kept = ours.in_upload_order(ours.q_values) <= 0.05
    kept_by_edger = stats.false_discovery_control(edger["p_value"]) <= 0.05
    assert kept[data.labels > 0].mean() > kept_by_edger[data.labels > 0].mean() - 0.01


@pytest.mark.parametrize("n_replicates", [1, 2, 3])
@pytest.mark.parametrize("missing", [0, 0.1, 0.3])
def test_few_of_the_genes_kept_are_flat(n_replicates, missing):
    flat = []
    for seed in range(3):
        data = realistic_experiment(flat_share=0.8, n_replicates=n_replicates, seed=seed)
        data.counts[np.random.default_rng(seed).random(data.counts.shape) < missing] = np.nan
        ours = screen_counts(as_experiment(data), Settings())
        flat.extend(data.labels[ours.in_upload_order(ours.q_values) <= 0.05] == 0)
    assert len(flat) > 1000
    assert np.mean(flat) <= 0.07


@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_large_group_moving_one_way_does_not_bend_the_size_factors(missing):
    data = realistic_experiment(n_clusters=1, flat_share=0.65)
    data.counts[np.random.default_rng(0).random(data.counts.shape) < missing] = np.nan
    np.testing.assert_allclose(median_of_ratios(data.counts.T), data.size_factors, rtol=0.03)


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize(("n_clusters", "flat_share"), [(1, 0.4), (2, 0.3), (6, 0.2)])
def test_flat_genes_stay_flat_when_most_genes_change(n_clusters, flat_share, missing):
    data = realistic_experiment(n_clusters=n_clusters, flat_share=flat_share)
    data.counts[np.random.default_rng(0).random(data.counts.shape) < missing] = np.nan
    ours = screen_counts(as_experiment(data), Settings())
    np.testing.assert_allclose(ours.size_factors, data.size_factors, rtol=0.05)
    assert np.mean(ours.in_upload_order(ours.q_values)[data.labels == 0] <= 0.05) < 0.07


def test_with_no_flat_gene_no_cluster_is_taken_for_flat():
    counts = realistic_experiment(flat_share=0).counts
    logs = np.log(counts[counts.all(axis=1)])
    plain = np.median(logs - logs.mean(axis=1, keepdims=True), axis=0)
    np.testing.assert_allclose(median_of_ratios(counts.T), np.exp(plain - plain.mean()))


def test_size_factors_survive_a_zero_in_every_gene():
    data = realistic_experiment(3000, flat_share=1)
    data.counts[np.arange(3000), np.arange(3000) % 24] = 0
    np.testing.assert_allclose(median_of_ratios(data.counts.T), data.size_factors, rtol=0.05)


def test_regression_reaches_scipys_maximum():
    data = realistic_experiment(8, seed=2)
    counts = data.counts.T + 1
    counts[3, 2] = np.nan
    predictors = np.vander(np.log1p(data.times), 3)
    fit = regress(counts, data.size_factors, predictors, np.full(8, 0.1))

    for gene, deviance in zip(counts.T, fit.deviances, strict=True):

        def loss(means, gene=gene):
            return -2 * np.nansum(stats.nbinom.logpmf(gene, 10, 10 / (10 + means)))

        best = optimize.minimize(
            lambda b: loss(data.size_factors * np.exp(predictors @ b)), [0, 0, 5]
        )
        assert deviance == pytest.approx(best.fun - loss(gene), abs=0.01)
    assert list(fit.residual_df) == [21, 21, 20, 21, 21, 21, 21, 21]


def test_benjamini_hochberg_matches_scipy():
    p_values = np.random.default_rng(0).beta(0.3, 1, 500).round(3)
    np.testing.assert_allclose(
        benjamini_hochberg(p_values), stats.false_discovery_control(p_values)
    )


def test_a_batch_seen_only_beside_zeros_does_not_blow_up_the_profile():
    data = realistic_experiment(2000, batch_effect=0.3)
    first, late = data.replicates == 0, data.times == 48
    data.counts[0] = np.where(first, 0, 3)
    data.counts[0, late] = np.where(first[late], 12, np.nan)
    ours = screen_counts(as_experiment(data), Settings(min_count=0))
    assert "donor" in ours.notes[0].text
    # Seven zeros put the batch some 20 times below the others, so its 12 stands for a few hundred.
    assert ours.in_upload_order(ours.means)[0].max() < 1000
