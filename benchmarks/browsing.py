"""Timing the page in Chromium, at 1280 by 800, until all that is in view is drawn.

Every repeat starts from a new browser context, so nothing comes from a cache. The times include
the two frames in which the page must stay calm, about 0.03 s.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.harness import Timing
from benchmarks.inputs import Input
from tests.support.browser import launch, settle
from tests.support.server import Server, running_server


@contextmanager
def product(data: Input) -> Iterator[tuple[Server, Browser]]:
    with running_server(data.scratch / "server") as server, sync_playwright() as playwright:
        server.wait_for_workers()
        yield server, launch(playwright)


def on_new_pages(browser: Browser, measure: Callable[[Page], float], repeats: int = 3) -> Timing:
    seconds = []
    for _ in range(repeats):
        with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
            page.set_default_timeout(60_000)
            seconds.append(measure(page))
    return Timing(median(seconds))


def visit(page: Page, url: str) -> float:
    page.goto(url)
    settle(page)
    return page.evaluate("performance.now()") / 1000


def wait_for(page: Page, selector: str, text: str = "") -> None:
    """Looks in every frame. Playwright's own waits come to look only twice a second."""
    has_text = "[...document.querySelectorAll(selector)].some((e) => e.textContent.includes(text))"
    page.wait_for_function(f"([selector, text]) => {has_text}", arg=[selector, text])


def download(page: Page, control: Locator) -> None:
    with page.expect_download() as expected:
        control.click()
    expected.value.path()
