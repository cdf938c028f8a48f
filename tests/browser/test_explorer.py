"""The pages of a finished analysis, on a simulated experiment with two conditions."""

import re
import struct
from io import StringIO
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from tempomix.experiment.example import write_simulation
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.browser import accessibility_faults, settle

N_GENES = 60_000


@pytest.fixture(scope="module")
def dataset(server, tmp_path_factory):
    simulation = realistic_experiment(
        N_GENES, 4, times=(0, 1, 2, 4, 8), n_replicates=2, n_conditions=2, flat_share=0.95, seed=1
    )
    return server.upload(*write_simulation(simulation, tmp_path_factory.mktemp("upload")))


@pytest.fixture(scope="module")
def analysis(server, dataset):
    return server.analyse(dataset, clusters="2-4")["id"]


@pytest.fixture(scope="module")
def genes(server, analysis):
    table = server.client.get(f"/analyses/{analysis}/fits/4/genes", params={"format": "tsv"})
    return pd.read_csv(StringIO(table.text), sep="\t")


@pytest.fixture
def visit(page, server, analysis):
    def go(view):
        page.goto(f"{server.url}/#/analyses/{analysis}/{view}")
        expect(page.get_by_role("tabpanel")).to_be_visible()
        settle(page)

    return go


def point_on(plot, trace, index):
    """Where on the screen a point of a trace is drawn."""
    return plot.evaluate(
        """(plot, [trace, index]) => {
            const { x, y } = plot.data.at(trace), { xaxis, yaxis } = plot._fullLayout;
            const box = plot.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.d2p(x[index]),
                    box.top + yaxis._offset + yaxis.d2p(y[index])];
        }""",
        [trace, index],
    )


def test_a_script_gets_the_same_genes_page_by_page(server, analysis, genes):
    query = {"cluster": 2, "offset": 150, "limit": 20}
    page = server.client.get(f"/analyses/{analysis}/fits/4/genes", params=query).json()
    members = genes.loc[genes["cluster"] == 2, "gene"]
    assert (page["total"], len(genes)) == (len(members), N_GENES)
    assert [gene["gene"] for gene in page["genes"]] == members.iloc[150:170].tolist()


def test_the_controls_of_the_panels_change_them_and_outlast_a_reload(page, visit, genes):
    visit("panels")
    panel = page.get_by_role("article", name="Cluster 1")
    expect(panel).to_contain_text(f"{(genes['cluster'] == 1).sum():,} genes")
    for choice in ("Counts", "Even", "Ribbons", "Side by side"):
        page.get_by_text(choice, exact=True).click()
    page.get_by_role("slider").press("End")
    expect(page).to_have_url(re.compile("posterior=0.99"))
    page.reload()
    for text in ("normalised count", "even spacing", "mutant", "treated"):
        expect(panel.get_by_role("img", name="Cluster")).to_contain_text(text)
    expect(page.get_by_text("Ribbons: the middle 50% and 90%")).to_be_visible()
    assert accessibility_faults(page) == []


def test_the_panels_show_each_replicate_and_say_what_a_band_holds(page, visit):
    visit("panels")
    expect(page.get_by_text("hold the variation between replicates")).to_be_visible()
    plot = page.get_by_role("article", name="Cluster 1").get_by_role("img", name="Cluster")
    expect(plot.locator(".point")).to_have_count(0)
    page.get_by_role("checkbox", name="Replicates").click()
    expect(page).to_have_url(re.compile("replicates=shown"))
    page.reload()
    expect(plot.locator(".point")).to_have_count(20)
    expect(page.get_by_text("Dots: each sample's mean")).to_be_visible()
    settle(page)
    page.mouse.click(*point_on(plot, -1, 4))
    assert "gene=" not in page.url


def test_hovering_names_a_gene_and_a_click_opens_it(page, visit, genes):
    visit("panels")
    plot = page.get_by_role("article", name="Cluster 2").get_by_role("img", name="Cluster")
    page.mouse.move(*point_on(plot, 0, 2))
    name = plot.locator(".hovertext").text_content()
    assert genes.set_index("gene").loc[name, "cluster"] == 2
    page.mouse.down()
    page.mouse.up()
    pane = page.get_by_role("complementary", name="Selected gene")
    expect(pane.get_by_role("heading", name=name)).to_be_visible()
    expect(pane.get_by_role("img", name=f"Gene {name}")).to_contain_text("normalised count")
    assert accessibility_faults(page) == []
    page.keyboard.press("Escape")
    expect(pane).to_be_hidden()
    page.go_back()
    expect(pane).to_be_visible()


def test_a_name_stays_text_and_reaches_a_figure_of_the_chosen_size(page, visit):
    name = "<b>early</b> & 5%"
    visit("panels?clusters=3")
    page.get_by_role("button", name="Rename or annotate cluster 2").click()
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_role("textbox", name="Note").fill("Check by qPCR")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name=f"2 · {name}")).to_be_visible()
    page.reload()
    expect(page.get_by_role("article", name="Cluster 2")).to_contain_text("Check by qPCR")

    def export(form, millimetres):
        page.get_by_role("button", name="Export figure: Panels").click()
        page.get_by_text(form, exact=True).click()
        page.get_by_label("Width (mm)").fill(str(millimetres))
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download {form}").click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        return download.value.path().read_bytes()

    svg = ElementTree.fromstring(export("SVG", 254))
    assert float(svg.get("width")) == 960
    assert f"2 · {name}" in "".join(svg.itertext())
    (width,) = struct.unpack(">I", export("PNG", 85)[16:20])
    assert width == pytest.approx(85 / 25.4 * 300, abs=3)


def test_one_click_copies_the_ids_of_a_cluster(page, visit, genes):
    visit("panels")
    page.get_by_role("button", name="Copy the ids of cluster 3").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.split() == genes.loc[genes["cluster"] == 3, "gene"].tolist()


def test_a_click_on_the_bic_plot_opens_that_fit(page, visit):
    visit("bic")
    expect(page.get_by_role("row").filter(has_text="recommended")).to_contain_text("4 clusters")
    assert accessibility_faults(page) == []
    plot = page.get_by_role("img", name="BIC by number of clusters")
    page.mouse.move(*point_on(plot, -1, 0))
    expect(plot.locator(".hovertext")).to_contain_text("2 clusters")
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("article")).to_have_count(2)


def test_each_fit_has_its_stability_beside_its_bic(page, visit, server, analysis):
    fits = server.client.get(f"/analyses/{analysis}").json()["bic"]
    visit("bic?clusters=2")
    shown = page.get_by_role("table", name="Fits").locator("td:nth-child(2)").all_inner_texts()
    for text, fit in zip(shown, fits, strict=True):
        assert 0 <= fit["stability"] - float(text) + 1e-9 < 0.01
    expect(page.get_by_text(f"(2 clusters) has a predicted overlap of {shown[0]}")).to_be_visible()
    expect(page.get_by_role("img", name="BIC by")).to_contain_text("least stability, 0.7")
    expect(page.get_by_role("row").filter(has_text="4 clusters")).to_contain_text("still rising")


def test_the_core_alone_is_listed_copied_and_downloaded(page, visit, genes):
    core = genes[genes["stability"] >= 0.9]
    assert 0 < len(core) < genes["stability"].count()
    visit("genes")
    page.get_by_text("Core only").click()
    expect(page.get_by_role("status").filter(has_text=f"{len(core):,} genes")).to_be_visible()
    page.get_by_role("button", name="Copy ids").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").split() == core["gene"].tolist()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download TSV").click()
    assert pd.read_table(download.value.path())["gene"].tolist() == core["gene"].tolist()


def test_a_gene_has_its_stability_beside_its_posterior(page, visit, genes):
    least = genes.sort_values(["stability", "posterior"], ascending=[True, False]).iloc[0]
    visit("genes")
    page.get_by_role("button", name="Stability").click()
    row = page.get_by_role("table", name="Genes").get_by_role("row").nth(1)
    expect(row).to_contain_text(f"{least['posterior']:.3f}{least['stability']:.2f}")
    row.get_by_role("link", name=least["gene"]).click()
    pane = page.get_by_role("complementary")
    expect(pane).to_contain_text(f"in {least['stability']:.0%} of 20 refits")
    expect(pane).to_contain_text("A posterior takes the clusters as given")


def test_the_table_reaches_its_last_gene_with_few_rows_drawn(page, visit, genes):
    visit("genes")
    table = page.get_by_role("table", name="Genes")
    table.evaluate("(table) => { table.parentElement.scrollTop = table.offsetHeight }")
    expect(table.get_by_role("link", name=f"sim{N_GENES}")).to_be_in_viewport()
    assert table.get_by_role("row").count() < 50
    page.get_by_role("button", name="q-value of change").click()
    expect(table.get_by_role("row").nth(1)).to_contain_text("clustered")

    flat = genes.loc[genes["status"] == "no change", "gene"].iloc[0]
    page.get_by_role("searchbox").press_sequentially(flat.upper())
    expect(table.get_by_role("row")).to_have_count(2)
    table.get_by_role("link", name=flat).click()
    expect(page.get_by_role("complementary")).to_contain_text("Set aside: no change")
    assert accessibility_faults(page) == []
    page.get_by_role("combobox", name="Cluster").select_option("1")
    expect(page.get_by_role("link", name="Show 1 match outside this cluster")).to_be_visible()


def test_a_pasted_list_shows_where_it_falls_and_what_is_missing(page, visit, genes):
    names = genes.loc[genes["cluster"] == 2, "gene"].head(3).tolist()
    visit("genes")
    page.get_by_role("button", name="Paste a list").click()
    page.get_by_label("Ids or symbols").fill(f"{names[0]}, {names[1].upper()}\n{names[2]}\tnone")
    page.get_by_role("button", name="Find these genes").click()
    summary = page.get_by_role("region", name="Your list")
    expect(summary).to_contain_text("3 of 4 names found")
    expect(summary.get_by_role("button", name="3 in 2")).to_be_visible()
    expect(summary.get_by_label("Not in this upload")).to_have_value("none")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download TSV").click()
    assert pd.read_csv(download.value.path(), sep="\t")["gene"].tolist() == names


def test_the_heatmap_zooms_down_to_gene_names(page, visit, genes):
    visit("heatmap?clusters=4&cluster=3")
    heatmap = page.get_by_role("img", name="Heatmap")
    expect(heatmap).not_to_contain_text("sim")
    box = heatmap.bounding_box()
    page.mouse.move(600, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(600, box["y"] + 280, steps=3)
    page.mouse.up()
    expect(page).to_have_url(re.compile("rows="))
    page.get_by_role("button", name="Zoom in").click()
    expect(heatmap).to_contain_text("sim")
    names = re.findall(r"sim\d{5}", heatmap.text_content())
    assert genes.set_index("gene").loc[names, "cluster"].tolist() == [3] * 40
    assert accessibility_faults(page) == []


def test_fits_appear_as_they_finish_and_cancel_stops_the_rest(
    page, server, dataset, expected_errors
):
    slow = {"clusters": "2-50", "all_genes": True, "model": "level", "algorithm": "em"}
    page.goto(f"{server.url}/#/analyses/{server.submit(dataset, **slow, tolerance=1e-3)}")
    expect(page.get_by_role("navigation", name="Fits").get_by_role("link").first).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expected_errors.append("status of 409")  # for figures that were on their way
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The analysis was cancelled")).to_be_visible()


def test_flat_genes_get_the_verdict_that_nothing_changes(page, server, tmp_path):
    flat = write_simulation(realistic_experiment(2500, flat_share=1, seed=2), tmp_path)
    page.goto(f"{server.url}/#/analyses/{server.analyse(server.upload(*flat))['id']}")
    expect(page.get_by_role("alert", name="No change over time")).to_be_visible()
    expect(page.get_by_text("Recommended:")).to_be_hidden()


def test_a_stale_link_says_what_is_wrong(page, server, analysis, expected_errors):
    page.goto(f"{server.url}/#/analyses/{analysis}/nothing?clusters=19&scale=nothing")
    page.get_by_role("link", name="Show the recommended fit").click()
    expect(page.get_by_role("article")).to_have_count(4)
    expected_errors.append("status of 404")
    page.goto(f"{server.url}/#/analyses/gone")
    expect(page.get_by_role("alert")).to_contain_text("analysis")
    assert accessibility_faults(page) == []
