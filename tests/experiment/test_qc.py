from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from tempomix.experiment.example import as_experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.quality.qc import check_samples
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.qc import correlation_figure, depth_figure, pca_figure
from tempomix.io.dataset import read_dataset
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.figures import validated
from tests.support.uploads import read


def simulated(seed=0, **design):
    return as_experiment(realistic_experiment(2000, times=(0, 1, 4, 12, 48), seed=seed, **design))


def flagged(experiment, values=None):
    names = [sample.name for sample in experiment.samples]
    matrix = pd.DataFrame(
        experiment.values if values is None else values, experiment.genes["gene"], names
    )
    read = build_experiment(read_dataset(matrix), Settings())
    return {verdict.sample: verdict.kind for verdict in check_samples(read).verdicts}


def column(experiment, name):
    return [sample.name for sample in experiment.samples].index(name)


@pytest.mark.parametrize("design", [{}, {"n_replicates": 1}, {"batch_effect": 0.3}])
@pytest.mark.parametrize("seed", range(4))
def test_sound_samples_are_not_flagged(seed, design):
    assert flagged(simulated(seed, **design)) == {}


def test_a_swap_is_found():
    experiment = simulated()
    pair = [column(experiment, name) for name in ("0h_rep1", "12h_rep2")]
    values = experiment.values.copy()
    values[:, pair] = values[:, pair[::-1]]
    assert flagged(experiment, values) == {"0h_rep1": "swapped", "12h_rep2": "swapped"}


def test_a_garbled_and_a_shallow_sample_are_found():
    experiment, random = simulated(), np.random.default_rng(0)
    values = experiment.values.copy()
    random.shuffle(values[:800, column(experiment, "4h_rep3")])
    shallow = column(experiment, "1h_rep1")
    values[:, shallow] = random.binomial(values[:, shallow].astype(int), 0.08)
    found = flagged(experiment, values)
    assert (found["4h_rep3"], set(found)) == ("odd", {"4h_rep3", "1h_rep1"})


def test_components_and_correlations_match_the_references():
    counts = simulated()
    experiment = replace(counts, values=np.log1p(counts.values), value_kind="continuous")
    qc = check_samples(experiment)
    logs = experiment.values.T[lay_out(experiment.samples).columns]
    reference = PCA(2, svd_solver="full").fit(logs)
    np.testing.assert_allclose(abs(qc.components), abs(reference.transform(logs)), atol=1e-8)
    np.testing.assert_allclose(qc.explained, reference.explained_variance_ratio_)
    np.testing.assert_allclose(qc.correlations, np.corrcoef(logs))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", ["counts", "normalized", "continuous"])
@pytest.mark.parametrize("rows", ["a,1,NA,3,4|b,7,7,7,7|c,0,0,0,0|d,NA,NA,NA,NA", "a,5,5,5,5"])
def test_figures_of_a_tiny_matrix_are_valid_and_keep_names_as_text(values, rows):
    qc = check_samples(read(f"id,<b>_0h,<b>_1h,x_0h,x_1h|{rows}", values=values))
    for draw in (depth_figure, pca_figure, correlation_figure):
        text = str(validated(draw(qc)))
        assert "&lt;b&gt;_0h" in text
        assert "<b>_0h" not in text
