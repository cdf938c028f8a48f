from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import hypergeom
from sklearn.metrics import jaccard_score

from tempomix.errors import InputError
from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.heatmap import gene_order
from tempomix.python_api.analysis import Analysis
from tempomix.results.subclusters import subclusters_of
from tempomix.results.sweep import run_analysis
from tempomix.stats.mixture.subdivision import adjoining, subdivisions
from tempomix.stats.simulation.counts import negative_binomial, realistic_experiment

N_SMALL = 30


def analysed(simulation, **settings):
    result = run_analysis(as_experiment(simulation), Settings(**settings))
    return Analysis(result, result.recommended)


def with_shapes(simulation, shapes, seed):
    """The first genes get these log profiles."""
    rng = np.random.default_rng(seed)
    points = np.unique(simulation.times, return_inverse=True)[1]
    means = rng.lognormal(5.5, 0.7, (len(shapes), 1)) * np.exp(shapes[:, points])
    simulation.counts[: len(shapes)] = negative_binomial(means * simulation.size_factors, 0.03, rng)
    return simulation


def pulses(peaks):
    return 2 * np.exp(-(((np.arange(8) - peaks[:, None]) / 1.3) ** 2))


def with_small_programme(simulation, seed):
    rng = np.random.default_rng(seed)
    zigzag = np.roll([1, -1, 0, 1, -1, 0, 1, -1], seed) + rng.normal(0, 0.15, (N_SMALL, 8))
    return with_shapes(simulation, 0.8 * zigzag, seed)


@pytest.fixture(scope="module")
def continuum():
    """3,000 pulses whose peaks are spread evenly over time, and a small programme."""
    peaks = np.random.default_rng(0).uniform(0, 7, 3000)
    flat = realistic_experiment(8000, 2, flat_share=0.999)
    return analysed(
        with_small_programme(with_shapes(flat, pulses(peaks), 0), 0), clusters="3"
    ), peaks


def best_overlap_with_the_small_programme(analysis):
    names = analysis.genes["subcluster"].fillna("")
    return jaccard_score(np.arange(len(names)) < N_SMALL, names == names[:N_SMALL].mode()[0])


@pytest.mark.parametrize("seed", range(3))
def test_a_distinct_hundredth_of_the_genes_is_found(seed):
    analysis = analysed(with_small_programme(realistic_experiment(seed=seed), seed))
    assert best_overlap_with_the_small_programme(analysis) > 0.75


def test_a_small_programme_is_not_lost_in_a_continuum(continuum):
    analysis, _ = continuum
    assert best_overlap_with_the_small_programme(analysis) > 0.75
    name = analysis.genes["subcluster"][:N_SMALL].mode()[0]
    kinds = analysis.subclusters.set_index("subcluster")["kind"]
    assert kinds[name] == "distinct"
    assert set(kinds.drop(name)) == {"slice"}


def test_subclusters_are_nested_and_hold_every_clustered_gene(continuum):
    genes, table = continuum[0].genes, continuum[0].subclusters
    assert genes["subcluster"].isna().equals(genes["cluster"].isna())
    genes = genes.dropna(subset="cluster")
    assert (genes["subcluster"].str[:-1] == genes["cluster"].astype(str)).all()
    assert genes["subcluster"].value_counts()[table["subcluster"]].tolist() == list(
        table["n_genes"]
    )


def test_a_continuum_is_ordered_by_timing(continuum):
    analysis, peaks = continuum
    rows = analysis.result.prepared.rows[gene_order(analysis.result, analysis.fit)]
    middle = analysis.genes["cluster"].fillna(0).to_numpy()[rows] == 2
    rows = rows[middle & (rows >= N_SMALL) & (rows < len(peaks))]
    assert np.corrcoef(peaks[rows], np.arange(len(rows)))[0, 1] > 0.85


def test_predicted_stability_is_near_that_of_a_real_repeat(continuum):
    analysis, peaks = continuum
    flat = realistic_experiment(8000, 2, flat_share=0.999, seed=1)
    again = analysed(with_small_programme(with_shapes(flat, pulses(peaks), 1), 0), clusters="3")
    ours, theirs = (a.genes["subcluster"].fillna("")[: len(peaks)] for a in (analysis, again))
    table = analysis.subclusters
    real = [
        max(jaccard_score(ours == a, theirs == b) for b in set(theirs)) for a in table["subcluster"]
    ]
    assert np.average(table["stability"] - real, weights=table["n_genes"]) == pytest.approx(
        0, abs=0.15
    )


def test_clusters_whose_genes_differ_by_noise_alone_stay_whole():
    analysis = analysed(realistic_experiment(stray=0), clusters="6")
    assert list(analysis.subclusters["kind"]) == ["whole"] * 6
    np.testing.assert_allclose(analysis.subclusters["stability"], analysis.clusters["stability"])


def test_those_found_on_demand_are_those_that_a_recommended_fit_brings(continuum):
    result, fit = continuum[0].result, continuum[0].fit
    later = subclusters_of(result, replace(fit, subclusters=None))
    np.testing.assert_array_equal(later.labels, fit.subclusters.labels)
    np.testing.assert_array_equal(later.stability, fit.subclusters.stability)


@pytest.mark.parametrize("core", [False, True])
def test_gene_sets_are_tested_in_subclusters_and_cores(continuum, core):
    genes = continuum[0].genes
    sets = {"small": genes["gene"][: 3 * N_SMALL], "all": genes["gene"]}
    tested = continuum[0].with_gene_sets(sets, subclusters=True, core=core, background="all")
    for row in tested.enrichment.table.itertuples():
        inside = (genes["subcluster"] == row.subcluster) & (genes["stability"] >= 0.9 * core)
        shared = inside[: 3 * N_SMALL].sum()
        expected = hypergeom.sf(shared - 1, len(genes), 3 * N_SMALL, inside.sum())
        assert (row.n_genes, row.p_value) == (shared, pytest.approx(expected, rel=1e-6, abs=0))
    assert list(tested.plot.enrichment().layout.xaxis.ticktext) == list(
        tested.subclusters["subcluster"]
    )


def test_without_stability_they_are_refused_with_the_reason():
    analysis = analysed(realistic_experiment(600, 3), clusters="3", min_stability=0)
    with pytest.raises(InputError, match="stability was skipped"):
        analysis.plot.subclusters()
    with pytest.raises(InputError, match="no core genes"):
        analysis.plot.panels(min_stability=0.9)


@pytest.mark.parametrize("n_features", [1, 2, 3, 8, 48])
@pytest.mark.parametrize("n_genes", [1, 45, 300, 2000])
def test_no_gap_is_seen_in_one_cloud(n_features, n_genes):
    rng = np.random.default_rng(n_features)
    features = rng.normal(size=(n_features, n_genes))
    ways = subdivisions(features, np.ones(n_genes, bool), rng)
    assert not ways[0].any()
    assert n_genes < 300 or adjoining(features, ways[1]).all()


def test_a_gap_is_seen_between_two_clouds():
    labels = np.arange(200) % 2
    features = np.random.default_rng(0).normal(size=(4, 200)) + 4 * labels
    assert not adjoining(features, labels).any()
