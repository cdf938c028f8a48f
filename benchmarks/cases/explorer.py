"""The explorer's figures and tables at 20 clusters, from Python and over REST."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.harness import Outcome, Timing, case, timed
from benchmarks.inputs import LARGE, SMALL, Input
from tempomix.analysis.pipeline import run_analysis
from tempomix.analysis.result import Fit, Result
from tempomix.analysis.settings import Settings
from tempomix.figures.bic import bic_figure
from tempomix.figures.gene import gene_figure
from tempomix.figures.heatmap import heatmap_figure
from tempomix.figures.overview import overview_figure
from tempomix.figures.panels import panels_figure
from tempomix.figures.theme import Figure, to_json
from tests.support.server import running_server

FIGURES: dict[str, Callable[[Result, Fit], Figure]] = {
    "panels figure": panels_figure,
    "all-curves figure": overview_figure,
    "BIC figure": lambda result, _: bic_figure(result),
    "heatmap": heatmap_figure,
    "gene figure": lambda result, fit: gene_figure(result, fit, result.prepared.rows[0]),
}
REQUESTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "panels figure": ("POST", "fits/20/figures/panels", {}),
    "all-curves figure": ("GET", "fits/20/figures/overview", {}),
    "BIC figure": ("GET", "figures/bic", {}),
    "heatmap": ("GET", "fits/20/figures/heatmap", {}),
    "gene figure": ("GET", "fits/20/figures/genes/0", {}),
    "gene view": ("GET", "fits/20/genes/0", {}),
    "gene search": ("GET", "fits/20/genes", {"search": "12", "sort": "posterior"}),
    "gene table as TSV": ("GET", "fits/20/genes", {"format": "tsv"}),
}


def in_python(data: Input, feature: str) -> Outcome:
    result = run_analysis(data.experiment, Settings(clusters="20"))
    return Outcome(timed(lambda: to_json(FIGURES[feature](result, result.recommended))))


def over_rest(data: Input, method: str, path: str, query: dict[str, Any]) -> Outcome:
    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*data.files), clusters="20")
        url = f"/analyses/{analysis['id']}/{path}"
        timing = timed(lambda: server.client.request(method, url, params=query).raise_for_status())
    return Outcome(Timing(timing.seconds))


for feature in FIGURES:
    case(feature, "Python", (SMALL, LARGE))(partial(in_python, feature=feature))
for feature, (method, path, query) in REQUESTS.items():
    case(feature, "REST", (SMALL, LARGE))(partial(over_rest, method=method, path=path, query=query))
