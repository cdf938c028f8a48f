"""Missing cells in an analysis: left out by default, filled on request, or drawn many times."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score

from tempomix.errors import InputError
from tempomix.experiment.example import as_experiment, as_tables
from tempomix.experiment.quality.qc import check_samples
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.imputation import complete
from tempomix.io.dataset import read_dataset
from tempomix.python_api.fitting import fit
from tempomix.reproduction import Setting, missing
from tempomix.results.sweep import run_analysis
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.stats.simulation.missingness import mcar
from tempomix.studies.multiple_imputation.draws import drawn_values
from tempomix.studies.multiple_imputation.study import MULTIPLE_IMPUTATION
from tests.support.gaps import with_gaps

MODELS = ["pattern", "fold-change", "level", "gaussian"]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def simulate(n_genes):
    times = (0, 1, 2, 4, 8, 16)
    return realistic_experiment(n_genes, 3, times=times, n_replicates=2, flat_share=0.3)


@pytest.fixture(scope="module")
def simulation():
    return simulate(900)


@pytest.mark.parametrize("impute", [None, "gaussian"])
@pytest.mark.parametrize("model", MODELS)
def test_what_has_nothing_observed_gets_a_reason_and_no_nan_results(simulation, model, impute):
    counts, sheet, _ = as_tables(simulation)
    counts = counts.astype(float).mask(mcar(counts.shape, 0.1, np.random.default_rng(0)))
    counts.iloc[7] = counts.iloc[:, [1, 4, 5]] = np.nan
    counts.iloc[8, 1:] = np.nan
    options = {"model": model, "impute": impute, "clusters": "3", "normalize": True}
    analysis = fit(counts, sheet, **options)

    assert analysis.genes["status"][7] == "no data"
    assert any("0h_rep2" in note and "2h_rep1" in note for note in analysis.notes)
    assert any("time point" in note and "2 hours" in note for note in analysis.notes)
    assert (analysis.result.experiment.filled is None) == (impute is None)
    clustered = analysis.genes.dropna(subset="cluster").filter(regex="^p_|posterior")
    numbers = analysis.trajectories[["fitted", "lower", "upper"]], analysis.bic[["bic"]]
    for table in (clustered, analysis.clusters[["proportion"]], *numbers):
        assert len(table) and np.isfinite(table.to_numpy(float)).all()
    assert 2 not in set(analysis.trajectories["time"])


def test_gaps_are_not_zeros_to_normalisation_the_filter_or_qc(simulation):
    whole = as_experiment(simulation)
    gapped = with_gaps(whole, 0.05)
    gapped.values[::2, 3] = np.nan
    before, after = (run_analysis(e, Settings(clusters="3")).prepared for e in (whole, gapped))
    np.testing.assert_allclose(after.size_factors, before.size_factors, rtol=0.06)
    assert np.isin(after.rows, before.rows).mean() > 0.95
    assert len(after.rows) > 0.85 * len(before.rows)
    qc = check_samples(gapped)
    assert np.isfinite(qc.correlations).all() and np.isfinite(qc.components).all()
    assert qc.verdicts == []


@pytest.mark.parametrize("model", ["pattern", "gaussian"])
def test_leaving_cells_out_clusters_better_than_taking_them_as_zero(simulation, model):
    def ari(impute):
        settings = Settings(model=model, clusters="3", impute=impute, all_genes=True)
        result = run_analysis(with_gaps(as_experiment(simulation), 0.2), settings)
        truth = simulation.labels[result.prepared.rows]
        return adjusted_rand_score(truth[truth > 0], result.recommended.labels[truth > 0])

    assert ari(None) > ari("zero") + 0.2


@pytest.mark.parametrize("impute", [None, "row"])
@pytest.mark.parametrize("model", MODELS)
def test_a_draw_completes_the_clustered_genes_and_changes_nothing_observed(
    simulation, model, impute
):
    gapped = with_gaps(as_experiment(simulation))
    result = run_analysis(gapped, Settings(model=model, clusters="3", impute=impute))
    first, again, second = (
        drawn_values(result, result.recommended, number).T for number in (0, 0, 1)
    )
    given = gapped.values[np.ix_(result.prepared.rows, result.prepared.layout.columns)]
    observed = ~np.isnan(given)
    np.testing.assert_array_equal(first[observed], given[observed])
    np.testing.assert_array_equal(first, again)
    assert (first % 1 == 0).all()
    assert (first != second)[~observed].mean() > 0.9


@pytest.mark.parametrize("model", MODELS)
def test_how_often_genes_keep_their_cluster_foretells_the_complete_data(model):
    whole = as_experiment(simulate(4000))
    gapped = replace(whole, values=whole.values.copy())
    gapped.values[::2] = with_gaps(whole, 0.45).values[::2]
    settings = Settings(model=model, clusters="3", covariance="VVI", all_genes=model == "level")
    result, measured = (run_analysis(experiment, settings) for experiment in (gapped, whole))
    genes = MULTIPLE_IMPUTATION.run_here(result, result.recommended, 10).genes
    labels = np.zeros(len(whole.values), int)
    labels[measured.prepared.rows] = measured.recommended.labels
    partners = pd.crosstab(genes["cluster"], labels[genes.index]).idxmax(axis=1)
    genes = genes[labels[genes.index] > 0]
    same = genes["cluster"].map(partners) == labels[genes.index]
    has_gaps = genes["n_missing"] > 0

    assert genes["kept"][~has_gaps].mean() > max(0.95, genes["kept"][has_gaps].mean())
    assert genes["kept"][has_gaps].mean() == pytest.approx(same[has_gaps].mean(), abs=0.04)
    assert same[genes["kept"] == 1].mean() > same[genes["kept"] < 0.8].mean() + 0.15


def test_multiple_imputation_needs_missing_cells(simulation):
    result = run_analysis(as_experiment(simulation), Settings(clusters="3"))
    with pytest.raises(InputError, match="nothing to draw"):
        MULTIPLE_IMPUTATION.run_here(result, result.recommended)


def at_ten_percent(work, n_datasets):
    rows = [row for seed in range(n_datasets) for row in work("mcar", 0.1, seed)]
    return missing._by_share(pd.DataFrame(rows)).set_index("method")["10%"]


def test_errors_are_those_of_the_thesis_and_the_posterior_mean_beats_them():
    errors = at_ten_percent(missing._simulated_errors, 40)
    published = {"row": 1.09, "col": 0.83, "locf": 0.99, "nocb": 1.31, "knn": 0.76, "svd": 0.82}
    assert errors[list(published)].to_dict() == pytest.approx(published, abs=0.06)
    assert errors["zero"] == 1 and errors["posterior-mean"] <= 0.74


def test_filling_nothing_clusters_better_than_the_best_of_the_thesis():
    ari = at_ten_percent(missing._agreement, 12)
    assert ari["nothing filled"] >= 0.70
    assert ari["row"] < ari["zero"] < ari["nothing filled"] < ari["nothing missing"]


@pytest.mark.parametrize("name", missing.STUDIES)
def test_each_study_gives_a_full_table(name, public_data):
    table = missing.STUDIES[name](Setting(public_data, n_datasets=1))
    assert set(table["mechanism"]) == {"MCAR", "MAR"} and table.notna().all(axis=None)


def test_auto_beats_knn_on_real_counts(public_data):
    folder = public_data / "fly_embryo"
    fly = build_experiment(
        read_dataset(folder / "counts.tsv.gz", folder / "samples.tsv"), Settings()
    )
    rows = np.random.default_rng(0).permutation(np.flatnonzero(fly.values.mean(axis=1) >= 5))[:4000]
    gapped = with_gaps(replace(fly, genes=fly.genes.iloc[rows], values=fly.values[rows]))
    ours = np.log1p(complete(gapped, Settings()).experiment.values)
    theirs = KNNImputer().fit_transform(np.log1p(gapped.values))
    errors = [np.linalg.norm(logs - np.log1p(fly.values[rows])) for logs in (ours, theirs)]
    assert errors[0] <= 0.75 * errors[1]
