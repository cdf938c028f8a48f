"""Data with nothing, or little, to find."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tempomix.results.tables import genes_table, trajectories_table
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.analyses import analysed, labels_of


@pytest.mark.parametrize("n_replicates", [1, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"all_genes": True},
        {"fdr": 1},
        {"clusters": "2-6"},
        {"model": "fold-change"},
        {"model": "level"},
    ],
    ids=str,
)
def test_flat_genes_get_no_grouping(n_replicates, settings):
    for seed in range(3):
        data = realistic_experiment(3000, flat_share=1, n_replicates=n_replicates, seed=seed)
        result = analysed(data, **settings)
        assert [fit.n_clusters for fit in result.fits] == [1]
        assert "no change" in result.recommendation.reason


@pytest.mark.parametrize("all_genes", [False, True])
def test_flat_genes_among_changing_ones_make_no_cluster_of_their_own(all_genes):
    for seed in range(5):
        result = analysed(realistic_experiment(flat_share=0.8, seed=seed), all_genes=all_genes)
        assert result.recommended.n_clusters == 6


@pytest.mark.parametrize("seed", range(5))
def test_one_true_cluster_is_one_cluster(seed):
    result = analysed(realistic_experiment(n_clusters=1, flat_share=0.7, seed=seed))
    assert result.recommended.n_clusters == 1
    assert "no distinct groups" in result.recommendation.reason


@pytest.mark.parametrize("n_times", [5, 8, 12])
def test_genes_that_each_go_their_own_way_form_no_groups(n_times):
    result = analysed(realistic_experiment(times=range(n_times), stray=30, amplitude=0.02))
    assert len(result.prepared.rows) > 2000
    assert result.recommended.n_clusters == 1


@pytest.mark.parametrize("flat_share", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_ten_genes_of_one_kind_are_not_divided(flat_share, seed):
    data = realistic_experiment(10, 1, flat_share=flat_share, seed=seed)
    data.counts[:] = np.rint(data.counts / data.size_factors)
    assert analysed(data, normalize=False).recommended.n_clusters == 1


@pytest.mark.parametrize("model", ["pattern", "level"])
def test_two_time_points_give_finite_results(model):
    result = analysed(realistic_experiment(n_clusters=2, times=(0, 6), stray=0), model=model)
    assert np.isfinite(trajectories_table(result, result.recommended)["fitted"]).all()
    if model == "pattern":
        assert sorted(np.sign(result.recommended.curves[:, 1])) == [-1, 1]


@pytest.mark.parametrize("flat_share", [0.5, 1])
@pytest.mark.parametrize("n_replicates", [1, 3])
def test_one_huge_count_changes_nothing_else(flat_share, n_replicates):
    data = realistic_experiment(flat_share=flat_share, n_replicates=n_replicates)
    before = analysed(data)
    data.counts[0, 4] = 1e9
    after = analysed(data)
    assert after.recommended.n_clusters == before.recommended.n_clusters
    assert adjusted_rand_score(labels_of(before), labels_of(after)) > 0.98
    clustered = genes_table(after, after.recommended).dropna(subset="cluster")
    assert clustered["posterior"].between(0, 1).all()
