"""Every figure and the gene table at 20 clusters, from Python and over REST."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.harness import Outcome, Timing, case, timed
from benchmarks.inputs import Input
from tempomix.experiment.settings.analysis import Settings
from tempomix.python_api.analysis import Analysis
from tempomix.python_api.plots import Plots
from tempomix.results.sweep import run_analysis
from tests.support.server import running_server

CLUSTERS = "18-20"
FIGURES: dict[str, Callable[[Plots], object]] = {
    "panels figure": Plots.panels,
    "all-curves figure": Plots.overview,
    "BIC figure": Plots.bic,
    "heatmap": Plots.heatmap,
    "gene figure": partial(Plots.gene, gene=0),
    "flow figure": Plots.flow,
    "trace figure": Plots.trace,
    "starts figure": Plots.starts,
    "mean-variance figure": Plots.mean_variance,
    "normality figure": Plots.normality,
    "stability figure": Plots.stability,
    "enrichment figure": Plots.enrichment,
}
REQUESTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "panels figure": ("POST", "fits/20/figures/panels", {}),
    "all-curves figure": ("GET", "fits/20/figures/overview", {}),
    "BIC figure": ("GET", "figures/bic", {}),
    "heatmap": ("GET", "fits/20/figures/heatmap", {}),
    "gene figure": ("GET", "fits/20/figures/genes/0", {}),
    "flow figure": ("GET", "fits/20/figures/flow", {}),
    "trace figure": ("GET", "fits/20/figures/trace", {}),
    "starts figure": ("GET", "fits/20/figures/starts", {}),
    "mean-variance figure": ("GET", "fits/20/figures/mean-variance", {}),
    "gene view": ("GET", "fits/20/genes/0", {}),
    "gene search": ("GET", "fits/20/genes", {"search": "12", "sort": "posterior"}),
    "gene table as TSV": ("GET", "fits/20/genes", {"format": "tsv"}),
}


def in_python(data: Input, feature: str) -> Outcome:
    gaussian = {"model": "gaussian", "covariance": "VVI"} if "normality" in feature else {}
    result = run_analysis(data.experiment, Settings(clusters=CLUSTERS, **gaussian))
    analysis = Analysis(result, result.fit_with(20))
    if "stability" in feature:
        analysis = analysis.with_stability(resamples=2)
    if "enrichment" in feature:
        members = analysis.genes.dropna(subset="cluster").groupby("cluster")["gene"]
        analysis = analysis.with_gene_sets({f"set{n}": genes[:80] for n, genes in members})
    return Outcome(timed(partial(FIGURES[feature], analysis.plot)))


def over_rest(data: Input, method: str, path: str, query: dict[str, Any]) -> Outcome:
    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*data.files), clusters=CLUSTERS)
        url = f"/analyses/{analysis['id']}/{path}"
        timing = timed(lambda: server.client.request(method, url, params=query).raise_for_status())
    return Outcome(Timing(timing.seconds))


for feature in FIGURES:
    case(feature, "Python")(partial(in_python, feature=feature))
for feature, (method, path, query) in REQUESTS.items():
    case(feature, "REST")(partial(over_rest, method=method, path=path, query=query))
