import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, settle
from tests.support.gaps import gapped_file


@pytest.fixture(scope="module")
def gapped(fission, tmp_path_factory):
    return gapped_file(fission[0], tmp_path_factory.mktemp("gaps"))


@pytest.fixture(scope="module")
def dataset(server, gapped, fission):
    return server.upload(gapped, fission[1])


def downloaded(page, name, **options):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return pd.read_csv(download.value.path(), index_col=0, **{"sep": "\t"} | options)


def test_gaps_are_mapped_and_filled_by_the_method_that_suits(page, server, dataset, gapped):
    given = pd.read_csv(gapped, sep="\t", index_col=0)
    page.goto(f"{server.url}/#/datasets/{dataset}")
    section = page.get_by_role("region", name="Missing values")
    expect(section).to_contain_text(f"{given.isna().sum().sum():,} cells (10.0%)")
    section.scroll_into_view_if_needed()
    expect(section.get_by_role("img", name="Map of missing cells").locator("image")).to_be_visible()

    section.get_by_role("button", name="Compare the methods").click()
    expect(section).to_contain_text("gaussian best predicted")
    errors = section.get_by_role("img", name="Error of each imputation method")
    expect(errors.locator(".barlayer .point")).to_have_count(20)

    section.get_by_label("Fill with").select_option("row")
    section.get_by_role("button", name="Fill the gaps").click()
    section.get_by_label("Round the filled cells").check()
    expected = given.T.fillna(given.mean(axis=1)).T.round()
    np.testing.assert_array_equal(downloaded(page, "Completed matrix"), expected)
    np.testing.assert_array_equal(downloaded(page, "Mask of filled cells"), given.isna())
    settle(page)
    assert accessibility_faults(page) == []

    section.get_by_label("Fill with").select_option("knn")
    expect(section.get_by_role("link", name="Completed matrix")).to_have_count(0)


def test_multiple_imputation_leads_to_genes_whose_imputed_points_are_open(page, server, dataset):
    analysis = server.analyse(dataset, clusters=4, impute="gaussian")
    page.goto(f"{server.url}/#/analyses/{analysis['id']}")
    settle(page)  # the panels have rings of their own, which stay in their hidden tab
    page.get_by_role("tab", name="Missing cells").click()
    page.get_by_role("button", name="Draw and refit").click()
    expect(page.get_by_text("Over 20 draws")).to_be_visible()
    genes = downloaded(page, "Table of all genes")
    assert len(genes) == analysis["n_clustered"]
    settle(page)
    assert accessibility_faults(page) == []

    link = page.get_by_role("table", name="Least secure genes").get_by_role("link").first
    assert genes["kept"][link.inner_text()] == genes["kept"].min()
    gene = genes[(genes["n_missing"] > 0) & (genes["kept"] < 0.9)].nsmallest(1, "kept").iloc[0]
    link = page.get_by_role("link", name=gene.name, exact=True)
    link.click()
    expect(page.get_by_text("open where imputed")).to_be_visible()
    settle(page)
    n_open = page.evaluate(
        """[...document.querySelectorAll(".js-plotly-plot")]
            .filter((plot) => plot.checkVisibility())
            .flatMap((plot) => plot.data)
            .filter((trace) => trace.marker?.symbol?.endsWith("-open"))
            .flatMap((trace) => trace.x).length"""
    )
    assert n_open == gene["n_missing"] > 0
