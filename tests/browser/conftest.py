from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support.browser import launch
from tests.support.server import running_server

PATIENCE = 60_000  # milliseconds


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except Error as error:
            pytest.skip(f"no browser could be started: {error.message.splitlines()[0]}")
        expect.set_options(timeout=PATIENCE)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One server for all browser tests. It asks for the browser so as to skip along with it."""
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def fission(public_data):
    """The paths of the matrix and its sheet."""
    return [public_data / "fission_stress" / name for name in ("counts.tsv.gz", "samples.tsv")]


@pytest.fixture
def expected_errors():
    """A test adds here a part of each console error that it provokes, such as "status of 404"."""
    return []


@pytest.fixture
def page(browser, expected_errors):
    """Fails its test on an error in the console, or on a request to any other server."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 800},
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE)
    errors, strays = [], []

    def check_origin(request):
        here, there = urlsplit(request.frame.url), urlsplit(request.url)
        if there.netloc not in ("", here.netloc) and not request.is_navigation_request():
            strays.append(request.url)

    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda crash: errors.append(str(crash.error)))
    context.on("request", check_origin)
    yield context.new_page()
    context.close()
    assert [error for error in errors if not any(part in error for part in expected_errors)] == []
    assert strays == []
