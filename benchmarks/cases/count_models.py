"""The count models, their preparation and their algorithms."""

import sys
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.harness import Outcome, Timing, case, timed, timed_command, timed_r, timed_tempomix
from benchmarks.inputs import HUGE, LARGE, REAL, SMALL, TENTH, THESIS, Input
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.registry import ModelName
from tempomix.preparation import screen
from tempomix.preparation.prepared import Needs
from tempomix.results.result import Result
from tempomix.results.sweep import run_analysis
from tempomix.stats.mixture.family import expect, from_memberships
from tempomix.stats.mixture.information import uncertainty
from tempomix.stats.mixture.partitions import memberships_of


def settings_for(data: Input, **options: object) -> Settings:
    as_in_thesis = {"all_genes": True, "normalize": False} if data.name == THESIS else {}
    # No peer estimates stability, so only the default analysis is timed with it.
    like_peers = {} if options.get("clusters") == "auto" else {"min_stability": 0}
    return Settings.from_options(**{"clusters": "2-6", **like_peers, **as_in_thesis, **options})


def fitted(data: Input, **options: object) -> Timing:
    return timed(partial(run_analysis, data.experiment, settings_for(data, **options)), repeats=5)


def quality(data: Input, result: Result, labels: np.ndarray | None = None) -> str:
    """The ARI if the true clusters are the model's kind, or else how well the labels fit."""
    labels = result.recommended.labels if labels is None else labels
    if result.settings.model == "level" and data.name != THESIS:
        family = result.candidate_of(result.recommended, result.values).family
        kinds, labels = np.unique(labels, return_inverse=True)
        mixture = from_memberships(family, memberships_of(labels, len(kinds)))
        return f"log L {expect(family, mixture).log_likelihood / len(labels):.2f} a gene"
    if data.simulation:
        return data.agreement(result.prepared.rows, labels)
    genes = transformed(result)
    means = np.array([genes[labels == label].mean(axis=0) for label in labels[:2000]])
    return f"R² {1 - ((genes[:2000] - means) ** 2).mean() / genes.var(axis=0).mean():.3f}"


def transformed(result: Result) -> np.ndarray:
    """The clustered genes as a user would hand them to scikit-learn: log counts, or z-scores."""
    prepared = result.prepared
    counts = result.experiment.values[np.ix_(prepared.rows, prepared.layout.columns)]
    logs = np.log1p(counts / prepared.size_factors)
    if result.settings.model == "level":
        return logs
    return (logs - logs.mean(axis=1, keepdims=True)) / (logs.std(axis=1, keepdims=True) + 1e-9)


def sweep(model: str, data: Input) -> Outcome:
    ours = fitted(data, model=model)
    genes = transformed(ours.value)

    def peer_sweep() -> list[GaussianMixture]:
        options = {"covariance_type": "diag", "n_init": 5, "random_state": data.seed}
        return [GaussianMixture(n, **options).fit(genes) for n in range(2, 7)]

    peer = timed(peer_sweep, repeats=5)
    labels = peer.value[ours.value.recommended.n_clusters - 2].predict(genes)
    return Outcome(
        ours, quality(data, ours.value), "scikit-learn", peer, quality(data, ours.value, labels)
    )


def alone(data: Input, **options: object) -> Outcome:
    ours = fitted(data, **options)
    score = ours.value.recommended.score
    found = f"{score.n_clusters} clusters, log L {score.log_likelihood:,.1f}"
    has_truth = data.simulation and (data.name == THESIS or options.get("model") != "level")
    return Outcome(ours, f"{found}, {quality(data, ours.value)}" if has_truth else found)


case("pattern, 2-6", "Python", (SMALL, TENTH, LARGE, *REAL), 2)(partial(sweep, "pattern"))
case("level, 2-6", "Python", (THESIS, SMALL, TENTH, LARGE, *REAL), 2)(partial(sweep, "level"))
case("fold-change, 2-6", "Python")(partial(alone, model="fold-change"))
case("default analysis", "Python", (SMALL, LARGE, "human_tcell", HUGE))(
    partial(alone, clusters="auto")
)
for algorithm in ("auto", "em", "emqn5", "emqn10", "direct"):
    case(f"level, 2-6, {algorithm}", "Python", (THESIS, LARGE))(
        partial(alone, model="level", algorithm=algorithm)
    )


@case("level, 2-6, against flexmix", "Python", [THESIS], target=200)
def against_flexmix(data: Input) -> Outcome:
    ours, peer = fitted(data, model="level"), timed_r("flexmix.R", *data.files)
    labels = np.array(peer.value["labels"])
    peer_quality = data.agreement(np.arange(len(labels)), labels)
    return Outcome(ours, quality(data, ours.value), "flexmix", peer, peer_quality)


@case("pattern, 2-6, against c-means", "Python", (SMALL, LARGE, "fission_stress", "human_tcell"))
def against_cmeans(data: Input) -> Outcome:
    ours = fitted(data)
    np.savetxt(data.scratch / "values.tsv", transformed(ours.value), fmt="%.6g")
    peer = timed_r("cmeans.R", data.scratch / "values.tsv")
    labels = np.array(peer.value["labels"][ours.value.recommended.n_clusters - 2])
    return Outcome(
        ours, quality(data, ours.value), "e1071 cmeans", peer, quality(data, ours.value, labels)
    )


def screened(data: Input) -> Timing:
    needs = Needs(by_shape=True, curve="points")
    return timed(partial(screen, data.experiment, Settings(adjust_batch=False), needs))


@case("size factors, dispersions, test", "Python", (SMALL, LARGE, *REAL[:3]), target=3)
def against_edger(data: Input) -> Outcome:
    ours = screened(data)
    peer = timed_r("edger.R", *data.files)
    n_changing = np.count_nonzero(ours.value.q_values <= 0.05)
    return Outcome(
        ours, f"{n_changing:,} change", "edgeR", peer, f"{peer.value['changing']:,} change"
    )


@case("tests of time, condition, interaction", "Python", REAL[:3], target=10)
def conditions_against_edger(data: Input) -> Outcome:
    ours = screened(data)
    peer = timed_r("edger_conditions.R", *data.files)
    n_ours, n_theirs = np.sum(ours.value.tests.q_interaction <= 0.05), peer.value["interaction"]
    return Outcome(ours, f"{n_ours:,} interactions", "edgeR", peer, f"{n_theirs:,} interactions")


def ten_times(data: Input, **options: object) -> Outcome:
    """At most 11 times the time and the memory, and 1 GB."""
    seconds, megabytes, _ = fitted(Input(TENTH, data.seed, data.scratch), **options)
    whole = fitted(data, **options)
    assert megabytes and whole.megabytes
    return Outcome(
        whole,
        f"{megabytes:.0f} MB at a tenth",
        "11 × the time of a tenth",
        Timing(11 * seconds),
        is_as_good=whole.megabytes <= min(11 * megabytes, 1000),
    )


for feature, options in {
    **{f"{model}, 2-6": {"model": model} for model in get_args(ModelName)},
    "default analysis": {"clusters": "auto"},
}.items():
    case(f"{feature}, ten times the genes", "Python", [LARGE], 1)(partial(ten_times, **options))


@case("standard errors, 6 clusters", "Python")
def standard_errors(data: Input) -> Outcome:
    result = run_analysis(data.experiment, Settings(clusters="6"))
    family = result.candidate_of(result.recommended, result.values).family
    return Outcome(timed(partial(uncertainty, family, expect(family, result.recommended.mixture))))


@case("tempomix fit, 2-6", "command line", (SMALL, "human_tcell"))
@case("tempomix fit, 2-6", "command line", [LARGE], target=2)
def whole_process(data: Input) -> Outcome:
    (counts, samples), out = data.files, data.scratch / "out"
    like_peer = ("--clusters", "2-6", "--min-stability", 0)
    ours = timed_tempomix("fit", counts, "--samples", samples, *like_peer, "--out", out)
    result = run_analysis(data.experiment, Settings(clusters="2-6", min_stability=0))
    np.save(out / "rows.npy", result.prepared.rows)
    script = Path(__file__).parents[1] / "peers" / "sklearn_script.py"
    peer = timed_command(sys.executable, script, counts, out / "rows.npy", out / "peer.tsv")
    labels = np.loadtxt(out / "peer.tsv", usecols=1, skiprows=1, delimiter="\t")
    return Outcome(
        ours, quality(data, result), "pandas, scikit-learn", peer, quality(data, result, labels)
    )


@case("tempomix --help", "command line", ["none"])
def help_text(_: Input) -> Outcome:
    return Outcome(timed_tempomix("--help"))
