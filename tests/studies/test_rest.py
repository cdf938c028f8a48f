"""The routes for findings, and the recipes, against a real server and worker."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import tempomix
from tempomix.io.writing import to_tsv
from tests.support.server import running_server

# Names that a careless recipe would run, split or take for an option.
COUNTS, SHEET = "-my 'counts'; $(touch ran), v2.tsv", "sheet `touch ran` é.tsv"
SETTINGS = {
    "clusters": "3-5",
    "seed": 3,
    "adjust_batch": False,
    "time_unit": "hours $HOME's",
    "leave_out": ['@0h "rep" $(touch ran)'],
}


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder, renamed = tmp_path_factory.mktemp("inputs"), {"0h_rep1": SETTINGS["leave_out"][0]}
    study[0].rename(columns=renamed).to_csv(folder / COUNTS, sep="\t")
    study[1].replace(renamed).to_csv(folder / SHEET, sep="\t", index=False)
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def root(server, folder):
    dataset = server.upload(folder / COUNTS, folder / SHEET)
    return f"/analyses/{server.analyse(dataset, **SETTINGS)['id']}"


@pytest.fixture(scope="module")
def local(folder):
    return tempomix.fit(folder / COUNTS, folder / SHEET, **SETTINGS).with_clusters(5)


def fetch(server, path, /, **query):
    response = server.client.get(path, params=query)
    assert response.status_code == 200, response.text
    return response


def genes_by(server, fit, language, folder):
    """Run a recipe, and return the table of genes that it wrote."""
    if language == "curl" and not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("curl and jq are not both installed")
    code = fetch(server, f"{fit}/recipes").json()[language]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        [sys.executable if language == "python" else "sh", "-c", code],
        cwd=folder,
        env=os.environ | {"PATH": path, "no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert not (folder / "ran").exists()
    written = folder / ("genes.tsv" if language == "curl" else "results/genes.tsv")
    content = written.read_bytes()
    written.unlink()
    return content


def test_the_command_repeats_a_fit_that_is_not_the_recommended_one(server, root, folder):
    expected = fetch(server, f"{root}/fits/3/files/genes.tsv").content
    assert genes_by(server, f"{root}/fits/3", "command", folder) == expected


def test_an_edit_is_a_linked_analysis_that_python_and_curl_repeat(server, root, folder, local):
    before = fetch(server, f"{root}/fits/5/files/genes.tsv").content
    created = server.client.post(f"{root}/fits/5/edits", json={"merge": [4, 2]})
    child = server.wait(f"/analyses/{created.json()['id']}")
    assert (created.status_code, child["status"]) == (202, "done")
    assert root.endswith(child["parent_id"])
    assert child["derivation"]["parameters"]["merge"] == [2, 4]
    assert fetch(server, f"{root}/fits/5/files/genes.tsv").content == before

    fit, expected = f"/analyses/{child['id']}/fits/4", to_tsv(local.merge(2, 4).genes)
    assert fetch(server, f"{fit}/files/genes.tsv").content == expected
    assert genes_by(server, fit, "python", folder) == expected
    assert genes_by(server, fit, "curl", folder) == expected


def test_an_analysis_brings_its_stability_with_no_study(server, root, local):
    fit, expected = f"{root}/fits/{local.n_clusters}", local.clusters
    report = fetch(server, f"{fit}/stability").json()
    assert report["study"] is None
    for clusters in (report["clusters"], fetch(server, f"{fit}/clusters").json()["clusters"]):
        for name in ("stability", "n_core"):
            assert [one[name] for one in clusters] == expected[name].tolist()
    least = fetch(server, f"{fit}/genes", sort="stability", min_stability=0.5).json()["genes"][0]
    assert least["stability"] == local.genes.query("stability >= 0.5")["stability"].min()


def test_stability_from_the_workers_is_that_of_python(server, root, local):
    fit, seven = f"{root}/fits/5", {"resamples": 7}
    assert fetch(server, f"{fit}/stability", **seven).json()["study"] is None
    assert server.client.get(f"{fit}/figures/stability", params=seven).status_code == 409
    study = server.client.post(f"{fit}/stability", params=seven).json()
    assert server.wait(f"/studies/{study['id']}")["status"] == "done"

    expected = local.with_stability(7)
    clusters = fetch(server, f"{fit}/stability", **seven).json()["clusters"]
    assert [one["stability"] for one in clusters] == expected.clusters["stability"].tolist()
    assert fetch(server, f"{fit}/files/genes.tsv", **seven).content == to_tsv(expected.genes)
    for row in (expected.genes["stability"].idxmin(), expected.genes["cluster"].isna().idxmax()):
        share = fetch(server, f"{fit}/stability/genes/{row}", **seven).json()["stability"]
        assert pd.Series([share], dtype=float)[0] == pytest.approx(
            expected.genes["stability"][row], nan_ok=True
        )
    assert "7 refits" in fetch(server, f"{fit}/methods", **seven).json()["paragraph"]


def test_gene_sets_are_shared_tested_downloaded_and_deleted(server, root, local):
    fit, genes = f"{root}/fits/5", local.genes
    planted = genes.loc[genes["cluster"] == 1, "gene"][:30].tolist()
    gmt = (
        "\t".join(["a/b & c", "", *planted]) + "\n" + "\t".join(["rest", "", *genes["gene"][:900]])
    )
    files = {"yeast.gmt": b"x\t\tYAL001C", "mine.gmt": gmt.encode()}
    _, mine = (server.client.post("/gene-sets", files={"file": f}).json() for f in files.items())
    matched = fetch(server, f"{root}/gene-sets").json()
    assert [(one["name"], one["n_ids_matched"]) for one in matched] == [
        ("mine", mine["n_ids"]),
        ("yeast", 0),
    ]

    test = {"gene_sets": mine["id"]}
    (finding,) = fetch(server, f"{fit}/enrichment", **test).json()["findings"]
    assert (finding["cluster"], finding["set"], finding["n_genes"]) == (1, "a/b & c", 30)
    opened = fetch(server, f"{fit}/enrichment/genes", cluster=1, set="a/b & c", **test)
    assert opened.json()["genes"] == planted
    archive = zipfile.ZipFile(io.BytesIO(fetch(server, f"{fit}/files/all.zip", **test).content))
    assert b"a/b & c" in archive.read("enrichment.tsv")
    assert b"a/b &amp; c" in archive.read("report.html")

    assert server.client.delete(f"/gene-sets/{mine['id']}").status_code == 204
    assert server.client.get(f"{fit}/enrichment", params=test).status_code == 404


def test_the_comparison_is_three_linked_analyses_however_often_it_is_asked_for(server, root):
    assert fetch(server, f"{root}/comparison").json() == []
    first, again = (server.client.post(f"{root}/comparison").json() for _ in range(2))
    assert [run["id"] for run in first] == [run["id"] for run in again]
    for run, algorithm in zip(first, ("em", "emqn5", "emqn10"), strict=True):
        done = server.wait(f"/analyses/{run['id']}")
        assert (done["settings"]["algorithm"], done["settings"]["seed"]) == (algorithm, 3)
        assert root.endswith(done["parent_id"])
        trace = fetch(server, f"/analyses/{run['id']}/fits/5/diagnostics").json()["trace"]
        assert ("quasi-Newton" in {step["phase"] for step in trace}) == (algorithm != "em")
    assert len(fetch(server, f"{root}/comparison").json()) == 3


def test_the_numbers_behind_the_figures_can_be_fetched(server, root, local):
    for path, table in (("flow", local.flow), ("mean-variance", local.mean_variance)):
        fetched = pd.DataFrame(fetch(server, f"{root}/fits/5/{path}").json())
        pd.testing.assert_frame_equal(fetched, table)


@pytest.mark.parametrize(
    ("method", "path", "body", "message"),
    [
        ("POST", "edits", {"merge": [1, 2], "split": 3}, "or else one to split"),
        ("POST", "edits", {"split": 6}, "clusters 1 to 5"),
        ("GET", "enrichment", None, "Name a collection"),
        ("GET", "files/enrichment.tsv", None, "Name a collection"),
    ],
)
def test_a_wrong_request_is_refused_at_once(server, root, method, path, body, message):
    response = server.client.request(method, f"{root}/fits/5/{path}", json=body)
    assert response.status_code == 422
    assert message in response.json()["message"]
