"""All that a store gives out, to be held against what the release that wrote it gave."""

from pathlib import Path

from sqlalchemy import select

from tempomix.server.jobs.execution import run_queued_jobs
from tempomix.server.store.rows import StudyRow

STORES = Path(__file__).parents[1] / "server" / "stores"
TABLES = ["genes", "clusters", "trajectories", "bic", "parameters", "samples", "enrichment"]


def stored_outputs(jobs, client):
    """The text of each route that reads something stored."""
    (collection,) = client.get("/gene-sets").json()
    routes = ["/gene-sets"]
    for analysis in client.get("/analyses").json()["analyses"]:
        route = f"/analyses/{analysis['id']}"
        routes += [route, f"/datasets/{analysis['dataset_id']}"]
        for row in client.get(route).json()["bic"]:
            fit = f"{route}/fits/{row['n_clusters']}"
            names = [*(f"{table}.tsv" for table in TABLES), "methods.txt", "analysis.json"]
            routes += [f"{fit}/files/{name}?gene_sets={collection['id']}" for name in names]
            routes += [f"{fit}/{part}" for part in ("clusters", "diagnostics", "stability")]
    with jobs.store.transaction() as session:
        for study in session.scalars(select(StudyRow)):
            route = f"/analyses/{study.analysis_id}"
            fit, tables = f"{route}/fits", jobs.store.class_tables(study.dataset_id)
            routes += {
                "imputation": [f"/imputations/{study.id}", f"/imputations/{study.id}/matrix"],
                "method comparison": [f"/imputation-comparisons/{study.id}"],
                "multiple-imputation": [f"{fit}/3/multiple-imputation/genes.tsv?draws=2"],
                "rivals": [f"{route}/rivals?classes={table.id}" for table in tables],
                "stability": [f"{fit}/2/stability?resamples=2"],
                "stability-0.1": [f"{fit}/2/stability?resamples=2"],
            }.get(study.kind, [])
    return {route: client.get(route).raise_for_status().text for route in routes}


def edited_outputs(jobs, client):
    """The genes and curves after a merge, and after a split, of each analysis that allows it."""
    outputs = {}
    for analysis in client.get("/analyses").json()["analyses"]:
        fit = f"/analyses/{analysis['id']}/fits/{analysis['recommended']}"
        sizes = [row["n_genes"] for row in client.get(f"{fit}/clusters").json()["clusters"]]
        for edit in [{"split": sizes.index(max(sizes)) + 1}] + [{"merge": [1, 2]}] * (
            analysis["recommended"] > 1
        ):
            child = client.post(f"{fit}/edits", json=edit).raise_for_status().json()["id"]
            run_queued_jobs(jobs.store, "worker")
            done = client.get(f"/analyses/{child}").json()
            assert done["status"] == "done", done["error"]
            for name in ("genes.tsv", "trajectories.tsv"):
                file = client.get(f"/analyses/{child}/fits/{done['recommended']}/files/{name}")
                outputs[f"{fit} {edit} {name}"] = file.raise_for_status().text
    return outputs
