import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import tempomix
from tempomix.errors import InputError


def agreement(first, second):
    return adjusted_rand_score(first.fit.labels, second.fit.labels)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"all_genes": True},
        {"model": "fold-change"},
        {"model": "level"},
        {"model": "gaussian", "covariance": "VVI", "noise": True},
        {"model": "gaussian", "covariance": "EEE"},
    ],
)
def test_an_edit_changes_its_own_clusters_and_no_others(study, settings):
    parent = tempomix.fit(*study[:2], clusters=4, **settings)
    before = parent.fit.posteriors.copy()
    merged, split = parent.merge(1, 4), parent.split(2)

    def has_column(edited, column):
        return np.isclose(edited.fit.posteriors.T, column, atol=1e-6).all(axis=1).any()

    assert (merged.n_clusters, split.n_clusters) == (3, 5)
    for column in (before[:, 0] + before[:, 3], before[:, 1], before[:, 2]):
        assert has_column(merged, column)
    assert all(has_column(split, before[:, cluster]) for cluster in (0, 2, 3))
    np.testing.assert_allclose(split.fit.posteriors.sum(axis=1), before.sum(axis=1), atol=1e-5)
    for edited in (merged, split):
        assert edited.fit.score.converged
        assert edited.trajectories["lower"].notna().all()
    np.testing.assert_array_equal(parent.fit.posteriors, before)


def test_merging_near_copies_gives_the_true_fit_back(analysis):
    over_split = analysis.with_clusters(5)
    (pair,) = over_split.fit.score.near_copies
    merged = over_split.merge(*pair)
    assert agreement(merged, analysis) > 0.98
    np.testing.assert_allclose(merged.fit.curves, analysis.fit.curves, atol=0.03)
    assert merged.fit.score.bic == pytest.approx(analysis.fit.score.bic, abs=3)
    assert merged.fit.score.near_copies == []


def test_splitting_two_merged_clusters_finds_them_again_and_both_edits_are_recorded(analysis):
    merged = analysis.merge(1, 3)
    joined = int(merged.genes["cluster"][analysis.genes["cluster"] == 1].mode()[0])
    assert f"clusters 1 and 3 of 4 merged, giving cluster {joined} of 3" in merged.notes[-1]
    again = merged.split(joined)
    assert agreement(again, analysis) > 0.98
    assert [(edit.merge, edit.split) for edit in again.result.edits] == [
        ([1, 3], None),
        ([], joined),
    ]
    assert all(note in again.methods.paragraph for note in again.notes[-2:])
    assert analysis.result.edits == ()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda fit: fit.merge(2, 2), "two or more"),
        (lambda fit: fit.merge(), "two or more"),
        (lambda fit: fit.merge(1, 5), "clusters 1 to 4"),
        (lambda fit: fit.split(0), "clusters 1 to 4"),
        (lambda fit: fit.merge(1, 2).compare_algorithms(), "edited from"),
    ],
)
def test_an_impossible_request_is_refused(analysis, edit, message):
    with pytest.raises(InputError, match=message):
        edit(analysis)


def test_names_follow_their_clusters_through_edits(analysis):
    named = analysis.with_names(dict(enumerate("abcd", 1)))
    before = named.genes["cluster"].map(named.names)
    for edited, n_names in ((named.merge(1, 3), 3), (named.split(2), 4)):
        after = edited.genes["cluster"].map(edited.names)
        assert len(edited.names) == n_names
        assert all(before[after == name].mode()[0] == name for name in edited.names.values())
    assert (after == "b").sum() > (before == "b").sum() / 2
    twice = named.split(2).split(2).fit.cluster_ids
    assert len(set(twice)) == 6
