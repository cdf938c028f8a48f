import numpy as np
import pytest

import tempomix
from tempomix.experiment.example import as_tables
from tempomix.reproduction import Setting, all_studies
from tempomix.stats.simulation.classes import gaussian_design, resampled_design, stand_in_classes


def test_resampling_keeps_each_class_s_values_and_breaks_their_correlation():
    source, data = stand_in_classes(), resampled_design(9400)
    assert np.bincount(data.labels)[1:].tolist() == [2400, 3400, 2200, 1400]
    own, drawn = source.members[0], data.counts[data.labels == 1]
    assert all(set(new) == set(old) for new, old in zip(drawn.T, own.T, strict=True))
    assert np.diag(np.corrcoef(own.T), 1).mean() > 0.6
    assert np.abs(np.triu(np.corrcoef(drawn.T), 1)).max() < 0.1


def test_the_gaussian_design_has_each_class_s_moments():
    data = gaussian_design(100_000)
    for label, own in enumerate(stand_in_classes().members, 1):
        drawn, widths = data.counts[data.labels == label], own.std(axis=0, ddof=1)
        assert np.abs((drawn.mean(axis=0) - own.mean(axis=0)) / widths).max() < 0.04
        assert np.abs((np.cov(drawn.T) - np.cov(own.T)) / np.outer(widths, widths)).max() < 0.05


def test_a_simulated_design_is_read_and_recovered():
    data = tempomix.simulate(design="resampled", missing=0.05, seed=1)
    analysis = tempomix.fit(data.counts, data.samples, transform="none", clusters="3-5", runs=1)
    assert (analysis.n_clusters, analysis.fit.score.covariance) == (4, "VVI")
    assert tempomix.compare(analysis, data.truth).ari == 1


@pytest.mark.parametrize("structure", ["EII", "VII", "VVI", "EEE", "VVV"])
def test_bic_picks_the_generating_structure(structure):
    data = as_tables(gaussian_design(1400, structure=structure))
    settings = {"transform": "none", "clusters": "3-5", "runs": 1}
    score = tempomix.fit(data.counts, data.samples, **settings).fit.score
    assert (score.covariance, score.n_clusters) == (structure, 4)


def test_the_yeast_study_gives_the_published_baselines(public_data):
    table = all_studies()["yeast"](Setting(public_data)).set_index("method")["ARI at 5"]
    assert table["k-means"] == pytest.approx(0.499, abs=0.01)
    assert table["average link"] == pytest.approx(0.457, abs=0.002)
    assert table["CAST"] > 0.4


def test_the_synthetic_study_finds_both_designs():
    table = all_studies()["synthetic"](Setting(n_datasets=1))
    assert table["both"].tolist() == [1, 1]
    assert (table["ARI"] >= table["CAST ARI"]).all()
