"""A small version of `tempomix reproduce`."""

import pytest

from tempomix.reproduction import Setting, chu


def test_two_clusters_are_found_from_the_thesis_start():
    table = chu.two_clusters(Setting(n_datasets=2)).query("s >= 2")
    assert len(table) == 12 * 3
    assert table["correct"].min() > 0.9
    assert (table["proportion"].dropna() - 0.3).abs().max() < 0.06


def test_the_poisson_model_loses_on_overdispersed_counts():
    ari = chu.four_clusters(Setting(n_datasets=5)).set_index(["s", "fit"])["ARI"]
    assert ari[2, "poisson"] < ari[2, "em"] - 0.1
    assert ari[2, "emqn5"] == pytest.approx(ari[2, "em"], abs=0.005)


def test_bic_finds_four():
    assert chu.number_of_clusters(Setting(n_datasets=3))["finds 4"].min() == 1


def test_our_start_is_as_good_as_the_best_of_the_thirteen():
    ari = chu.starts(Setting(n_datasets=5)).groupby("start")["ARI"].mean()
    assert len(ari) == 14
    assert ari["auto"] > ari.max() - 0.005


def test_intervals_and_bands_cover_the_truth():
    covered = chu.coverage(Setting(n_datasets=30)).groupby("intervals")["covered"]
    assert 0.93 <= covered.mean()["level's parameters"] <= 0.97
    assert covered.min()["pattern's bands"] >= 0.9
    # One replicate cannot show a sample's shift, so the least of the three is left out.
    assert covered.median()["pattern's bands, samples shifted"] >= 0.93


def test_the_algorithms_agree_on_fly_genes(public_data):
    bic = chu.fly(Setting(public_data)).set_index("n_clusters")
    assert list(bic.index) == [2, 3, 4, 5, 6]
    assert (bic.max(axis=1) - bic.min(axis=1)).max() < 1
