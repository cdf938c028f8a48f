import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, settle


@pytest.fixture(scope="module")
def yeast(public_data):
    return public_data / "yeast_cho384"


@pytest.fixture(scope="module")
def analysis(server, yeast):
    dataset = server.upload(yeast / "values.tsv.gz", yeast / "samples.tsv")
    server.analyse(dataset, clusters=2, covariance="EII", title="Two halves")
    return server.analyse(dataset, clusters="2-10", runs=1)


def test_classes_are_uploaded_compared_and_opened(page, server, analysis, yeast, expected_errors):
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/compare?clusters=5&covariance=EII")
    expected_errors.append("status of 422")
    upload = page.get_by_label("Classes", exact=True)
    upload.set_input_files(yeast / "samples.tsv")
    expect(page.get_by_role("alert")).to_contain_text("fewer than two genes")
    upload.set_input_files(yeast / "labels.tsv")
    page.get_by_label("Column").select_option("phase")
    expect(page.get_by_role("group", name="(ARI)")).to_contain_text("0.498")

    page.get_by_role("button", name="Run all methods").click()
    methods = page.get_by_role("table", name="Methods")
    expect(methods.get_by_role("row")).to_have_count(9)
    expect(methods.get_by_role("row", name="average link")).to_contain_text("0.457")
    expect(page.get_by_text("give no probabilities and no BIC")).to_be_visible()
    assert accessibility_faults(page) == []

    page.reload()
    figure = page.get_by_role("img", name="Genes of each class in each cluster")
    number = figure.locator(".heatmap-label text").filter(has_text="1").first
    settle(page)
    n_genes, box = number.text_content(), number.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("tab", name="Genes")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_text(f"{n_genes} gene").first).to_be_visible()


def test_another_analysis_is_found_by_its_title(page, server, analysis):
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/compare?clusters=2&covariance=EII")
    page.get_by_placeholder("Search the library").fill("halves")
    page.get_by_role("option", name="Two halves").click()
    expect(page.get_by_role("group", name="(ARI)")).to_contain_text("1.000")
    page.get_by_role("button", name="of other cluster 2 in cluster 2").press("Enter")
    page.wait_for_url("**/genes?*cluster=2*")


def test_another_transform_is_run_from_the_view_of_normality(page, server, analysis):
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/transforms")
    expect(page.get_by_role("row", name="standardize")).to_contain_text("this one")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Run with this transform: none").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("(none)")
