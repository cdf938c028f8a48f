"""From choosing a reference to the genes that differ from it."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.conditions import planted


@pytest.fixture(scope="module")
def dataset(server):
    counts, sheet, _ = planted(n_genes=2100)
    return server.upload(("c.csv", counts.to_csv()), ("s.csv", sheet.to_csv(index=False)))


def test_the_reference_can_be_changed_and_goes_with_its_condition(page, server, dataset):
    page.goto(f"{server.url}/#/datasets/{dataset}")
    reference = page.get_by_label("Reference condition")
    expect(reference).to_have_value("wt")
    reference.select_option("b")
    expect(reference).to_have_value("b")
    page.get_by_role("checkbox", name="b", exact=True).click()
    expect(reference.locator("option")).to_have_text(["a", "wt"])
    expect(reference).to_have_value("wt")


def test_the_headline_leads_to_its_genes(page, server, dataset):
    analysis = server.analyse(dataset, clusters="3", conditions=["wt", "a"])["id"]
    summary = server.client.get(f"/analyses/{analysis}/fits/3/conditions").json()
    first = summary["genes"][0]["name"]
    page.goto(f"{server.url}/#/analyses/{analysis}/panels?search=nothing")
    expect(page.get_by_text("Strongest:")).to_have_count(3)
    page.get_by_role("tab", name="Conditions").click()
    expect(page.get_by_role("heading", name=summary["headline"])).to_be_visible()
    rows = page.get_by_role("table", name="Clusters against the reference").locator("tbody tr")
    expect(rows).to_contain_text([one["verdict"] for one in summary["contrasts"]])
    assert accessibility_faults(page) == []

    page.get_by_role("link", name=first, exact=True).click()
    pane = page.get_by_role("complementary", name="Selected gene")
    expect(pane).to_contain_text("q-value of interaction")
    expect(pane).to_contain_text("This genein wt, ")
    page.get_by_label("Close the gene").click()

    page.get_by_role("link", name="genes in the table").click()
    table = page.get_by_role("table", name="Genes", exact=True)
    expect(table).to_have_attribute("aria-rowcount", str(summary["n_differing"] + 1))
    assert table.evaluate("(table) => table.offsetWidth <= table.parentElement.clientWidth")
    page.get_by_role("button", name="Largest log2 fold change").click()
    query = {"max_q_interaction": 0.05, "sort": "log2_fold_change"}
    lowest = server.client.get(f"/analyses/{analysis}/fits/3/genes", params=query).json()["genes"]
    expect(table.get_by_role("link").first).to_have_text(lowest[0]["gene"])
    page.get_by_label("Difference between conditions").select_option("")
    expect(table).to_have_attribute("aria-rowcount", "2101")


def test_one_condition_has_no_such_tab(page, server, dataset):
    analysis = server.analyse(dataset, clusters="2", conditions=["a"])["id"]
    page.goto(f"{server.url}/#/analyses/{analysis}/genes?columns=response")
    expect(page.get_by_role("button", name="Half time")).to_be_visible()
    expect(page.get_by_role("tab", name="Conditions")).to_have_count(0)
    expect(page.get_by_label("Difference between conditions")).to_have_count(0)
