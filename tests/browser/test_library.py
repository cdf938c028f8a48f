"""Signing in and the list of analyses, through nginx with TLS and under a path prefix."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, settle
from tests.support.jobs import ENDLESS, QUICK
from tests.support.lab import ROOT, program
from tests.support.markup import MARKUP, marked_up_experiment, marked_up_gene_sets
from tests.support.server import free_port, running_server, stop, wait_for

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder, port, nginx = tmp_path_factory.mktemp("proxy"), free_port(), program("nginx")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(
        [program("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True
    )
    public_url = f"https://127.0.0.1:{port}/tempomix/"
    with running_server(folder, public_url=public_url) as server:
        manual = (ROOT / "docs" / "server.md").read_text()
        location = re.search("```nginx(.*?)```", manual, re.DOTALL)[1]
        location = location.replace("http://127.0.0.1:8000", server.url)
        (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location))
        proxy = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
        try:
            wait_for((folder / "nginx.pid").exists, 30)
            server.public_url = public_url
            server.link = re.search(r"Tempomix is at (\S+)", server.log.read_text())[1]
            server.dataset_id = server.upload(*marked_up_experiment())
            server.first = server.analyse(server.dataset_id, title=MARKUP, owner=MARKUP, **QUICK)
            yield server
        finally:
            stop(proxy)


@pytest.fixture
def page(page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Security.setIgnoreCertificateErrors", {"ignore": True})
    return page


def test_a_shared_link_opens_once_the_token_is_given(page, lab, expected_errors):
    expected_errors.append("status of 401")
    page.goto(f"{lab.public_url}#/analyses/{lab.first['id']}")
    for token in ("wrong", lab.link):
        page.get_by_label("Access token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        if token == "wrong":
            expect(page.get_by_text("not this server's token")).to_be_visible()
            assert accessibility_faults(page) == []
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["secure"], cookie["path"]) == (True, True, "/tempomix/")

    page.context.clear_cookies()
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_label("Access token")).to_be_visible()


def test_the_library_finds_renames_cancels_deletes_and_restores(page, lab):
    lab.wait(f"/analyses/{lab.submit(lab.dataset_id, title='Long', **ENDLESS)}", ["running"])
    lab.submit(lab.dataset_id, title="Next", owner="Lab B", **QUICK)
    page.goto(lab.link)
    page.get_by_role("link", name="Library").click()
    rows = page.get_by_role("table", name="Analyses").locator("tbody tr")
    expect(rows).to_contain_text(["Queued, number 1", "Running", MARKUP])
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Cancel Long").click()
    expect(rows).to_contain_text(["Done", "Cancelled", "Done"])

    page.get_by_role("button", name="Rename Long").click()
    page.get_by_role("textbox", name="Title").fill("Abandoned")
    page.keyboard.press("Enter")
    page.get_by_role("searchbox").fill("aband")
    expect(rows).to_have_text([re.compile("Abandoned")])
    page.get_by_role("searchbox").clear()
    page.get_by_label("Filter by owner").select_option("Lab B")
    expect(rows).to_have_text([re.compile("Next")])

    page.get_by_role("button", name="Delete Next").click()
    expect(page.get_by_text("No analysis matches")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Delete Next").click()
    page.get_by_text("Trash", exact=True).click()
    page.get_by_role("button", name="Empty the trash").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    assert lab.client.get("/analyses").json()["total"] == 2
    assert lab.client.get("/analyses?trashed=true").json()["total"] == 0

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Access token")).to_be_visible()


def test_markup_stays_text_on_every_page(page, lab):
    lab.client.post("/gene-sets", files={"file": marked_up_gene_sets()}).raise_for_status()
    fit = f"/analyses/{lab.first['id']}/fits/{lab.first['recommended']}"
    lab.client.put(f"{fit}/clusters/1", json={"name": MARKUP, "note": MARKUP}).raise_for_status()
    page.set_viewport_size({"width": 1280, "height": 2400})  # figures are drawn once in view

    def check():
        settle(page)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.evaluate("document.querySelectorAll('a[*|href=x]').length") == 0

    page.goto(lab.link)
    page.get_by_role("link", name="New analysis").wait_for()
    for address in (f"datasets/{lab.dataset_id}", f"analyses/{lab.first['id']}?gene=0"):
        page.goto(f"{lab.public_url}#/{address}")
        check()
    tabs = page.get_by_role("tablist", name="Views of the result").get_by_role("tab").all()
    assert len(tabs) >= 4
    for tab in tabs:
        tab.click()
        check()


def test_the_apis_docs_work_offline(page, lab):
    page.goto(lab.link)
    settle(page)
    assert "token" not in page.url
    page.get_by_role("link", name="REST API").click()
    page.get_by_text("/api/v1/health").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"broker": true')
