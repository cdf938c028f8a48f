"""The count models against simulated truth, k-means and held-out replicates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.sweep import run_analysis
from tempomix.stats.simulation.counts import realistic_experiment, thesis_design
from tests.support.analyses import AS_IN_THESIS, analysed, labels_of, z_scores


def ari_of_changing_genes(data, labels):
    compared = (data.labels > 0) & (labels > 0)
    return adjusted_rand_score(data.labels[compared], labels[compared])


@pytest.mark.parametrize(("size", "least_ari"), [(10, 0.94), (5, 0.89), (2, 0.77)])
def test_level_recovers_the_thesis_design(size, least_ari):
    aris, found = [], []
    for seed in range(60):
        data = thesis_design(size=size, seed=seed)
        result = analysed(data, clusters="2-6", min_stability=0, **AS_IN_THESIS)
        aris.append(
            adjusted_rand_score(data.labels[result.prepared.rows], result.fit_with(4).labels)
        )
        found.append(result.recommended.n_clusters)
    assert np.mean(aris) >= least_ari
    assert np.mean(np.equal(found, 4)) >= 0.95


def test_pattern_finds_the_clusters_and_knows_how_sure_it_is():
    ours, k_means, overconfidence = [], [], []
    for seed in range(10):
        data = realistic_experiment(amplitude=0.35, stray=0.25, seed=seed)
        result = analysed(data)
        fit, rows = result.recommended, result.prepared.rows
        assert fit.n_clusters == 6
        truth, changing = data.labels[rows], data.labels[rows] > 0
        rival = KMeans(6, n_init=5, random_state=0).fit(z_scores(result.prepared.profiles[rows]))
        ours.append(adjusted_rand_score(truth[changing], fit.labels[changing]))
        k_means.append(adjusted_rand_score(truth[changing], rival.labels_[changing]))
        correct = pd.crosstab(fit.labels[changing], truth[changing]).max(axis=1).sum()
        overconfidence.append(
            fit.posteriors[changing].max(axis=1).mean() - correct / changing.sum()
        )
    assert np.mean(ours) >= np.mean(k_means)
    assert np.abs(overconfidence).max() < 0.02


def test_fold_change_tells_sizes_apart_and_pattern_does_not():
    rng = np.random.default_rng(0)
    data = realistic_experiment(2000, flat_share=1)
    truth = np.arange(2000) % 2
    changes = np.outer(np.where(truth, 3.0, 1.0), data.times / 48)
    data = replace(data, counts=rng.negative_binomial(30, 30 / (30 + 200 * np.exp(changes))) * 1.0)
    by_size = analysed(data, model="fold-change", normalize=False)
    assert adjusted_rand_score(truth, labels_of(by_size)) > 0.95
    spans = np.sort(np.ptp(by_size.recommended.curves, axis=1))
    np.testing.assert_allclose(spans, np.array([1, 3]) / np.log(2), atol=0.1)
    assert analysed(data, normalize=False).recommended.n_clusters == 1


def test_a_declared_batch_costs_almost_nothing():
    plain, shifted = realistic_experiment(seed=4), realistic_experiment(batch_effect=0.6, seed=4)
    experiment = as_experiment(shifted)
    # The batches are not balanced over time, so that ignoring them bends every profile.
    samples = tuple(
        sample.model_copy(
            update={
                "batch": sample.replicate,
                "replicate": None,
                "included": sample.replicate != ("1" if sample.time < 4 else "2"),
            }
        )
        for sample in experiment.samples
    )

    def ari(data, **settings):
        experiment = replace(as_experiment(data), samples=samples)
        result = run_analysis(experiment, Settings(clusters=6, all_genes=True, **settings))
        return ari_of_changing_genes(data, labels_of(result))

    assert ari(shifted) > ari(plain, adjust_batch=False) - 0.02
    assert ari(shifted, adjust_batch=False) < ari(shifted) - 0.1


@pytest.mark.parametrize(("batch_effect", "noticed"), [(0, False), (0.3, True)])
def test_replicate_labels_count_as_donors_only_if_they_matter(batch_effect, noticed):
    notes = analysed(realistic_experiment(batch_effect=batch_effect), clusters=2).prepared.notes
    assert any("donor" in note.text for note in notes) == noticed


@pytest.mark.parametrize("model", ["pattern", "fold-change", "level"])
def test_every_algorithm_reaches_the_same_maximum(model):
    if model == "level":
        data, settings = thesis_design(size=10, n_genes=3000), AS_IN_THESIS
    else:
        data, settings = realistic_experiment(4000, 4, stray=0.2), {"model": model}
    reached = [
        analysed(data, clusters=4, algorithm=algorithm, **settings).recommended.score.log_likelihood
        for algorithm in ("auto", "em", "emqn5", "emqn10", "direct")
    ]
    assert np.ptp(reached) < 0.1


@pytest.mark.parametrize(
    ("name", "condition"),
    [("fission_stress", "wt"), ("zebrafish_mzsox", "WT"), ("human_tcell", "act")],
)
def test_pattern_predicts_a_held_out_replicate_as_well_as_k_means(public_data, name, condition):
    counts = pd.read_csv(public_data / name / "counts.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(public_data / name / "samples.tsv", sep="\t")
    sheet = sheet[sheet["condition"].isin([condition, "Initiation"])].assign(condition=condition)
    last = sheet["replicate"] == sheet["replicate"].max()
    held_out = counts[sheet[last].sort_values("time")["sample"]].to_numpy()
    result = tempomix.fit(counts[sheet[~last]["sample"]], sheet[~last], clusters=6).result

    logs = np.log(held_out[(held_out > 0).all(axis=1)])
    depths = np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))
    rows = result.prepared.rows
    training, test = (
        z_scores(result.prepared.profiles[rows]),
        z_scores(np.log(held_out[rows] / depths + 0.5)),
    )

    def correlation(labels):
        centres = z_scores(pd.DataFrame(training).groupby(labels).transform("mean").to_numpy())
        return (centres * test).mean()

    rival = KMeans(6, n_init=10, random_state=0).fit_predict(training)
    assert correlation(result.recommended.labels) > correlation(rival) - 0.01


def test_the_gaussian_model_does_not_recommend_two_clusters_for_one_shape():
    data = realistic_experiment()
    result = analysed(data, model="gaussian")
    assert result.fits[result.recommendation.best_bic].score.near_copies
    assert ari_of_changing_genes(data, labels_of(result)) > 0.85
