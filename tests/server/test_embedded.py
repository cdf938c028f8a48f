"""`tempomix serve` on its own, and what befalls it."""

import sqlite3
from contextlib import closing, suppress

import pytest

from tests.support.jobs import (
    ENDLESS,
    LONG,
    QUICK,
    child_of,
    everything_in,
    first_fit_of,
    is_alive,
)
from tests.support.server import running_server, stop, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory, files):
    with running_server(tmp_path_factory.mktemp("embedded"), threads=1) as server:
        server.dataset_id = server.upload(*files)
        yield server


@pytest.fixture(scope="module")
def undisturbed(server):
    return everything_in(server, server.submit(server.dataset_id, **LONG))


def test_a_fit_opens_while_the_rest_run_and_cancel_frees_the_worker(server):
    analysis_id = server.submit(server.dataset_id, **ENDLESS)
    assert 0 < first_fit_of(server, analysis_id)["progress"] < 1
    assert len(server.client.get(f"/analyses/{analysis_id}/fits/2").json()["proportions"]) == 2

    cancelled = server.client.post(f"/analyses/{analysis_id}/cancel").json()
    assert (cancelled["status"], cancelled["bic"]) == ("cancelled", [])
    server.analyse(server.dataset_id, **QUICK)
    assert not list((server.data_dir / "jobs" / analysis_id).rglob("*.zip"))


def test_a_study_makes_way_for_an_analysis_even_if_it_hangs(server):
    fit = f"/analyses/{server.analyse(server.dataset_id, clusters=12)['id']}/fits/12"
    study = server.client.post(f"{fit}/stability?resamples=200").json()["id"]
    worker = child_of(server.process)

    def is_frozen_within_a_part():
        worker.suspend()
        with (
            closing(sqlite3.connect(server.data_dir / "tempomix.sqlite", timeout=1)) as database,
            suppress(sqlite3.OperationalError),  # It must not be frozen while it writes.
        ):
            database.execute("BEGIN IMMEDIATE")
            running = "SELECT 1 FROM jobs WHERE study_id = ? AND status = 'running'"
            if database.execute(running, [study]).fetchone():
                return True
        worker.resume()
        return False

    wait_for(is_frozen_within_a_part, 30)
    server.analyse(server.dataset_id, **QUICK)
    assert not is_alive(worker)
    server.client.post(f"/studies/{study}/cancel")


def test_a_job_outlives_a_killed_worker_and_then_a_killed_server(server, undisturbed):
    analysis_id = server.submit(server.dataset_id, **LONG)
    first_fit_of(server, analysis_id)
    child_of(server.process).kill()
    server.wait(f"/analyses/{analysis_id}", until=["queued"])

    first_fit_of(server, analysis_id)
    worker = child_of(server.process)
    server.process.kill()
    wait_for(lambda: not is_alive(worker), 30)
    server.start()
    assert everything_in(server, analysis_id) == undisturbed
    assert len(server.events("job started", job=analysis_id)) == 3


def test_a_job_that_always_crashes_stops_after_three_attempts(server):
    path = f"/analyses/{server.submit(server.dataset_id, **ENDLESS)}"
    for expected in ("queued", "queued", "failed"):
        server.wait(path, until=["running"])
        child_of(server.process).kill()
        analysis = server.wait(path, until=["queued", "failed"])
        assert analysis["status"] == expected
    assert "died 3 times" in analysis["error"] and analysis["bic"] == []


def test_a_stop_hands_the_job_back_and_a_time_limit_then_ends_it(server):
    path = f"/analyses/{server.submit(server.dataset_id, **ENDLESS)}"
    analysis_id = first_fit_of(server, path.split("/")[-1])["id"]
    worker = child_of(server.process)
    stop(server.process)
    assert not list((server.data_dir / "jobs" / analysis_id).iterdir())
    assert (server.process.returncode, is_alive(worker)) == (0, False)
    server.environment["TEMPOMIX_MAX_JOB_SECONDS"] = "0.5"
    server.start()
    assert "limit of 0.5 seconds" in server.wait(path)["error"]


def test_a_job_is_held_to_the_memory_limit(tmp_path, files):
    with running_server(tmp_path, max_job_memory="50MiB") as server:
        analysis_id = server.submit(server.upload(*files), **ENDLESS)
        assert "limit of 50.0MiB of memory" in server.wait(f"/analyses/{analysis_id}")["error"]
