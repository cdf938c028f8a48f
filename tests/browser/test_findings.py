"""Trust, enrichment, diagnostics and downloads, as a user meets them."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.browser import accessibility_faults, settle
from tests.support.server import running_server
from tests.support.stores import STORES

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def tables():
    return as_tables(realistic_experiment(2400, 3, times=(0, 1, 2, 4, 8, 16), seed=1))


@pytest.fixture(scope="module")
def analysis(server, tables):
    counts, sheet = tables[0].to_csv(sep="\t"), tables[1].to_csv(sep="\t", index=False)
    dataset = server.upload(("study.tsv", counts.encode()), ("sheet.tsv", sheet.encode()))
    return server.analyse(dataset, clusters="2-4", fdr=0.02, title=MARKUP)


@pytest.fixture
def open_tab(page, server, analysis):
    def go(view):
        page.goto(f"{server.url}/#/analyses/{analysis['id']}/{view}")
        settle(page)

    return go


def test_an_over_split_fit_is_shown_up_and_mended_by_a_merge(page, open_tab, analysis):
    (pair,) = analysis["bic"][-1]["near_copies"]
    open_tab("trust?clusters=4")
    clusters = page.get_by_role("table", name="Clusters")
    for own, other in (pair, pair[::-1]):
        row = clusters.get_by_role("row").nth(own)
        expect(row).to_contain_text(re.compile(rf"un(stable|certain).*cluster {other}"))
        row.get_by_role("checkbox").check()
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Merge", exact=True).click()
    expect(
        page.get_by_text(f"clusters {pair[0]} and {pair[1]} of 4 merged, giving").first
    ).to_be_visible()
    page.get_by_role("link", name="an earlier analysis").click()
    page.get_by_role("tab", name="Trust").click()
    expect(page.get_by_role("link", name="of 4 merged")).to_be_visible()


def test_more_refits_stand_beside_the_first_and_go_into_the_files(page, open_tab, server, analysis):
    def scores(**query):
        route = f"/analyses/{analysis['id']}/fits/4/stability"
        return pd.DataFrame(server.client.get(route, params=query).json()["clusters"])

    def cells(table, column):
        return page.get_by_role("table", name=table).locator(f"td:nth-child({column})")

    open_tab("trust?clusters=4")
    expect(page.get_by_text("which vary as your replicates do")).to_be_visible()
    page.get_by_role("button", name="Refit 100 times").click()
    expect(page.get_by_role("columnheader", name="Core genes, 100 refits")).to_be_visible()
    first, more = scores(), scores(resamples=100)
    assert first["n_core"].tolist() != more["n_core"].tolist()
    for table, column, shown in [("Clusters", 5, first), ("Scores", 4, first), ("Scores", 5, more)]:
        expect(cells(table, column)).to_have_text([f"{n:,}" for n in shown["n_core"]])
    assert accessibility_faults(page) == []

    page.get_by_role("tab", name="Panels").click()
    for own in first.itertuples():
        mark = rf"Stability {own.stability:.2f}\s*{own.verdict} {own.n_core:,} in the core"
        card = page.get_by_role("article", name=f"Cluster {own.cluster}")
        expect(card).to_contain_text(re.compile(mark))
    page.get_by_role("tab", name="Take away").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="clusters.tsv", exact=True).click()
    assert pd.read_table(download.value.path())["n_core"].tolist() == more["n_core"].tolist()


def test_skipped_stability_is_assessed_on_request(page, server, tables):
    counts, sheet = tables[0], tables[1].drop_duplicates("time")
    files = counts[sheet["sample"]].to_csv(sep="\t"), sheet.to_csv(sep="\t", index=False)
    dataset = server.upload(("once.tsv", files[0].encode()), ("sheet.tsv", files[1].encode()))
    analysis = server.analyse(dataset, clusters="3", min_stability=0)
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/genes?show=core")
    expect(page.get_by_role("status").filter(has_text="2,400 genes")).to_be_visible()
    expect(page.get_by_text("Core only")).to_be_hidden()
    expect(page.get_by_role("columnheader", name="Stability")).to_be_hidden()
    page.get_by_role("tab", name="Trust").click()
    expect(page.get_by_text("predicted from the noise alone")).to_be_visible()
    page.get_by_role("button", name="Assess stability").click()
    expect(page.get_by_role("img", name="Stability of each cluster")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Core genes")).to_be_visible()


def test_a_study_stored_by_the_first_release_is_not_taken_for_a_prediction(page, tmp_path):
    shutil.unpack_archive(STORES / "format-1-varied.tar.xz", tmp_path / "data", filter="data")
    with running_server(tmp_path) as server:
        found = server.client.get("/analyses", params={"search": "all genes"}).json()["analyses"]
        (old,) = (analysis for analysis in found if not analysis["parent_id"])
        page.goto(f"{server.url}/#/analyses/{old['id']}/trust?clusters=3")
        section = page.get_by_role("region", name="Would these clusters come back?")
        expect(section).to_contain_text("These scores are from Tempomix 0.1.0")
        expect(section.locator(".bars .point")).to_have_count(3)
        expect(page.get_by_role("region", name="More refits")).to_contain_text("another measure")
        page.close()


def test_a_cluster_in_the_flow_opens_its_fit(page, open_tab):
    open_tab("trust")
    node = page.get_by_role("img", name="Flow of genes").locator(".bars .point").nth(1)
    node.scroll_into_view_if_needed()
    node.click(force=True)
    expect(page).to_have_url(re.compile(r"/panels\?(?=.*clusters=2)(?=.*cluster=2)"))


def test_uploaded_gene_sets_give_dots_that_open_their_genes(
    page, open_tab, tables, server, expected_errors
):
    def upload(name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        page.get_by_label("Gene sets", exact=True).set_input_files(file)

    open_tab("enrichment")
    expected_errors.append("status of 422")
    upload("list.txt", "just\nsome\ngenes\n")
    expect(page.get_by_role("dialog")).to_contain_text("list.txt holds no gene sets")
    page.keyboard.press("Escape")

    truth = tables[2]
    planted = truth.loc[truth["cluster"] == 1, "gene"][:40]
    lines = [[MARKUP, "", *planted], ["all", "", *truth["gene"][:1500]]]
    upload("planted.gmt", "\n".join("\t".join(line) for line in lines))
    finding = page.get_by_role("table", name="Findings").get_by_role("row").nth(1)
    expect(finding).to_contain_text(MARKUP)
    n_genes = finding.get_by_role("button").inner_text()
    assert accessibility_faults(page) == []

    plot = page.get_by_role("img", name="Gene sets over-represented")
    plot.locator(".scatterlayer .point").first.click(force=True)
    expect(page.get_by_role("tab", name="Genes", exact=True)).to_have_attribute(
        "aria-selected", "true"
    )
    expect(page.get_by_text(f"{n_genes} genes").locator("visible=true").first).to_be_visible()

    page.go_back()
    page.get_by_role("button", name="Collections").click()
    page.get_by_role("button", name="Delete planted").click()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("button", name="Delete planted")).to_have_count(0)
    assert "planted" not in server.client.get("/gene-sets").text


def test_one_click_sets_three_algorithms_side_by_side(page, open_tab):
    open_tab("diagnostics?clusters=3")
    expect(page.get_by_role("table", name="Parameters")).to_contain_text("value at 16")
    page.get_by_role("button", name="Run EM, EMQN5 and EMQN10").click()
    for algorithm in ("EM", "EMQN5", "EMQN10"):
        page.get_by_role("heading", name=f"{algorithm}: 3 clusters").scroll_into_view_if_needed()
        page.keyboard.press("End")  # a figure is drawn when it comes into view
        expect(
            page.get_by_role("img", name=f"Cluster 3 by {algorithm}", exact=True)
        ).to_be_visible()
    row = page.get_by_role("table", name="BIC by algorithm").get_by_role("row").nth(2)
    scores = [float(bic.replace(",", "")) for bic in re.findall(r"[\d,]+\.\d", row.inner_text())]
    assert scores == pytest.approx([scores[0]] * 3, abs=0.2)
    assert accessibility_faults(page) == []


def test_the_report_draws_offline_and_keeps_markup_as_text(
    page, open_tab, server, analysis, tmp_path
):
    name = {"name": MARKUP, "note": MARKUP}
    server.client.put(f"/analyses/{analysis['id']}/fits/3/clusters/2", json=name).raise_for_status()
    open_tab("take-away?clusters=3")
    page.get_by_role("button", name="Copy the code").click()
    assert "--fdr 0.02" in page.evaluate("navigator.clipboard.readText()")
    expect(page.get_by_role("region", name="Methods")).to_contain_text("discovery rate of 0.02")
    assert accessibility_faults(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Report (HTML)").click()
    download.value.save_as(tmp_path / "report.html")

    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("#panels")).to_contain_text("2 · </script>")
    expect(page.locator("#heatmap image").first).to_be_attached()
    expect(page.locator("#bic")).to_contain_text("recommended")
    assert page.locator("img").count() == 0
    assert accessibility_faults(page) == []


def test_running_again_starts_from_these_settings(page, open_tab, server):
    open_tab("take-away")
    page.get_by_role("link", name="Run again with changes").click()
    page.get_by_label("Number of clusters").fill("2")
    with page.expect_response(
        lambda r: r.request.method == "POST" and r.url.endswith("/analyses")
    ) as sent:
        page.get_by_role("button", name=re.compile("^(Run|Find)")).last.click()
    settings = sent.value.json()["settings"]
    assert (settings["clusters"], settings["fdr"]) == ("2", 0.02)
