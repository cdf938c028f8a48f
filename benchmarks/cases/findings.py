"""Saving a result, enrichment, stability, and merging or splitting clusters."""

from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.harness import Outcome, Timing, case, timed
from benchmarks.inputs import LARGE, SMALL, THESIS, Input
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.gene_sets.sets import read_gene_sets
from tempomix.python_api.analysis import Analysis
from tempomix.results.sweep import run_analysis
from tempomix.stats.stability import recovery
from tempomix.studies.enrichment.overlaps import EnrichmentOptions, enrich
from tests.support.server import running_server


def analysed(data: Input, clusters: int) -> Analysis:
    level = {"model": "level", "all_genes": True, "normalize": False} if data.name == THESIS else {}
    result = run_analysis(data.experiment, Settings.from_options(clusters=clusters, **level))
    return Analysis(result, result.recommended)


@case("save tables and report", "Python")
def save(data: Input) -> Outcome:
    # A copy each time, as an analysis keeps the tables that it has made.
    fitted = analysed(data, 6)
    return Outcome(timed(lambda: Analysis(fitted.result, fitted.fit).save(data.scratch)))


@case("save workbook", "Python")
def workbook(data: Input) -> Outcome:
    return Outcome(timed(partial(analysed(data, 6).save_workbook, data.scratch / "tables.xlsx")))


@case("enrichment, 10,000 sets", "Python")
def enrichment(data: Input) -> Outcome:
    rng, fitted = np.random.default_rng(data.seed), analysed(data, 6)
    sets = np.repeat(
        np.arange(10_000), np.clip(rng.lognormal(3.7, 1.2, 10_000), 5, 2000).astype(int)
    )
    genes = rng.choice(data.experiment.genes["gene"][:20_000], len(sets))
    collection = read_gene_sets(pd.DataFrame({"set": sets, "gene": genes}))
    timing = timed(partial(enrich, fitted.result, fitted.fit, collection, EnrichmentOptions()))
    return Outcome(timing, f"{timing.value.summary.n_findings} findings in random sets")


def stability(data: Input, n_extra: int) -> Outcome:
    assert data.simulation
    truth = data.simulation.labels
    fitted = analysed(data, int(truth.max()) + n_extra)
    timing = timed(fitted.with_stability, repeats=1)
    scores = timing.value.clusters["stability"]
    true_labels = truth[fitted.result.prepared.rows]
    overlaps = recovery(fitted.fit.labels, [true_labels], fitted.n_clusters).jaccard
    return Outcome(
        timing,
        f"mean {scores.mean():.2f}, least {scores.min():.2f}; "
        f"overlap with the truth {overlaps.mean():.2f}, least {overlaps.min():.2f}",
    )


case("stability, true clusters", "Python", [SMALL, LARGE, THESIS])(partial(stability, n_extra=0))
case("stability, 4 too many", "Python", [SMALL, LARGE, THESIS])(partial(stability, n_extra=4))


def over_rest(data: Input, path: str) -> Outcome:
    """The first request, as later ones may be answered from what the server kept."""
    gmt = data.gene_sets.read_text()
    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*data.files), clusters="6")["id"]
        sets = server.client.post("/gene-sets", files={"file": ("sets.gmt", gmt)}).json()["id"]
        url, started = f"/analyses/{analysis}/fits/6/{path}", perf_counter()
        if path == "stability":
            server.wait(f"/studies/{server.client.post(url).json()['id']}")
        else:
            query = {"gene_sets": sets} if "enrichment" in path else {}
            server.client.get(url, params=query).raise_for_status()
        return Outcome(Timing(perf_counter() - started))


for feature, path in {
    "stability": "stability",
    "enrichment and its figure, 1,000 sets": "figures/enrichment",
    "report": "files/report.html",
    "workbook": "files/tables.xlsx",
    "report and tables as zip": "files/all.zip",
    "standard errors as TSV": "files/parameters.tsv",
}.items():
    case(feature, "REST")(partial(over_rest, path=path))


def edit_in_python(data: Input, verb: str, clusters: object) -> Outcome:
    return Outcome(timed(partial(getattr(analysed(data, 6), verb), clusters)))


def edit_over_rest(data: Input, verb: str, clusters: object) -> Outcome:
    def edit() -> None:
        made = server.client.post(f"/analyses/{analysis}/fits/6/edits", json={verb: clusters})
        server.wait(f"/analyses/{made.json()['id']}", until=["done"])

    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*data.files), clusters="6")["id"]
        return Outcome(Timing(timed(edit).seconds))


for verb, clusters in {"merge": [1, 2], "split": 1}.items():
    case(verb, "Python")(partial(edit_in_python, verb=verb, clusters=clusters))
    case(verb, "REST")(partial(edit_over_rest, verb=verb, clusters=clusters))
