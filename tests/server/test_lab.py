"""A lab server with real Redis and PostgreSQL, and what befalls it."""

import shutil
import subprocess

import pytest

from tempomix.experiment.settings.analysis import Settings
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.backup import back_up, restore
from tests.support.jobs import (
    ENDLESS,
    LONG,
    QUICK,
    child_of,
    everything_in,
    first_fit_of,
    is_alive,
)
from tests.support.lab import ROOT, SERVICES, program, running_lab
from tests.support.server import stop, wait_for


@pytest.fixture(scope="module")
def lab(tmp_path_factory, files):
    with running_lab(tmp_path_factory.mktemp("lab"), n_workers=2, threads=1) as lab:
        lab.dataset_id = lab.server.upload(*files)
        lab.submit = lambda settings: lab.server.submit(lab.dataset_id, **settings)
        lab.undisturbed = everything_in(lab.server, lab.submit(LONG))
        yield lab


def worker_of(lab, analysis_id):
    """The `tempomix worker` whose process last started this job."""
    pid = wait_for(lambda: lab.server.events("job started", job=analysis_id))[-1]["pid"]
    return next(worker for worker in lab.workers if child_of(worker).pid == pid)


def test_the_compose_file_is_valid_and_publishes_only_the_api():
    has_plugin = shutil.which("docker") and (
        subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    )
    compose = ["docker", "compose"] if has_plugin else [program("docker-compose")]
    subprocess.run([*compose, "config", "--quiet"], cwd=ROOT, check=True)
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]


def test_the_health_checks_pass_and_a_token_is_needed(lab):
    assert all(map(lab.is_healthy, ["api", "worker", "postgres", "redis"]))
    assert lab.server.client.get("/analyses", headers={"Authorization": ""}).status_code == 401
    assert lab.server.client.get("/analyses", params={"search": "\0"}).json()["total"] == 0


def test_two_analyses_run_at_once_and_the_third_is_first_in_line(lab):
    running, client = [lab.submit(ENDLESS), lab.submit(ENDLESS)], lab.server.client
    assert {worker_of(lab, analysis_id) for analysis_id in running} == set(lab.workers)
    third = lab.submit(QUICK)
    assert client.get(f"/analyses/{third}").json()["queue_position"] == 1
    for analysis_id in running:
        client.post(f"/analyses/{analysis_id}/cancel")
    assert lab.server.wait(f"/analyses/{third}")["status"] == "done"


def test_resamples_spread_over_workers_and_equal_those_of_one(lab, jobs, dataset_id, client):
    def stability(client, analysis_id, finish):
        path = f"/analyses/{analysis_id}/fits/3"
        study = client.post(f"{path}/stability?resamples=100").json()
        finish(f"/studies/{study['id']}")
        return client.get(f"{path}/stability?resamples=100").json()["clusters"]

    alone = jobs.analyse(dataset_id, Settings(**QUICK)).id
    run_queued_jobs(jobs.store, "alone")
    expected = stability(client, alone, lambda _: run_queued_jobs(jobs.store, "alone"))
    analysis_id = lab.server.analyse(lab.dataset_id, **QUICK)["id"]
    n_earlier = len(lab.server.events("job done"))
    assert stability(lab.server.client, analysis_id, lab.server.wait) == expected != []
    assert len({event["pid"] for event in lab.server.events("job done")[n_earlier + 1 :]}) == 2


def test_jobs_outlive_an_emptied_and_a_restarted_redis(lab):
    expected = everything_in(lab.server, lab.submit(QUICK))
    blockers = [lab.submit(ENDLESS), lab.submit(ENDLESS)]
    for analysis_id in blockers:
        lab.server.wait(f"/analyses/{analysis_id}", until=["running"])
    waiting = lab.submit(QUICK)
    assert lab.redis_cli("llen", "tempomix").strip() != b"0"
    lab.redis_cli("flushall")
    for analysis_id in blockers:
        lab.server.client.post(f"/analyses/{analysis_id}/cancel")
    assert everything_in(lab.server, waiting) == expected

    stop(lab.redis)
    assert not lab.server.client.get("/health").json()["broker"]
    accepted_meanwhile = lab.submit(QUICK)
    lab.start_redis()
    assert everything_in(lab.server, accepted_meanwhile) == expected


def test_a_job_outlives_a_crash_of_postgresql(lab):
    first_fit_of(lab.server, analysis_id := lab.submit(LONG))
    lab.pg_ctl("stop")
    away = lab.server.client.get(f"/analyses/{analysis_id}")
    assert (away.status_code, away.json()["code"]) == (503, "service_unavailable")
    assert not lab.server.client.get("/health").json()["store"]
    lab.pg_ctl("start")
    assert everything_in(lab.server, analysis_id) == lab.undisturbed


def test_a_laptops_store_moves_to_the_running_server_and_back(lab, jobs, dataset_id, tmp_path):
    on_laptop = jobs.analyse(dataset_id, Settings(**LONG))
    run_queued_jobs(jobs.store, "laptop")
    back_up(jobs.store, tmp_path / "laptop.zip")
    assert lab.server.command("restore", tmp_path / "laptop.zip").stdout == "Analyses added: 1\n"
    assert everything_in(lab.server, on_laptop.id) == lab.undisturbed

    assert lab.server.command("backup", tmp_path / "lab.zip").returncode == 0
    restore(jobs.store, tmp_path / "lab.zip")
    on_server = lab.server.client.get("/analyses").json()["analyses"]
    assert [row.id for row in jobs.store.analyses()[0]] == [row["id"] for row in on_server]


def test_a_job_outlives_its_killed_worker_and_the_killed_api(lab):
    first_fit_of(lab.server, analysis_id := lab.submit(LONG))
    worker = worker_of(lab, analysis_id)
    child = child_of(worker)
    worker.kill()
    lab.server.process.kill()
    lab.workers.remove(worker)
    wait_for(lambda: not is_alive(child), 30)
    lab.server.start()
    assert everything_in(lab.server, analysis_id) == lab.undisturbed
    assert worker_of(lab, analysis_id) is lab.workers[0]
