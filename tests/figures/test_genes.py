from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.agreement import agreement
from tempomix.results.gene_detail import gene_detail
from tempomix.results.gene_search import GeneFilter, GeneIndex
from tempomix.results.sweep import run_analysis
from tempomix.results.tables import genes_table


@pytest.fixture
def index(result, fit):
    return GeneIndex(result, fit)


def test_every_gene_is_described_as_in_the_exported_table(result, fit, index):
    table = genes_table(result, fit)
    genes = pd.DataFrame(map(dict, index.describe(index.search(GeneFilter()).rows)))
    assert genes["gene"].tolist() == table["gene"].tolist()
    assert genes["status"].tolist() == table["status"].tolist()
    np.testing.assert_array_equal(genes["cluster"], table["cluster"].astype(float))
    posteriors = np.stack(genes["posteriors"].dropna())
    np.testing.assert_allclose(posteriors, table.filter(regex="^p_").dropna(), atol=1e-6)


def test_filters_and_sorting_agree_with_pandas(result, fit, index):
    table = genes_table(result, fit)
    found = index.search(GeneFilter(cluster=2, min_posterior=0.9, sort="q_value", descending=True))
    sure = table[table["posterior"] >= 0.9]
    expected = sure[sure["cluster"] == 2].sort_values(["q_value", "posterior"], ascending=False)
    assert found.rows.tolist() == expected.index.tolist()
    assert found.by_cluster == sure["cluster"].value_counts().to_dict()
    set_aside = index.search(GeneFilter(show="set-aside")).rows
    assert set_aside.tolist() == table.index[table["cluster"].isna()].tolist()


def test_search_is_literal_ignores_case_and_puts_the_exact_match_first(experiment, result, fit):
    backwards = replace(experiment, genes=experiment.genes[::-1].reset_index(drop=True))
    index = GeneIndex(replace(result, experiment=backwards), fit)
    found = [
        gene.symbol for gene in index.describe(index.search(GeneFilter(search=" sYm23 ")).rows)
    ]
    assert found[0] == "Sym23"
    assert sorted(found) == sorted(s for s in experiment.genes["symbol"] if s.startswith("Sym23"))
    assert len(index.search(GeneFilter(search="S.m")).rows) == 0


def test_a_pasted_list_gives_its_places_and_its_misses(index):
    found = index.search(GeneFilter(genes=["sym10", "<i>g7", "Sym7", "nothing"]))
    assert (found.rows.tolist(), found.misses) == ([7, 10], ["nothing"])
    assert sum(found.by_cluster.values()) + found.n_set_aside == 2


@pytest.mark.parametrize("model", ["pattern", "fold-change"])
def test_a_zigzag_gene_fits_no_cluster_however_high_its_posterior(experiment, model):
    values = experiment.values.copy()
    values[0] = [(200, 6000)[[0, 1, 2, 4, 8, 24].index(s.time) % 2] for s in experiment.samples]
    result = run_analysis(replace(experiment, values=values), Settings(model=model, clusters="4"))
    detail = gene_detail(result, result.recommended, 0)
    assert detail.gene.fits_no_cluster
    assert detail.gene.posterior > 0.8
    assert "least far" in detail.reason
    assert agreement(result, result.recommended).fits_no_cluster.mean() < 0.03


def test_similar_genes_are_those_of_highest_correlation(result, fit):
    rows = result.prepared.rows
    profiles = pd.DataFrame(result.prepared.profiles[rows].T, columns=rows)
    expected = profiles.corrwith(profiles[rows[3]]).drop(rows[3]).nlargest(10)
    similar = gene_detail(result, fit, rows[3]).similar
    assert [other.gene.row for other in similar] == expected.index.tolist()
    np.testing.assert_allclose([other.correlation for other in similar], expected, atol=1e-5)


def test_a_gene_set_aside_shows_its_counts_and_the_reason(experiment, result, fit):
    zeros, empty = gene_detail(result, fit, 10), gene_detail(result, fit, 11)
    assert (zeros.gene.cluster, zeros.reason) == (None, "Its count is 0 in every sample.")
    assert [one.value for one in zeros.measurements] == [0] * len(experiment.samples)
    assert {one.value for one in empty.measurements} == {None}
    assert empty.similar == []
    with pytest.raises(InputError, match="no gene in row"):
        gene_detail(result, fit, -1)


def test_genes_of_a_noise_component_are_unassigned(result, fit):
    posteriors = fit.posteriors.copy()
    posteriors[:5] *= 0.1
    index = GeneIndex(result, replace(fit, posteriors=posteriors))
    rows = index.search(GeneFilter(cluster=0)).rows
    assert sorted(rows) == sorted(result.prepared.rows[:5])
    assert {gene.status for gene in index.describe(rows)} == {"unassigned"}
