"""What any release stored opens whole, and gives what that release gave."""

import dataclasses
import io
import json
import lzma
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import tempomix
from tempomix.notes import Note
from tempomix.preparation import prepare
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.backup import restore
from tempomix.server.store.errors import Unreadable
from tempomix.server.store.format import FORMAT_VERSION, from_plain, to_plain
from tempomix.server.store.stored_types import STORED_FIELDS
from tests.support.stores import STORES, edited_outputs, stored_outputs

NAMES = sorted(path.name.removesuffix(".tar.xz") for path in STORES.glob("*.tar.xz"))


@pytest.fixture(params=NAMES)
def released(request, tmp_path):
    """Unpacks a store as the test's own, and gives the outputs of the release that wrote it."""
    shutil.unpack_archive(STORES / f"{request.param}.tar.xz", tmp_path / "data", filter="data")
    with lzma.open(STORES / f"{request.param}.json.xz") as file:
        return json.load(file)


def table_of(text):
    return pd.read_table(io.StringIO(text))


def assert_holds(actual, expected, where):
    """A later release may add keys and columns, and reword a cluster's description, but no more."""
    if isinstance(expected, dict):
        for key, item in expected.items():
            if key == "description" and "cluster" in expected:
                assert actual[key], where
            else:
                assert_holds(actual[key], item, f"{where} {key}")
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_holds(*pair, where)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-6, abs=1e-9), where
    else:
        assert actual == expected, where


def sentences_of(methods):
    """Less what 0.1.0 got wrong: it named the running libraries, left some refits out, and took a
    best BIC at the end of the search for BIC's preference."""
    paragraph = re.sub(r" \(Python .*?\)", "", methods.splitlines()[0])
    paragraph = re.sub(
        r"BIC (alone preferred|was still rising where the search ended, at)",
        "BIC preferred",
        paragraph,
    )
    return sorted(
        text for text in re.split(r"(?<!et al)\.(?: |$)", paragraph) if "refit" not in text
    )


def assert_same_outputs(actual, expected):
    assert actual.keys() == expected.keys()
    for route, text in expected.items():
        if "methods.txt" in route:
            assert sentences_of(actual[route]) == sentences_of(text)
            assert set(actual[route].splitlines()[1:]) >= set(text.splitlines()[1:])
        elif text.startswith(("{", "[")):
            assert_holds(json.loads(actual[route]), json.loads(text), route)
        else:
            table, given = table_of(text), table_of(actual[route])
            if "/clusters.tsv" in route:
                assert given["description"].notna().all()
                table = table.drop(columns="description")
            pd.testing.assert_frame_equal(given[table.columns], table, obj=route)


def test_each_format_has_a_store():
    assert {f"format-{version}" for version in range(1, FORMAT_VERSION + 1)} <= set(NAMES)


def test_a_store_opens_whole(released, jobs, client):
    assert_same_outputs(stored_outputs(jobs, client), released["stored"])
    for row in jobs.store.analyses()[0]:
        fit = f"/analyses/{row.id}/fits/{jobs.store.result(row).recommended.n_clusters}"
        for name in ("report.html", "tables.xlsx"):
            client.get(f"{fit}/files/{name}").raise_for_status()


@pytest.mark.parametrize("backup", sorted(STORES.glob("*.backup.zip")), ids=lambda path: path.name)
def test_a_backup_restores_whole(backup, jobs, client):
    restore(jobs.store, backup)
    with lzma.open(STORES / backup.name.replace("backup.zip", "json.xz")) as file:
        assert_same_outputs(stored_outputs(jobs, client), json.load(file)["stored"])


@pytest.fixture
def without_screening(monkeypatch):
    """Stands for any later change to the screening, which a stored fit must not feel."""
    for name in ("screen_counts", "screen_values"):
        monkeypatch.setattr(f"{prepare.__module__}.{name}", None)


def test_edits_give_what_the_release_gave(released, jobs, client, without_screening):
    actual = edited_outputs(jobs, client)
    assert actual.keys() == released["edited"].keys()
    for edit, text in released["edited"].items():
        # An edit makes its bands anew, by today's method.
        table = table_of(text).drop(columns=["lower", "upper"], errors="ignore")
        # Format 1 kept no batch effects, and those that are estimated anew differ a little.
        pd.testing.assert_frame_equal(
            table_of(actual[edit])[table.columns], table, rtol=0.01, atol=0.005, obj=edit
        )


def test_refits_use_the_genes_that_were_clustered(released, jobs, client, without_screening):
    scores = []
    for row in jobs.store.analyses()[0]:
        fit = f"/analyses/{row.id}/fits/{jobs.store.result(row).recommended.n_clusters}"
        client.post(f"{fit}/stability?resamples=3").raise_for_status()
        run_queued_jobs(jobs.store, "worker")
        genes = table_of(client.get(f"{fit}/files/genes.tsv?resamples=3").text)
        assert genes["stability"].notna().equals(genes["cluster"].notna())
        scores.append(genes["stability"].mean())
    assert np.mean(scores) > 0.75  # Misaligned genes would come back by chance alone.


def test_an_old_stability_study_stands_until_it_is_asked_for_anew(jobs, client):
    restore(jobs.store, STORES / "format-1-varied.backup.zip")
    (row,) = (row for row in jobs.store.analyses(search="all genes")[0] if not row.parent_id)
    fit = f"/analyses/{row.id}/fits/3"

    def shown():
        report = client.get(f"{fit}/stability").json()
        scores = [cluster["stability"] for cluster in report["clusters"]]
        table = table_of(client.get(f"{fit}/files/clusters.tsv").text)
        assert table["stability"].tolist() == pytest.approx(scores, abs=1e-5)
        return report["study"]["id"], scores, client.get(f"{fit}/methods").json()["paragraph"]

    old_id, old_scores, old_methods = shown()
    assert "a random half of the genes" in old_methods
    assert "simulated repeat" not in old_methods
    started = client.post(f"{fit}/stability").json()
    assert started["id"] != old_id
    assert started["n_done"] == 0
    run_queued_jobs(jobs.store, "worker")
    _, scores, methods = shown()
    assert scores != old_scores
    assert "a random half of the genes" not in methods
    assert "simulated repeat" in methods
    assert client.get(f"/analyses/{row.id}").json()["settings"]["min_stability"] == 0


def test_an_old_analysis_names_the_version_that_fitted_it(jobs, client):
    restore(jobs.store, STORES / "format-1-varied.backup.zip")
    (row,), _ = jobs.store.analyses(search="TPM")
    child = client.post(f"/analyses/{row.id}/fits/3/edits", json={"merge": [1, 3]}).json()
    run_queued_jobs(jobs.store, "worker")
    assert tempomix.__version__ != "0.1.0"
    for fit in (f"/analyses/{row.id}/fits/3", f"/analyses/{child['id']}/fits/2"):
        assert client.get(f"{fit}/files/analysis.json").json()["software_version"] == "0.1.0"
        assert "analysed with Tempomix 0.1.0. " in client.get(f"{fit}/methods").json()["paragraph"]
        assert "late" in [c["name"] for c in client.get(f"{fit}/clusters").json()["clusters"]]
    old, new = (
        client.get(f"/analyses/{fit}/clusters").json()["bands"]
        for fit in (f"{row.id}/fits/3", f"{child['id']}/fits/2")
    )
    assert old == "Bands are pointwise 95% confidence intervals of a cluster's curve."
    assert "hold the variation between replicates" in new
    assert (
        f"edit was made with Tempomix {tempomix.__version__}" in client.get(f"{fit}/methods").text
    )


@pytest.mark.parametrize("kind", STORED_FIELDS, ids=lambda kind: kind.__name__)
def test_every_field_of_a_stored_type_is_stored(kind):
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        names = list(getattr(kind, "model_fields", None) or kind._fields)
    assert STORED_FIELDS[kind] == names


@pytest.mark.parametrize("change", [{"unit_of_time": "hour"}, {}], ids=["renamed", "added"])
def test_a_field_that_was_renamed_or_added_with_no_upgrade_is_refused(change):
    stored = to_plain(tempomix.Settings(time_unit="hour"))
    del stored["time_unit"]
    with pytest.raises(Unreadable, match="time"):
        from_plain(tempomix.Settings, stored | change)


def test_an_unknown_field_of_a_dataclass_is_refused():
    with pytest.raises(Unreadable, match="severity"):
        from_plain(list[Note], [to_plain(Note("code", "text")) | {"severity": 1}])
