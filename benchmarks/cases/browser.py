"""What a user waits for in the browser."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.browsing import download, on_new_pages, product, visit, wait_for
from benchmarks.harness import Outcome, Timing, case
from benchmarks.inputs import LARGE, SMALL, VARIANTS, Input
from tests.support.browser import settle

INPUTS = (SMALL, LARGE, "human_tcell")

# From the event to the drawing by the page's own clock, which leaves out Playwright's checks.
_MARK_EVENTS = """for (const type of ["click", "input"])
    addEventListener(type, () => { window.actedAt ??= performance.now() }, true)"""


def _against(timing: Timing, allowed: float) -> Outcome:
    return Outcome(timing, "", "the time allowed", Timing(allowed))


def opening(data: Input) -> Outcome:
    with product(data) as (server, browser):
        analysis = server.analyse(server.upload(*data.files), clusters="20")
        url = f"{server.url}/#/analyses/{analysis['id']}"
        return _against(on_new_pages(browser, partial(visit, url=url)), 1)


def acting(data: Input, feature: str) -> Outcome:
    (first, *others), act = ACTS[feature]

    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/analyses/{analysis['id']}/{first.lower()}")
        for name in others:
            _tab(name)(page)
            settle(page)
        page.evaluate(_MARK_EVENTS)
        act(page)
        settle(page)
        return page.evaluate("performance.now() - actedAt") / 1000

    with product(data) as (server, browser):
        analysis = server.analyse(server.upload(*data.files), clusters="20")
        return _against(on_new_pages(browser, measure), 1 if "first panels" in feature else 0.2)


def running(data: Input, until_done: bool, settings: dict[str, str] | None = None) -> Outcome:
    """From a click on Run, with the upload read and the worker warm."""

    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/datasets/{dataset}")
        if settings:
            _choose(page, settings)
        page.get_by_role("button", name="Run", exact=True).click()
        started = perf_counter()
        wait_for(page, "[aria-label='Cluster 2'] .scatterlayer path")
        first_panels = perf_counter() - started
        wait_for(page, "main", "Recommended:")
        settle(page)
        return perf_counter() - started if until_done else first_panels

    with product(data) as (server, browser):
        dataset = server.upload(*data.files)
        timing = on_new_pages(browser, measure)
        return Outcome(timing) if settings else _against(timing, 10 if until_done else 3)


def _choose(page: Page, settings: dict[str, str]) -> None:
    page.get_by_role("button", name="Settings", exact=True).click()
    page.get_by_label("Number of clusters").fill("2-6")
    page.get_by_label("Group genes by").select_option(settings["model"])
    if "algorithm" in settings:
        page.get_by_role("tab", name="Fitting").click()
        page.get_by_label("Algorithm").select_option(settings["algorithm"])
    settle(page)


def uploading(data: Input) -> Outcome:
    """From choosing the files to the samples and their quality checks."""

    def measure(page: Page) -> float:
        visit(page, server.url)
        started = perf_counter()
        page.get_by_label("Files", exact=True).set_input_files(data.files)
        page.get_by_role("region", name="Sample quality").scroll_into_view_if_needed()
        settle(page)
        return perf_counter() - started

    with product(data) as (server, browser):
        return Outcome(on_new_pages(browser, measure))


def filtering(data: Input) -> Outcome:
    """From a new threshold to the counts. The page first waits 0.25 s for more keys."""

    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/datasets/{server.upload(*data.files)}")
        started = perf_counter()
        page.get_by_label("Least fold change").fill("3")
        wait_for(page, "[aria-label='Genes by filter']", "Change too small")
        return perf_counter() - started

    with product(data) as (server, browser):
        return Outcome(on_new_pages(browser, measure))


def working(data: Input, feature: str) -> Outcome:
    """Once only, as the server keeps what it has worked out."""
    view, work = WORKS[feature]

    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/analyses/{analysis['id']}/{view}")
        started = perf_counter()
        work(page, data)
        settle(page)
        return perf_counter() - started

    with product(data) as (server, browser):
        analysis = server.analyse(server.upload(*data.files), clusters="6")
        server.client.post("/gene-sets", files={"file": data.gene_sets.read_bytes()})
        return Outcome(on_new_pages(browser, measure, repeats=1))


def _refit(page: Page, _: Input) -> None:
    page.get_by_role("button", name="Refit 100 times").click()
    wait_for(page, "[aria-label='Scores by number of refits']")


def _compare(page: Page, data: Input) -> None:
    page.get_by_label("Classes", exact=True).set_input_files(data.scratch / "truth.tsv")
    wait_for(page, "[role=group][aria-label*='(ARI)']")


def _export(page: Page, _: Input, kind: str) -> None:
    page.get_by_role("button", name="Export figure: Panels").click()
    page.get_by_role("dialog").get_by_text(kind, exact=True).click()
    download(page, page.get_by_role("button", name=f"Download {kind}"))


def _split(page: Page, _: Input) -> None:
    page.get_by_role("checkbox", name="Cluster 1").check()
    page.get_by_role("button", name="Split", exact=True).click()
    wait_for(page, "[aria-label='Cluster 7'] h2")


def _link(name: str) -> Callable[[Page, Input], None]:
    return lambda page, _: download(page, page.get_by_role("link", name=name))


def _tab(name: str) -> Callable[[Page], None]:
    return lambda page: page.get_by_role("tab", name=name).click()


# The views that are opened beforehand, and the act that is timed.
ACTS: dict[str, tuple[list[str], Callable[[Page], None]]] = {
    "first panels, from another view": (["BIC"], _tab("Panels")),
    "switch back to the panels": (["Panels", "Genes"], _tab("Panels")),
    "switch to the BIC": (["Panels"], _tab("BIC")),
    "switch to the genes": (["Panels"], _tab("Genes")),
    "switch to the heatmap": (["Panels"], _tab("Heatmap")),
    "switch the scale": (["Panels"], lambda page: page.get_by_text("Counts", exact=True).click()),
    "gene search": (["Genes"], lambda page: page.get_by_role("searchbox").fill("123")),
    "gene view": (
        ["Genes"],
        lambda page: page.get_by_role("table").get_by_role("link").first.click(),
    ),
}
WORKS: dict[str, tuple[str, Callable[[Page, Input], None]]] = {
    "stability, 100 refits": ("trust", _refit),
    "enrichment, 1,000 sets": ("panels", lambda page, _: _tab("Enrichment")(page)),
    "diagnostics": ("panels", lambda page, _: _tab("Diagnostics")(page)),
    "compare with classes": ("compare", _compare),
    "split": ("trust", _split),
    "panels as SVG": ("panels", partial(_export, kind="SVG")),
    "panels as PNG": ("panels", partial(_export, kind="PNG")),
    "report": ("take-away", _link("Report (HTML)")),
    "workbook": ("take-away", _link("All tables")),
    "report and tables as zip": ("take-away", _link("Report and tables")),
}

case("read, preview and QC", "browser")(uploading)
case("filter counts", "browser")(filtering)
for feature in WORKS:
    case(feature, "browser")(partial(working, feature=feature))
case("open an analysis", "browser", INPUTS, 1)(opening)
for feature in ACTS:
    case(feature, "browser", INPUTS, 1)(partial(acting, feature=feature))
for feature, until_done in [("run to first panels", False), ("run to all done", True)]:
    case(feature, "browser", INPUTS, 1)(partial(running, until_done=until_done))
for feature, settings in {"pattern, 2-6": {"model": "pattern"}, **VARIANTS}.items():
    case(feature, "browser")(partial(running, until_done=True, settings=settings))
