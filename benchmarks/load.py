"""A lab server under load, on loopback: `python -m benchmarks.load [crowd] [workers] [recovery]`.

It needs redis-server and PostgreSQL, and exits with 1 if a target is missed.
"""

import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil

from tempomix.experiment.example import write_simulation
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.jobs import ENDLESS, child_of, first_fit_of
from tests.support.lab import Lab, running_lab
from tests.support.server import Server, running_server

N_CLIENTS, JOBS_PER_CLIENT, THINKING_SECONDS, PATIENCE_SECONDS = 50, 10, 1.0, 1800
RESULT_READS = ("fits/6", "fits/6/genes?limit=100", "fits/6/clusters")
JOB = {"clusters": "2-6"}


def report(name: str, measured: str, is_met: bool) -> bool:
    print(f"{name}: {measured} ({'met' if is_met else 'MISSED'})", flush=True)
    return is_met


def upload(server: Server) -> str:
    return server.upload(*write_simulation(realistic_experiment(5000), server.folder))


def megabytes_of(lab: Lab) -> float:
    parents = [psutil.Process(process.pid) for process in (lab.server.process, *lab.workers)]
    family = [*parents, *(child for parent in parents for child in parent.children())]
    return sum(process.memory_info().rss for process in family) / 2**20


def crowd(folder: Path) -> bool:
    """Each client waits for its job, reading one of its finished results about once a second."""
    statuses: list[int] = []
    read_seconds: list[float] = []
    memory: list[float] = []
    deadline = time.monotonic() + PATIENCE_SECONDS

    def visit(seed: int) -> int:
        rng, finished = random.Random(seed), [first]
        hooks = {"response": [lambda response: statuses.append(response.status_code)]}
        options = {"base_url": server.client.base_url, "headers": server.client.headers}
        with httpx.Client(**options, event_hooks=hooks, timeout=60, verify=False) as client:
            time.sleep(rng.uniform(0, THINKING_SECONDS))
            for _ in range(JOBS_PER_CLIENT):
                request = {"dataset_id": dataset_id, "seed": rng.randrange(2**32), **JOB}
                job = client.post("/analyses", json=request).json()
                while job["status"] in ("queued", "running") and time.monotonic() < deadline:
                    time.sleep(rng.uniform(0.5, 1.5) * THINKING_SECONDS)
                    read = client.get(f"/analyses/{finished[-1]}/{rng.choice(RESULT_READS)}")
                    read_seconds.append(read.elapsed.total_seconds())
                    job = client.get(f"/analyses/{job['id']}").json()
                finished += [job["id"]] * (job["status"] == "done")
                memory.append(megabytes_of(lab))
                client.get("/analyses", params={"limit": 25})
        return len(finished) - 1

    with running_lab(folder, n_workers=2, threads=1) as lab, ThreadPoolExecutor(N_CLIENTS) as pool:
        server = lab.server
        dataset_id = upload(server)
        first = server.analyse(dataset_id, **JOB)["id"]
        n_done = sum(pool.map(visit, range(N_CLIENTS)))

    n_jobs, n_errors = N_CLIENTS * JOBS_PER_CLIENT, sum(status >= 400 for status in statuses)
    median, high = 1000 * np.percentile(read_seconds, [50, 95])
    fifths = [np.median(fifth) for fifth in np.array_split(memory, 5)]
    reads = f"{high:.0f} ms, median {median:.0f} ms, of {len(read_seconds)}"
    return all(
        [
            report("Jobs done", f"{n_done} of {n_jobs}", n_done == n_jobs),
            report("Errors", f"{n_errors} in {len(statuses)} requests", n_errors == 0),
            report("95th percentile of a result read", reads, high < 200),
            # The first fifths fill the server's cache of results, which has a fixed size.
            report(
                "MB in API and workers, by fifth of the run",
                ", ".join(f"{size:.0f}" for size in fifths),
                fifths[-1] < 1.02 * fifths[2],
            ),
        ]
    )


def workers(folder: Path) -> bool:
    """Jobs a second with one worker of one thread, and with two."""

    def throughput(n_jobs: int = 200) -> float:
        """From when the queue is full, as until then the client and the API take a core."""
        paths = [f"/analyses/{server.submit(dataset_id, seed=i, **JOB)}" for i in range(n_jobs)]
        filled = datetime.now(UTC)
        while server.client.get(paths[-1]).json()["status"] == "queued":
            time.sleep(0.5)
        jobs = [server.wait(path) for path in paths]
        assert all(job["status"] == "done" for job in jobs)
        ends = sorted(datetime.fromisoformat(job["finished_at"]) for job in jobs)
        ends = [end for end in ends if end > filled]
        return (len(ends) - 1) / (ends[-1] - ends[0]).total_seconds()

    with running_lab(folder, n_workers=1, threads=1) as lab:
        server = lab.server
        dataset_id = upload(server)
        one = throughput()
        lab.start_worker()
        server.wait_for_workers(2)
        two = throughput()
    measured = f"{two:.2f} jobs/s against {one:.2f}, or {two / one:.2f} times"
    return report("Two workers against one", measured, two / one >= 1.7)


def recovery(folder: Path) -> bool:
    """From a kill to the moment that the job runs again."""

    def resumes(name: str, server: Server, analysis_id: str) -> bool:
        path, killed = f"/analyses/{analysis_id}", time.perf_counter()
        started_at = server.client.get(path).json()["started_at"]
        while server.wait(path, until=["running"])["started_at"] == started_at:
            time.sleep(0.1)
        seconds = time.perf_counter() - killed
        return report(f"Resumes after {name}", f"{seconds:.1f} s", seconds < 15)

    with running_server(folder / "embedded") as server:
        first_fit_of(server, analysis_id := server.submit(upload(server), **ENDLESS))
        child_of(server.process).kill()
        embedded = resumes("the embedded worker is killed", server, analysis_id)
    with running_lab(folder / "lab", n_workers=1) as lab:
        first_fit_of(lab.server, analysis_id := lab.server.submit(upload(lab.server), **ENDLESS))
        lab.start_worker()
        lab.server.wait_for_workers(2)
        lab.workers[0].kill()
        return resumes("one of two workers is killed", lab.server, analysis_id) and embedded


if __name__ == "__main__":
    measurements = {measure.__name__: measure for measure in (crowd, workers, recovery)}
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory() as scratch:
        met = [measurements[name](Path(scratch, name)) for name in sys.argv[1:] or measurements]
    sys.exit(0 if all(met) else 1)
