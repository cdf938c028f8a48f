import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.errors import InputError
from tempomix.experiment.example import as_tables
from tempomix.figures.flow import flow_figure
from tempomix.stats.simulation.counts import realistic_experiment, thesis_design
from tempomix.stats.stability import recovery
from tempomix.studies.stability.figure import stability_figure
from tests.support.figures import validated


def test_scores_of_a_partition_worked_by_hand():
    labels = np.array([1, 1, 1, 2, 2, 3, 3, 3])
    renamed, reunited = np.array([3, 3, 3, 1, 1, 2, 2, 2]), np.array([1, 1, 1, 1, 1, 2, 2, 3])
    jaccard, gene_shares, together, _ = recovery(labels, [renamed, reunited], 3)
    np.testing.assert_allclose(jaccard, [[1, 1, 1], [3 / 5, 2 / 5, 2 / 3]])
    np.testing.assert_allclose(gene_shares, [1, 1, 1, 0.5, 0.5, 1, 1, 0.5])
    np.testing.assert_allclose(together[0], [1, 0.5, 0])
    assert recovery(labels, [reunited], 3).overall == pytest.approx((9 / 5 + 4 / 5 + 2) / 8)
    assert recovery(labels, [reunited], 3, shaping=np.array([0, 1, 5, 6])).overall == 1


@pytest.mark.parametrize(("n_genes", "n_replicates"), [(1200, 3), (16_000, 3), (16_000, 1)])
def test_true_clusters_are_stable_and_the_halves_of_one_are_not(n_genes, n_replicates):
    simulation = realistic_experiment(n_genes, 4, n_replicates=n_replicates, seed=1)
    fits = tempomix.fit(*as_tables(simulation)[:2], clusters="4-6", normalize=True)
    true, over_split = (fits.with_clusters(n).with_stability(6) for n in (4, 6))
    assert true.clusters["stability"].min() > 0.8
    assert set(true.clusters["verdict"]) == {"stable"}
    assert true.genes["stability"].mean() > 0.93

    genes = over_split.genes.assign(truth=simulation.labels)
    sources = genes.groupby("cluster")["truth"].agg(lambda truth: truth.mode()[0])
    is_part = (sources.duplicated(keep=False) | (sources == 0)).to_numpy()
    parts = over_split.clusters[is_part]
    assert parts["stability"].mean() < 0.62
    assert over_split.genes["stability"].mean() < true.genes["stability"].mean() - 0.08


@pytest.mark.parametrize("kind", ["fold-change", "level", "gaussian", "tpm", "log ratios"])
def test_every_model_and_kind_of_value_tells_true_from_over_split(kind):
    simulation = realistic_experiment(1200, 3, flat_share=0.1, amplitude=1, seed=2)
    counts, sheet, _ = as_tables(
        thesis_design("four-clusters", 20) if kind == "level" else simulation
    )
    if kind == "fold-change":  # Its clusters are true ones only if their genes are alike in size.
        counts = counts[abs(simulation.profiles.std(axis=1) - 1) < 0.15]
        sheet["size_factor"] = simulation.size_factors
    gaussian = {"model": "gaussian", "covariance": "VII", "normalize": kind == "gaussian"}
    settings = {
        "fold-change": {"model": kind, "normalize": True},
        "level": {"model": kind, "all_genes": True, "normalize": False},
    }.get(kind, gaussian)
    if kind in ("tpm", "log ratios"):
        counts = counts / simulation.size_factors / 7.3
        counts = np.log2(counts + 0.1) - 3 if kind == "log ratios" else counts
    n_true = 4 if kind == "level" else 3
    fits = tempomix.fit(counts, sheet, clusters=f"{n_true}-9", **settings)
    true, over_split = (fits.with_clusters(n).with_stability(4).clusters for n in (n_true, 9))
    assert true["stability"].mean() > 0.8
    assert over_split["stability"].mean() < true["stability"].mean() - 0.2


def test_a_gene_that_is_sure_of_its_cluster_comes_back_more_often(analysis):
    assessed = analysis.with_stability(8)
    genes = assessed.genes
    assert genes["stability"].isna().equals(genes["cluster"].isna())
    assert genes.query("posterior > 0.999")["stability"].mean() > 0.97
    assert genes.query("posterior < 0.8")["stability"].mean() < 0.75
    bars = validated(stability_figure(assessed.stability))["data"][0]
    np.testing.assert_allclose(bars["y"], assessed.clusters["stability"])


def test_stability_does_not_depend_on_the_order_of_rows_or_on_threads(study, analysis, monkeypatch):
    expected = analysis.with_clusters(5).with_stability(3).genes
    monkeypatch.setenv("TEMPOMIX_THREADS", "1")
    shuffled = tempomix.fit(study[0][::-1].iloc[:, ::-1], study[1], clusters=5).with_stability(3)
    np.testing.assert_array_equal(shuffled.genes["stability"][::-1], expected["stability"])


def test_a_silly_number_of_resamples_is_refused(analysis):
    with pytest.raises(InputError, match="from 1 to 200"):
        analysis.with_stability(0)


def test_the_flow_counts_the_genes_that_neighbouring_fits_share(analysis):
    fewer, more = (analysis.with_clusters(n).genes["cluster"] for n in (4, 5))
    flow = analysis.flow.query("from_n_clusters == 4").set_index(["from_cluster", "to_cluster"])
    assert flow["n_genes"].to_dict() == fewer.groupby([fewer, more]).size().to_dict()

    columns = [
        t for t in validated(flow_figure(analysis.result, analysis.fit))["data"] if "base" in t
    ]
    assert [column["x"][0] for column in columns] == [3, 4, 5]
    heights = np.array(columns[1]["y"])
    np.testing.assert_allclose(heights / heights.sum(), fewer.value_counts(True).sort_index())
    order = np.argsort(columns[1]["base"])
    assert (np.diff(np.sort(columns[1]["base"])) > heights[order][:-1]).all()


def test_refits_keep_the_size_factors_of_the_control_genes():
    simulation = realistic_experiment(900, 3, flat_share=0.1, amplitude=0.8, seed=3)
    counts, sheet, truth = as_tables(simulation)
    values = (counts * np.random.default_rng(0).lognormal(0, 1, len(sheet)) / 7.3).round(3)
    values.iloc[::9, 4] = np.nan
    options = {"values": "normalized", "clusters": 3, "covariance": "VII"}
    controls = truth["gene"][truth["cluster"] == 0].tolist()
    controlled = tempomix.fit(values, sheet, control_genes=controls, **options)
    factors = controlled.samples["size_factor"].to_numpy()
    given = tempomix.fit(values, sheet.assign(size_factor=factors), normalize=True, **options)
    first, second = (a.with_stability(4).with_multiple_imputation(4) for a in (controlled, given))
    pd.testing.assert_frame_equal(first.clusters, second.clusters)
    pd.testing.assert_frame_equal(*(a.table("multiple_imputation") for a in (first, second)))
    assert first.clusters["stability"].min() > 0.9
