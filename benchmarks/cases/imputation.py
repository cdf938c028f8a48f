"""Imputation, with a tenth of the cells hidden completely at random.

A fit is the root mean square error of log(1 + count) over the hidden cells. The peer is
scikit-learn's KNNImputer on log counts, with its five neighbours.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import get_args

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.browsing import download, on_new_pages, product, visit, wait_for
from benchmarks.harness import Outcome, Timing, case, timed, timed_tempomix
from benchmarks.inputs import Input
from tempomix.experiment.example import as_experiment
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import ImputeMethod, Settings
from tempomix.imputation import complete
from tempomix.results.sweep import run_analysis
from tempomix.stats.imputation.scoring import root_mean_square
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.stats.simulation.missingness import mcar
from tempomix.studies.multiple_imputation.study import MULTIPLE_IMPUTATION
from tests.support.browser import settle
from tests.support.server import running_server

_MOST_MEGABYTES = 2000
_MOST_ERROR_RATIO_ON_FLY = 0.75
_AT_20_000_GENES = {
    "20,000 × 12": {"times": range(12), "n_replicates": 1},
    "20,000 × 48": {"n_conditions": 2},
}


def _gapped(truth: Experiment, seed: int) -> Experiment:
    lost = mcar(truth.values.shape, 0.1, np.random.default_rng([seed, 1]))
    return replace(truth, values=np.where(lost, np.nan, truth.values))


def _error(logs: np.ndarray, truth: Experiment, gapped: Experiment) -> float:
    return root_mean_square((logs - np.log1p(truth.values))[np.isnan(gapped.values)])


def _ours(truth: Experiment, gapped: Experiment, method: ImputeMethod) -> tuple[Timing, float]:
    timing = timed(lambda: complete(gapped, Settings(impute=method)))
    return timing, _error(np.log1p(timing.value.experiment.values), truth, gapped)


def _files(data: Input) -> tuple[Path, Path]:
    gapped, path = _gapped(data.experiment, data.seed), data.scratch / "gapped.tsv"
    names = [sample.name for sample in gapped.samples]
    matrix = pd.DataFrame(gapped.values, gapped.genes["gene"], names).astype("Int64")
    matrix.to_csv(path, sep="\t", na_rep="NA")
    return path, data.files[1]


def _memory(timing: Timing) -> str:
    return f"2 GB {'met' if (timing.megabytes or 0) <= _MOST_MEGABYTES else 'MISSED'}"


def by_method(data: Input, method: ImputeMethod) -> Outcome:
    timing, error = _ours(data.experiment, _gapped(data.experiment, data.seed), method)
    return Outcome(timing, f"error {error:.3f}; {_memory(timing)}")


def against_knn(data: Input, least_mean: float = 0, most_genes: int | None = None) -> Outcome:
    from sklearn.impute import KNNImputer

    if design := _AT_20_000_GENES.get(data.name):
        truth = as_experiment(realistic_experiment(20_000, **design, seed=data.seed))
    else:
        truth = data.experiment
    expressed = np.flatnonzero(truth.values.mean(axis=1) >= least_mean)
    rows = np.random.default_rng(data.seed).permutation(expressed)[:most_genes]
    truth = replace(truth, genes=truth.genes.iloc[rows], values=truth.values[rows])
    gapped = _gapped(truth, data.seed)

    timing, error = _ours(truth, gapped, "auto")
    peer = timed(lambda: KNNImputer().fit_transform(np.log1p(gapped.values)))
    ratio = error / (peer_error := _error(peer.value, truth, gapped))
    quality = f"{timing.value.method}: error {error:.3f}, {ratio:.3f} of the peer's"
    if data.name == "fly_embryo":
        quality += f"; 0.75 {'met' if ratio <= _MOST_ERROR_RATIO_ON_FLY else 'MISSED'}"
    return Outcome(timing, quality, "KNNImputer", peer, f"error {peer_error:.3f}")


for name in get_args(ImputeMethod):
    case(f"impute {name}", "Python")(partial(by_method, method=name))
_REAL = ("fly_embryo", "fission_stress", "zebrafish_mzsox")
case("impute auto against KNNImputer", "Python", _AT_20_000_GENES, target=1)(against_knn)
case("impute auto against KNNImputer", "Python", _REAL)(against_knn)
case("impute auto against KNNImputer, 4,000 genes of mean 5 or more", "Python", _REAL)(
    partial(against_knn, least_mean=5, most_genes=4000)
)


def from_the_shell(data: Input, method: str) -> Outcome:
    counts, samples = _files(data)
    out = data.scratch / "completed.tsv"
    timing = timed_tempomix(
        "impute", counts, "--samples", samples, "--out", out, "--method", method, repeats=1
    )
    return Outcome(timing, _memory(timing))


def over_rest(data: Input, kind: str, part: str, method: str = "auto") -> Outcome:
    """From the request to the download. The server keeps a study, so each has its own seed."""
    with running_server(data.scratch / "server") as server:
        server.wait_for_workers()
        dataset, seconds = server.upload(*_files(data)), []
        for seed in range(1 if method == "knn" else 3):
            started = perf_counter()
            study = server.client.post(
                f"/datasets/{dataset}/{kind}", json={"seed": seed, "impute": method}
            ).json()
            server.wait(f"/studies/{study['id']}")
            server.client.get(f"/{kind}/{study['id']}/{part}").raise_for_status()
            seconds.append(perf_counter() - started)
        return Outcome(Timing(float(np.median(seconds))))


def in_the_browser(data: Input, method: str | None) -> Outcome:
    """Fill the gaps and download the matrix or, with no method, compare them all."""

    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/datasets/{server.upload(*files)}")
        section = page.get_by_role("region", name="Missing values")
        section.scroll_into_view_if_needed()
        section.get_by_label("Fill with").select_option(method or "auto")
        settle(page)
        started = perf_counter()
        if method:
            section.get_by_role("button", name="Fill the gaps").click()
            wait_for(page, "a", "Completed matrix")
            download(page, section.get_by_role("link", name="Completed matrix"))
        else:
            section.get_by_role("button", name="Compare the methods").click()
            wait_for(page, "[aria-label^='Error of each'] .point")
        return perf_counter() - started

    files = _files(data)
    with product(data) as (server, browser):
        return Outcome(on_new_pages(browser, measure, repeats=1 if method == "knn" else 3))


case("comparison of imputation methods", "browser")(partial(in_the_browser, method=None))
for method in get_args(ImputeMethod):
    case(f"impute {method}", "browser")(partial(in_the_browser, method=method))
    case(f"impute {method}", "command line")(partial(from_the_shell, method=method))
    case(f"impute {method}", "REST")(
        partial(over_rest, kind="imputations", part="matrix", method=method)
    )
case("comparison of imputation methods", "REST")(
    partial(over_rest, kind="imputation-comparisons", part="figures/errors")
)


@case("map of missing cells", "REST")
def missing_map(data: Input) -> Outcome:
    with running_server(data.scratch / "server") as server:
        path = f"/datasets/{server.upload(*_files(data))}/missing/figures/map"
        timing = timed(lambda: server.client.post(path, json={}).raise_for_status())
        return Outcome(Timing(timing.seconds))


@case(f"multiple imputation, {MULTIPLE_IMPUTATION.n_repeats} draws", "Python")
def draws(data: Input) -> Outcome:
    result = run_analysis(_gapped(data.experiment, data.seed), Settings(clusters="6"))
    timing = timed(lambda: MULTIPLE_IMPUTATION.run_here(result, result.recommended))
    return Outcome(timing, f"{timing.value.genes['kept'].mean():.1%} kept")


@case(f"multiple imputation, {MULTIPLE_IMPUTATION.n_repeats} draws, after a fit", "command line")
def draws_from_the_shell(data: Input) -> Outcome:
    counts, samples = _files(data)
    files = counts, "--samples", samples, "--out", data.scratch / "out"
    return Outcome(
        timed_tempomix(
            "fit", *files, "--clusters", 6, "--draws", MULTIPLE_IMPUTATION.n_repeats, repeats=1
        )
    )


@case(f"multiple imputation, {MULTIPLE_IMPUTATION.n_repeats} draws", "REST")
def draws_over_rest(data: Input) -> Outcome:
    with running_server(data.scratch / "server") as server:
        analysis = server.analyse(server.upload(*_files(data)), clusters="6")
        url, started = f"/analyses/{analysis['id']}/fits/6/multiple-imputation", perf_counter()
        server.wait(f"/studies/{server.client.post(url).json()['id']}")
        server.client.get(f"{url}/genes.tsv").raise_for_status()
        return Outcome(Timing(perf_counter() - started))


@case(f"multiple imputation, {MULTIPLE_IMPUTATION.n_repeats} draws", "browser")
def draws_in_the_browser(data: Input) -> Outcome:
    def measure(page: Page) -> float:
        visit(page, f"{server.url}/#/analyses/{analysis['id']}/missing")
        started = perf_counter()
        page.get_by_role("button", name="Draw and refit").click()
        wait_for(page, "[aria-label^='How often genes keep'] .main-svg")
        return perf_counter() - started

    with product(data) as (server, browser):
        analysis = server.analyse(server.upload(*_files(data)), clusters="6")
        return Outcome(on_new_pages(browser, measure, repeats=1))
