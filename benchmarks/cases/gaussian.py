"""Gaussian sweeps beside scikit-learn and mclust, and Compare.

All three programs get the same standardised profiles of the changing genes. For a full covariance
the peers get them within their span, where alone they can fit one. Our time is a whole analysis,
with its standard errors and tables. The fit is the log-likelihood summed over 2 to 6 clusters,
less any at which the peer is singular.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from threadpoolctl import threadpool_limits

import tempomix
from benchmarks.harness import Outcome, Timing, case, timed, timed_r, timed_tempomix
from benchmarks.inputs import LARGE, SMALL, Input
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.reading import Sample
from tempomix.python_api.analysis import Analysis
from tempomix.results.sweep import run_analysis
from tempomix.stats.baselines import BASELINES
from tempomix.stats.families.gaussian import STRUCTURES
from tempomix.studies.comparison.rivals import sweep
from tests.support.server import running_server

SWEPT = ("yeast_cho384", SMALL, "fission_stress", "human_tcell", LARGE)
IN_SCIKIT_LEARN = {"VII": "spherical", "VVI": "diag", "EEE": "tied", "VVV": "full"}
AT_SIX = {"model": "gaussian", "clusters": "6"}
Peer = Callable[[Input, np.ndarray, str], tuple[str, Timing]]


def scikit_learn(data: Input, values: np.ndarray, structure: str) -> tuple[str, Timing]:
    from sklearn.mixture import GaussianMixture

    options = {"covariance_type": IN_SCIKIT_LEARN[structure], "random_state": data.seed}
    with threadpool_limits(1):  # on inputs of this size its threads only slow it down
        timing = timed(
            lambda: [GaussianMixture(n, n_init=5, **options).fit(values) for n in range(2, 7)]
        )
    reached = [
        mixture.score(values) * len(values) if _is_sound(mixture, values) else np.nan
        for mixture in timing.value
    ]
    return "scikit-learn, 5 starts", timing._replace(value=reached)


def _is_sound(mixture: Any, values: np.ndarray) -> bool:
    """A full covariance of too few genes is singular, and its likelihood as high as one likes."""
    n_genes, n_dimensions = values.shape
    return mixture.covariance_type != "full" or mixture.weights_.min() * n_genes > n_dimensions + 1


def mclust(data: Input, values: np.ndarray, structure: str) -> tuple[str, Timing]:
    np.savetxt(data.scratch / "values.tsv", values)
    timing = timed_r("mclust.R", data.scratch / "values.tsv", structure)
    return "mclust", timing._replace(value=timing.value["log_likelihoods"])


def against(data: Input, structure: str, peer: Peer) -> Outcome:
    values = run_analysis(
        data.experiment, Settings(model="gaussian", covariance="EII", clusters="1")
    ).scaled.astype(float)
    samples = tuple(Sample(name=str(time), time=time) for time in range(values.shape[1]))
    genes = pd.DataFrame({"gene": np.arange(len(values)).astype(str)})
    settings = Settings.from_options(
        covariance=structure, clusters="2-6", transform="none", min_stability=0, seed=data.seed
    )
    ours = timed(partial(run_analysis, Experiment(genes, values, "continuous", samples), settings))
    if structure in ("EEE", "VVV"):
        values = values @ null_space(np.ones((1, values.shape[1])))
    name, theirs = peer(data, values, structure)
    pairs = np.array([[fit.score.log_likelihood for fit in ours.value.fits], theirs.value], float)
    own, other = pairs[:, np.isfinite(pairs[1])].sum(axis=1)
    return Outcome(ours, f"log L {own:.0f}", name, theirs, f"log L {other:.0f}", own > other - 1)


for structure in STRUCTURES:
    for peer in (scikit_learn, mclust) if structure in IN_SCIKIT_LEARN else (mclust,):
        register = case(f"gaussian {structure} sweep, {peer.__name__}", "Python", SWEPT, 2)
        register(partial(against, structure=structure, peer=peer))


def analysed(data: Input) -> Analysis:
    result = run_analysis(data.experiment, Settings.from_options(**AT_SIX))
    return Analysis(result, result.recommended)


@case("gaussian, all defaults", "Python", ("yeast_cho384", SMALL, LARGE))
def defaults(data: Input) -> Outcome:
    timing = timed(partial(run_analysis, data.experiment, Settings(model="gaussian")), repeats=1)
    score = timing.value.recommended.score
    return Outcome(timing, f"{score.covariance}, {score.n_clusters} clusters")


def baseline(data: Input, name: str) -> Outcome:
    result = analysed(data).result
    timing = timed(partial(sweep, result, name, 10), repeats=1)
    rows = result.prepared.rows
    six = [found.labels[rows] for found in timing.value.partitions if found.n_clusters == 6]
    return Outcome(timing, data.agreement(rows, six[0]) if six else "skips 6 clusters")


for name in BASELINES:
    case(f"baseline {name}, 2 to 10 clusters", "Python")(partial(baseline, name=name))


def classes_of(data: Input) -> str:
    """The simulator writes the truth beside the matrix."""
    return str(data.files[0].with_name("truth.tsv"))


@case("compare with classes", "Python")
def in_python(data: Input) -> Outcome:
    return Outcome(timed(partial(tempomix.compare, analysed(data), classes_of(data))))


@case("compare with classes, every model and baseline", "Python")
def with_rivals(data: Input) -> Outcome:
    analysis = analysed(data)
    return Outcome(timed(lambda: tempomix.compare(analysis, classes_of(data)).rivals, repeats=1))


@case("compare with classes, after a fit", "command line")
def from_the_shell(data: Input) -> Outcome:
    counts, samples = data.files
    files = ["--samples", samples, "--classes", classes_of(data), "--out", data.scratch / "out"]
    return Outcome(timed_tempomix("compare", counts, *files, "--clusters", 6, "--no-rivals"))


def over_rest(data: Input, path: str) -> Outcome:
    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*data.files), **AT_SIX)["id"]
        url = f"/analyses/{analysis}/fits/6/{path}"
        query = {"other": analysis} if "cross-table" in path else {}
        timing = timed(lambda: server.client.get(url, params=query).raise_for_status())
    return Outcome(Timing(timing.seconds))


case("compare, cross-table figure", "REST")(partial(over_rest, path="figures/cross-table"))
case("normality figure", "REST")(partial(over_rest, path="figures/normality"))
