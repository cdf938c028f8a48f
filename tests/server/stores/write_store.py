"""Writes a store of today's format, and its outputs: `python -m tests.server.stores.write_store`.

Run it once for each new format. It never replaces a store, as a released one must stay as it is.
"""

import json
import lzma
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from starlette.testclient import TestClient

from tempomix.experiment.example import as_tables
from tempomix.server.api.app import create_app
from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.backup import back_up
from tempomix.server.store.format import FORMAT_VERSION
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.jobs import jobs_without_worker
from tests.support.stores import STORES, edited_outputs, stored_outputs


def furnish(jobs, client):
    """One of everything that can be stored, from simulated data."""

    def add(route, **request):
        made = client.post(route, **request).raise_for_status().json()["id"]
        run_queued_jobs(jobs.store, "worker")
        return made

    def upload(values, sheet):
        files = {"counts": ("counts.csv", values.to_csv()), "samples": sheet.to_csv(index=False)}
        return add("/datasets", files=files)

    def analyse(dataset_id, title, **settings):
        request = {"dataset_id": dataset_id, "title": title, "clusters": "3"} | settings
        return f"/analyses/{add('/analyses', json=request)}/fits/3"

    design = {"times": (0, 1, 2, 4, 8), "n_replicates": 2, "flat_share": 0.3, "batch_effect": 0.3}
    counts, sheet, truth = as_tables(realistic_experiment(90, 3, amplitude=0.9, **design))
    sets = truth.assign(cluster="set " + truth["cluster"].map(str))
    add("/gene-sets", files={"file": ("sets.csv", sets.to_csv(index=False))})
    controls = truth["gene"][truth["cluster"] == 0].tolist()
    diagonal = {"model": "gaussian", "covariance": "VVI"}

    gapped = upload(counts.mask(np.random.default_rng(0).random(counts.shape) < 0.04), sheet)
    fit = analyse(gapped, "all genes", clusters="2-3", all_genes=True, control_genes=controls)
    client.put(f"{fit}/clusters/1", json={"name": "early", "note": "a note"}).raise_for_status()
    add(f"{fit}/stability")
    add(f"{fit}/multiple-imputation?draws=2")
    add(f"{fit}/edits", json={"split": 2})
    analyse(gapped, "imputed", model="fold-change", impute="auto", normalize=True)
    analyse(gapped, "level", model="level", all_genes=True, normalize=False)
    add(f"/datasets/{gapped}/imputations", json={"impute": "auto", "normalize": False})
    add(f"/datasets/{gapped}/imputation-comparisons", json={"normalize": False})

    tpm = upload((counts / 7.3).round(2), sheet.assign(batch=sheet["replicate"]))
    fit = analyse(tpm, "TPM", values="normalized", control_genes=controls, noise=True, **diagonal)
    client.put(f"{fit}/clusters/2", json={"name": "late", "note": ""}).raise_for_status()
    analysis = fit.removesuffix("/fits/3")
    classes = add(f"{analysis}/classes", files={"file": ("truth.csv", truth.to_csv(index=False))})
    client.post(f"{analysis}/rivals?classes={classes}").raise_for_status()
    run_queued_jobs(jobs.store, "worker")

    first = sheet[sheet["replicate"] == "1"]
    logs = np.log2(counts.loc[(truth["cluster"] > 0).to_numpy(), first["sample"]] + 1) - 5
    analyse(upload(logs.round(3), first), "log ratios", all_genes=True, **diagonal)


def write_outputs(store_file):
    with TemporaryDirectory() as folder:
        shutil.unpack_archive(store_file, folder, filter="data")
        jobs, client = serve(folder)
        outputs = {"stored": stored_outputs(jobs, client), "edited": edited_outputs(jobs, client)}
    with lzma.open(str(store_file).replace(".tar.", ".json."), "xt") as file:
        json.dump(outputs, file)


def serve(folder):
    jobs = jobs_without_worker(data_dir=Path(folder))
    return jobs, TestClient(create_app(jobs), "http://localhost/api/v1")


def write_store(name):
    if (STORES / f"{name}.tar.xz").exists():
        sys.exit(f"{name} is written already. A changed format needs a new version.")
    with TemporaryDirectory() as folder:
        jobs, client = serve(folder)
        furnish(jobs, client)
        back_up(jobs.store, STORES / f"{name}.backup.zip")
        jobs.store.engine.dispose()
        write_outputs(shutil.make_archive(STORES / name, "xztar", folder))


if __name__ == "__main__":
    write_store(f"format-{FORMAT_VERSION}")
