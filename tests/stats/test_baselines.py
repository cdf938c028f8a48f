import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, rand_score

from tempomix.stats import baselines
from tempomix.stats.rand import rand_indices
from tempomix.stats.stability import cross_table
from tests.support.values import three_shapes


def test_the_example_in_the_slides():
    table = np.array([[2, 0, 0, 0], [0, 0, 0, 3], [1, 4, 0, 0], [1, 1, 7, 1]])
    assert rand_indices(table) == pytest.approx((0.789, 0.469), abs=5e-4)


@pytest.mark.parametrize("n_genes", [2, 3, 50, 200_000])
@pytest.mark.parametrize("n_labels", [1, 2, 7])
def test_rand_indices_are_those_of_scikit_learn(n_genes, n_labels):
    rng = np.random.default_rng(n_genes)
    first = rng.integers(n_labels, size=n_genes)
    second = np.where(rng.random(n_genes) < 0.5, first, rng.integers(n_labels, size=n_genes))
    expected = rand_score(first, second), adjusted_rand_score(first, second)
    assert rand_indices(cross_table(first, second, n_labels, n_labels)) == pytest.approx(expected)


@pytest.mark.parametrize("name", baselines.BASELINES)
def test_a_baseline_finds_clear_shapes_from_a_subsample_with_gaps(name, monkeypatch):
    monkeypatch.setattr(baselines, "_GENES_FOR_PAIRS", 100)
    monkeypatch.setattr(baselines, "_GENES_FOR_K_MEANS", 100)
    values, labels = three_shapes(600, noise=0.15)
    values -= values.mean(axis=1, keepdims=True)
    values[np.arange(0, 600, 7), 2] = np.nan
    found = [each for each in baselines.BASELINES[name](values, range(2, 5), 0) if each is not None]
    assert [adjusted_rand_score(labels, each) for each in found if each.max() == 3] == [1]


@pytest.mark.parametrize("threshold", [0.0, 0.4, 0.8])
def test_cast_closes_a_cluster_when_just_the_genes_like_it_are_in(threshold):
    similarities = np.corrcoef(three_shapes(120, noise=0.9)[0])
    labels = baselines._grow_clusters(similarities, threshold)
    assert labels.max() > 0
    for cluster in range(labels.max() + 1):
        affinities = similarities[:, labels == cluster].mean(axis=1)
        assert (affinities[labels == cluster] >= threshold).all()
        assert (affinities[labels > cluster] < threshold).all()
