"""Writes a tiny store of simulated data: `python -m tests.service.stores.write_store`.

Run it when the format version rises. The stores of earlier formats stay as they are.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.testclient import TestClient

from tempomix.analysis.example import as_tables
from tempomix.api.app import create_app
from tempomix.jobs.execution import run_queued_jobs
from tempomix.stats.simulation import realistic_experiment
from tempomix.store.archive import FORMAT_VERSION
from tests.support.jobs import jobs_without_worker


def write_store(data_dir):
    jobs = jobs_without_worker(data_dir=data_dir)
    client = TestClient(create_app(jobs), "http://localhost/api/v1")

    def add(route, **request):
        made = client.post(route, **request).raise_for_status().json()["id"]
        run_queued_jobs(jobs.store, "worker")
        return made

    simulation = realistic_experiment(40, 2, times=(0, 1, 2, 4), n_replicates=2, flat_share=0.2)
    counts, sheet, truth = as_tables(simulation)
    sets = truth.assign(cluster="set " + truth["cluster"].map(str))
    add("/gene-sets", files={"file": ("sets.csv", sets.to_csv(index=False))})
    files = {"counts": ("counts.csv", counts.to_csv()), "samples": sheet.to_csv(index=False)}
    request = {"dataset_id": add("/datasets", files=files), "clusters": "2", "normalize": False}
    jobs.store.add_class_table(request["dataset_id"], "truth", truth)
    for model in ("gaussian", "level", "pattern"):
        covariance = "VVI" if model == "gaussian" else "auto"
        options = {"model": model, "covariance": covariance, "title": model}
        fit = f"/analyses/{add('/analyses', json=request | options)}/fits/2"
    client.put(f"{fit}/clusters/1", json={"name": "early", "note": "a note"}).raise_for_status()
    add(f"{fit}/stability?resamples=2")
    add(f"{fit}/edits", json={"merge": [1, 2]})

    expected = {}
    for analysis in jobs.store.analyses()[0]:
        fit = jobs.store.result(analysis).recommended
        expected[analysis.id] = {"bic": fit.score.bic, "labels": fit.labels.tolist()}
    (data_dir / "expected.json").write_text(json.dumps(expected))
    jobs.store.engine.dispose()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_store(Path(folder))
        shutil.make_archive(Path(__file__).with_name(f"format-{FORMAT_VERSION}"), "xztar", folder)
