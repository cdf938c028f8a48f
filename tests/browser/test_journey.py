"""Whole journeys, from the first page on."""

import re
from io import StringIO
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

import tempomix
from tests.support.browser import accessibility_faults, settle

CTT1 = "SPCC757.07c"


def run(page):
    """Press Run, wait for the end, and return the id of the analysis."""
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("Recommended:")).to_be_visible()
    return re.search(r"/analyses/(\w+)", page.url)[1]


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text()


def test_fission_goes_from_upload_to_panels_with_one_result_in_every_interface(
    page, server, fission, tmp_path
):
    counts, sheet = fission
    page.goto(server.url)
    page.get_by_label("Files", exact=True).set_input_files(fission)
    expect(page.get_by_text("7,039 genes · 36 samples")).to_be_visible()
    run(page)
    python = tempomix.fit(counts, sheet)
    expect(page.get_by_role("article")).to_have_count(python.n_clusters)
    expect(page.get_by_role("article").first.locator(".scatterlayer path").first).to_be_visible()
    expect(page.get_by_text("-fold by time 30, back by").first).to_be_visible()
    assert accessibility_faults(page) == []

    page.get_by_role("tab", name="Genes").click()
    in_browser = downloaded(page, "Download TSV")
    rest = server.analyse(server.upload(counts, sheet))
    route = f"/analyses/{rest['id']}/fits/{rest['recommended']}/genes"
    assert server.client.get(route, params={"format": "tsv"}).text == in_browser
    server.command("fit", counts, "--samples", sheet, "--out", tmp_path).check_returncode()
    genes = pd.read_csv(StringIO(in_browser), sep="\t")
    for other in (python.genes, pd.read_csv(tmp_path / "genes.tsv", sep="\t")):
        pd.testing.assert_frame_equal(genes, other.astype(genes.dtypes), atol=1e-6)


def test_a_study_of_the_stress_response(page, server, fission, public_data):
    analysis = server.analyse(server.upload(*fission))
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/genes")
    page.get_by_role("searchbox").fill(CTT1.lower())
    page.get_by_role("link", name=CTT1).click()
    expect(page.get_by_role("complementary")).to_contain_text(re.compile(r"Cluster \d+\s*rises\b"))
    page.get_by_role("button", name="Close the gene").click()

    page.get_by_role("tab", name="Enrichment").click()
    gene_sets = public_data / "genesets" / "pombase_goslim_bp.gmt"
    page.get_by_label("Gene sets", exact=True).set_input_files(gene_sets)
    finding = page.get_by_role("button", name=re.compile("of ribosome biogenesis in")).first
    n_genes, cluster = re.findall(r"\d+", finding.get_attribute("aria-label"))
    assert int(n_genes) > 50
    finding.click()
    expect(page.get_by_role("status").filter(has_text=f"{n_genes} genes")).to_be_visible()

    page.get_by_role("tab", name="Panels").click()
    page.get_by_text("Fold change", exact=True).click()
    panel = page.get_by_role("article", name=f"Cluster {cluster}", exact=True)
    expect(panel.get_by_text(re.compile("^falls about"))).to_be_visible()
    page.get_by_role("button", name="Export figure: Panels").click()
    text = list(ElementTree.fromstring(downloaded(page, "Download SVG")).itertext())
    assert {f"Cluster {cluster}", "log2 fold change"} <= set(text)

    colleague = page.context.new_page()
    colleague.goto(page.url)
    expect(colleague.get_by_role("radio", name="Fold change")).to_be_checked()
    expect(colleague.get_by_text("Black: your list of genes")).to_be_visible()
    colleague.get_by_role("tab", name="Genes").click()
    expect(colleague.get_by_role("combobox", name="Cluster")).to_have_value(cluster)
    expect(colleague.get_by_role("status").filter(has_text=f"{n_genes} genes")).to_be_visible()


def test_the_example_runs_again_with_changes(page, server, expected_errors):
    page.goto(server.url)
    page.get_by_role("button", name="Try a simulated example").click()
    page.get_by_role("button", name="Settings").click()
    page.get_by_label("Number of clusters").fill("many")
    expected_errors.append("status of 422")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("alert", name="did not start")).to_contain_text("a range such as 2-6")
    page.get_by_label("Number of clusters").fill("3")
    first = run(page)

    page.get_by_role("link", name="Run again with changes").click()
    expect(page.get_by_label("Number of clusters")).to_have_value("3")
    page.get_by_label("Group genes by").select_option("fold-change")
    page.get_by_role("tab", name="Fitting").click()
    page.get_by_label("Random seed").fill("7")
    assert accessibility_faults(page) == []
    second = server.client.get(f"/analyses/{run(page)}").json()
    chosen = [second["settings"][name] for name in ("clusters", "model", "seed")]
    assert (chosen, second["parent_id"]) == (["3", "fold-change", 7], first)
    settle(page)
    expect(page.get_by_role("article")).to_have_count(3)
