import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tempomix
from tempomix.errors import InputError
from tempomix.studies.enrichment.figure import enrichment_figure
from tests.support.figures import validated


@pytest.fixture(scope="module")
def sets(study):
    """One set that is planted in a true cluster, 40 random ones, and ids that are not genes."""
    truth, rng = study[2], np.random.default_rng(0)
    drawn = {f"random {n}": rng.choice(truth["gene"], 3 + 5 * n, replace=False) for n in range(40)}
    planted = truth.loc[truth["cluster"] == 2, "gene"][:60]
    return {"<b>planted": {*planted, "absent1", "absent2"}} | {k: set(v) for k, v in drawn.items()}


def as_table(sets):
    pairs = [(name, gene) for name, genes in sets.items() for gene in sorted(genes)]
    return pd.DataFrame(pairs, columns=["set", "gene"])


@pytest.mark.parametrize(
    ("background", "statuses"),
    [("expressed", ["clustered", "no change"]), ("clustered", ["clustered"]), ("all", None)],
)
def test_p_and_q_values_agree_with_scipy_on_plain_sets(analysis, sets, background, statuses):
    genes = analysis.genes
    eligible = genes[genes["status"].isin(statuses)] if statuses else genes
    universe = set(eligible["gene"]) & set().union(*sets.values())
    expected = {}
    for cluster, own in genes.groupby("cluster"):
        drawn = set(own["gene"]) & universe
        for name, members in sets.items():
            if 5 <= len(marked := members & universe) <= 150:
                law = stats.hypergeom(len(universe), len(marked), len(drawn))
                expected[cluster, name] = law.sf(len(marked & drawn) - 1)
    q_values = stats.false_discovery_control(list(expected.values()))
    reference = pd.DataFrame({"p_value": expected}).assign(q_value=q_values)

    found = analysis.with_gene_sets(as_table(sets), background=background, max_set_size=150)
    table = found.enrichment.table.set_index(["cluster", "set"])
    np.testing.assert_allclose(table[reference.columns], reference.loc[table.index], rtol=1e-9)
    assert (reference.drop(table.index)["p_value"] == 1).all()
    assert found.enrichment.summary.n_background == len(universe)


def test_the_planted_set_is_the_one_finding_and_its_dot_opens_its_genes(analysis, sets):
    enrichment = analysis.with_gene_sets(as_table(sets), fdr=0.01).enrichment
    (finding,) = enrichment.findings.itertuples()
    assert enrichment.summary.n_ids - enrichment.summary.n_ids_matched == 2

    figure = validated(enrichment_figure(enrichment))
    assert figure["data"][0]["customdata"] == [[finding.cluster, "<b>planted"]]
    assert figure["layout"]["yaxis"]["ticktext"] == ["&lt;b&gt;planted"]
    genes = analysis.genes
    inside = genes.index[
        genes["gene"].isin(sets["<b>planted"]) & genes["cluster"].eq(finding.cluster)
    ]
    assert enrichment.rows("<b>planted", finding.cluster).tolist() == inside.tolist()
    assert len(inside) == finding.n_genes > 40


def test_no_set_of_a_testable_size_gives_an_empty_result(analysis, sets):
    enrichment = analysis.with_gene_sets(as_table(sets), min_set_size=1999).enrichment
    assert enrichment.table.empty
    assert validated(enrichment_figure(enrichment))["data"][0]["x"] == []


def test_transcripts_of_one_gene_count_once(study, sets):
    counts, sheet, _ = study
    twice = pd.concat([counts.set_axis(counts.index + f"-t{n}") for n in (1, 2)])
    twice.insert(0, "symbol", [*counts.index.str.upper()] * 2)
    once, doubled = (
        tempomix.fit(matrix, sheet, clusters=4).with_gene_sets(as_table(sets)).enrichment
        for matrix in (counts, twice)
    )
    assert doubled.summary.n_background == once.summary.n_background
    assert doubled.table["n_genes"][0] == pytest.approx(once.table["n_genes"][0], abs=2)


def test_with_a_gene_list_the_background_is_still_the_expressed_genes(study, analysis, sets):
    listed = tempomix.fit(*study[:2], clusters=2, genes=list(analysis.genes.dropna()["gene"][:200]))
    summaries = [
        one.with_gene_sets(as_table(sets)).enrichment.summary for one in (analysis, listed)
    ]
    assert summaries[0].n_background == summaries[1].n_background


def test_sets_of_another_organism_are_refused_with_both_kinds_of_id(analysis):
    with pytest.raises(InputError, match=r"such as TP53, .* has sim00001"):
        analysis.with_gene_sets(as_table({"p53": {"TP53"}}))
