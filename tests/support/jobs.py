"""Inputs and checks that the tests of jobs share."""

from types import SimpleNamespace

import psutil

from tempomix.experiment.example import write_simulation
from tempomix.server.jobs.client import Jobs
from tempomix.server.store.config import ServerConfig
from tempomix.server.store.store import Store
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.server import wait_for

QUICK = {"clusters": "2-3"}
LONG = {
    "clusters": "2-12",
    "runs": 15,
    "algorithm": "em",
    "tolerance": 1e-12,
    "max_iterations": 200,
}
"""Long enough to be interrupted after its first fit."""
ENDLESS = {"clusters": "2-50", "runs": 200, "tolerance": 1e-300, "max_iterations": 100_000}


def write_small_experiment(folder):
    return write_simulation(realistic_experiment(2000, 3, times=(0, 1, 2, 4, 8)), folder)


def jobs_without_worker(**config):
    """They run when a test calls `run_queued_jobs`."""
    notifier = SimpleNamespace(notify=lambda: None, answers=lambda: True)
    return Jobs(Store.open(ServerConfig(**config)), notifier)


def first_fit_of(server, analysis_id):
    """Wait until an analysis is under way, with a fit to show."""

    def begun():
        analysis = server.client.get(f"/analyses/{analysis_id}").json()
        assert analysis["status"] in ("queued", "running"), analysis["error"] or "it ended too soon"
        return analysis if analysis["bic"] else None

    return wait_for(begun)


def everything_in(server, analysis_id):
    """What two runs of the same analysis must agree on, to the last digit."""
    analysis = server.wait(f"/analyses/{analysis_id}")
    assert analysis["status"] == "done", analysis["error"]
    fits = [f"/analyses/{analysis_id}/fits/{row['n_clusters']}" for row in analysis["bic"]]
    paths = [*fits, *(f"{fit}/genes?format=tsv" for fit in fits)]
    return analysis["bic"], [server.client.get(path).raise_for_status().text for path in paths]


def child_of(process):
    """The process that computes, under a `serve` or a `worker`."""
    return wait_for(lambda: [c for c in psutil.Process(process.pid).children() if is_alive(c)])[0]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
