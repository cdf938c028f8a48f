"""A cluster of the fission data is opened, and one of its sub-clusters followed."""

import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, settle


def test_a_subcluster_is_followed_from_its_panel_to_its_genes_and_the_heatmap(
    page, server, fission
):
    analysis = server.analyse(server.upload(*fission), clusters="4")
    fit = f"/analyses/{analysis['id']}/fits/4"
    parts = pd.DataFrame(server.client.get(f"{fit}/subclusters").json()["subclusters"])
    part = parts.query("subcluster == '2b'").iloc[0]
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/panels")
    page.get_by_role("button", name="Open sub-clusters 2a, 2b").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("It is a continuum")
    expect(dialog).to_contain_text(f"{part.n_genes:,} genes, stability {part.stability:.2f}")
    settle(page)
    assert accessibility_faults(page) == []

    dialog.get_by_role("row", name="2b").get_by_role("link").click()
    expect(page.get_by_role("status").filter(has_text=f"{part.n_genes:,} genes")).to_be_visible()
    page.get_by_role("tab", name="Heatmap").click()
    above = parts["n_genes"][: part.name].sum()
    expect(page.get_by_text(f"Genes {above + 1:,} to {above + part.n_genes:,} of")).to_be_visible()


def test_the_panels_can_draw_the_core_alone(page, server, fission):
    analysis = server.analyse(server.upload(*fission), clusters="4")
    route = f"/analyses/{analysis['id']}/fits/4/genes"
    core = server.client.get(route, params={"min_stability": 0.9, "limit": 5000}).json()["genes"]
    page.goto(f"{server.url}/#/analyses/{analysis['id']}/panels")

    def drawn():
        settle(page)
        rows = "plot => plot.data.flatMap(trace => Array.from(trace.customdata ?? []))"
        return set(page.locator(".js-plotly-plot").first.evaluate(rows))

    assert not drawn() <= {gene["row"] for gene in core}
    page.get_by_label("Core genes only").check()
    expect(page.get_by_text("Only core genes are drawn")).to_be_visible()
    assert set() < drawn() <= {gene["row"] for gene in core}
