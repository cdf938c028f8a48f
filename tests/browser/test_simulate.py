import pandas as pd
from playwright.sync_api import expect

import tempomix
from tests.support.browser import accessibility_faults


def test_a_simulation_is_downloaded_with_its_truth_and_opened(page, server):
    page.goto(f"{server.url}/#/simulate")
    page.get_by_label("Genes", exact=True).fill("2500")
    assert accessibility_faults(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="truth.tsv").click()
    truth = pd.read_csv(download.value.path(), sep="\t")
    pd.testing.assert_frame_equal(truth, tempomix.simulate(genes=2500).truth)

    page.get_by_role("button", name="Open as a data set").click()
    expect(page.get_by_text("2,500 genes").first).to_be_visible()
