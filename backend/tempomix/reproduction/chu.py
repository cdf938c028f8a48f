"""Chapters 2 and 3 of Chu (2014), and the coverage of our intervals."""

from itertools import product
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings, StartName
from tempomix.python_api.fitting import fit
from tempomix.reproduction import Reproduction, Setting, tabulate
from tempomix.results.result import Fit, Result
from tempomix.results.sweep import run_analysis
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.simulation.counts import (
    THESIS_CURVES,
    THESIS_DESIGNS,
    Simulation,
    realistic_experiment,
    thesis_design,
)

Rows = list[dict[str, Any]]
SIZES = (10, 5, 2)
HYBRIDS = ("em", "emqn5", "emqn10")
AS_IN_THESIS = {"tolerance": 1e-4, "max_iterations": 1000, "min_size": 0.1, "max_size": 20}
_TWO_CLUSTER_START = [[2, -0.5, 0, 0.1], [2, -0.48, 0, 0.1]]


def two_clusters(setting: Setting) -> pd.DataFrame:
    """The 16 two-cluster settings, from the thesis's start (section 2.3.3)."""
    cases = [name for name in THESIS_DESIGNS if name.startswith("case")]
    runs = tabulate(_two_clusters, product(cases, (*SIZES, 0.5), setting.seeds(100)))
    return _means(runs, "design", "s", "algorithm")


def four_clusters(setting: Setting) -> pd.DataFrame:
    """Four clusters under each algorithm, and under the Poisson model (section 2.3.3)."""
    return _means(tabulate(_four_clusters, product(SIZES, setting.seeds(500))), "s", "fit")


def number_of_clusters(setting: Setting) -> pd.DataFrame:
    """How often BIC finds 4 among 2 to 6 clusters (table 2.9)."""
    return _means(tabulate(_number_of_clusters, product(SIZES, setting.seeds(500))), "s")


def starts(setting: Setting) -> pd.DataFrame:
    """The 13 starts and ours, each followed by EM (tables 3.2 to 3.7)."""
    runs = tabulate(_from_start, product(SIZES, get_args(StartName), setting.seeds(500)))
    return _means(runs, "s", "start")


def short_runs(setting: Setting) -> pd.DataFrame:
    """The sEM start alone at s = 10, to be timed (table 3.1)."""
    return _means(tabulate(_from_start, product([10], ["sEM"], setting.seeds(500))), "s", "start")


def coverage(setting: Setting) -> pd.DataFrame:
    """How often 95% intervals hold the truth."""
    level = tabulate(_level_coverage, product(SIZES, setting.seeds(500)))
    pattern = tabulate(_pattern_coverage, product((0, 0.2), (3, 2, 1), setting.seeds(100)))
    return _means(pd.concat([level, pattern]), "intervals", "data")


def fly(setting: Setting) -> pd.DataFrame:
    """BIC for 2 to 6 clusters on 542 fly embryo genes drawn at random (table 2.11)."""
    folder = setting.folder_of("fly_embryo")
    files = folder / "counts.tsv.gz", folder / "samples.tsv"
    changing = fit(*files, clusters=1).genes.dropna(subset="cluster")
    genes = list(changing["gene"].sample(542, random_state=0))
    options = {"model": "level", "clusters": "2-6", "genes": genes, **AS_IN_THESIS}
    tables = {name: fit(*files, algorithm=name, **options).bic for name in HYBRIDS}
    columns = {name: table.set_index("n_clusters")["bic"] for name, table in tables.items()}
    return pd.DataFrame(columns).round(1).reset_index()


STUDIES: dict[str, Reproduction] = {
    "two-clusters": two_clusters,
    "four-clusters": four_clusters,
    "number-of-clusters": number_of_clusters,
    "starts": starts,
    "sEM": short_runs,
    "coverage": coverage,
    "fly": fly,
}


def _two_clusters(design: str, size: float, seed: int) -> Rows:
    data, rows = thesis_design(design, size, seed=seed), []
    for algorithm in HYBRIDS:
        start = {"start": "True", "start_values": _TWO_CLUSTER_START}
        result = _level(data, seed, clusters=2, algorithm=algorithm, **start, **AS_IN_THESIS)
        estimates = _by_true_cluster(result, data, "estimate")
        # The thesis leaves out fits that are not identifiable or whose size is near its bound.
        kept = result.recommended.score.identifiable and estimates[:, -1].max() < 19.5
        found = {"proportion": estimates[0, 0], "size": estimates[:, -1].mean()} if kept else {}
        labels = {"design": design, "s": size, "algorithm": algorithm, "kept": kept}
        rows.append(labels | found | _accuracy(result, data))
    return rows


def _four_clusters(size: float, seed: int) -> Rows:
    data = thesis_design(size=size, seed=seed)
    fits: dict[str, dict[str, Any]] = {
        name: {"algorithm": name, **AS_IN_THESIS} for name in HYBRIDS
    }
    fits |= {"default": {}, "poisson": {"distribution": "poisson"}}
    return [
        {"s": size, "fit": name} | _accuracy(_level(data, seed, clusters=4, **options), data)
        for name, options in fits.items()
    ]


def _number_of_clusters(size: float, seed: int) -> Rows:
    result = _level(thesis_design(size=size, seed=seed), seed, clusters="2-6")
    criteria = {f"BIC at {fit.n_clusters}": fit.score.bic for fit in result.fits}
    return [
        {"s": size, "finds 4": result.fits[result.recommendation.best_bic].n_clusters == 4}
        | criteria
    ]


def _from_start(size: float, start: str, seed: int) -> Rows:
    data = thesis_design(size=size, seed=seed)
    given = {"start_values": _truth(size)[:, 1:].tolist()} if start == "True" else {}
    result = _level(data, seed, clusters=4, algorithm="em", start=start, **given, **AS_IN_THESIS)
    return [{"s": size, "start": start} | _accuracy(result, data)]


def _level_coverage(size: float, seed: int) -> Rows:
    data = thesis_design(size=size, seed=seed, fixed_sizes=False)
    result = _level(data, seed, clusters=4)
    misses = np.abs(_by_true_cluster(result, data, "estimate") - _truth(size))
    errors = _by_true_cluster(result, data, "standard_error")
    # An interval that is missing, as for a size at its bound, counts as a miss.
    covered = (misses <= 1.96 * errors).mean()
    return [{"intervals": "level's parameters", "data": f"s = {size}", "covered": covered}]


def _pattern_coverage(shift: float, n_replicates: int, seed: int) -> Rows:
    data = realistic_experiment(n_replicates=n_replicates, sample_shift=shift, seed=seed)
    found = run_analysis(
        as_experiment(data), Settings(clusters="6", min_stability=0, seed=seed)
    ).recommended
    truth = _mean_shapes(data)
    truth = truth[(found.curves @ truth.T).argmax(axis=1)].ravel()
    covered = (
        (found.trajectories["lower"] <= truth) & (truth <= found.trajectories["upper"])
    ).mean()
    intervals = "pattern's bands" + ", samples shifted" * bool(shift)
    return [{"intervals": intervals, "data": f"{n_replicates} replicates", "covered": covered}]


def _mean_shapes(data: Simulation) -> FloatArray:
    """What a band is meant to cover: the mean of the members' true standardised log profiles."""
    profiles, labels = data.profiles[data.labels > 0], data.labels[data.labels > 0]
    shapes = (profiles - profiles.mean(axis=1, keepdims=True)) / profiles.std(axis=1, keepdims=True)
    return np.array([shapes[labels == label].mean(axis=0) for label in np.unique(labels)])


def _level(data: Simulation, seed: int, **options: Any) -> Result:
    settings = Settings(
        model="level", all_genes=True, normalize=False, min_stability=0, seed=seed, **options
    )
    return run_analysis(as_experiment(data), settings)


def _truth(size: float) -> FloatArray:
    """The proportion, b0, b1, b2 and size of each of the four clusters."""
    design = THESIS_DESIGNS["four-clusters"]
    return np.array(
        [[n / sum(design.values()), *THESIS_CURVES[name], size] for name, n in design.items()]
    )


def _pairing(found: Fit, truth: IntArray) -> tuple[IntArray, float]:
    """The fitted cluster that best matches each true one, and the share of genes so placed."""
    padding = np.arange(1, found.n_clusters + 1)  # so that an empty cluster has its column
    table = contingency_matrix([*truth, *padding], [*found.labels, *padding]) - np.eye(len(padding))
    rows, columns = linear_sum_assignment(table, maximize=True)
    return columns, table[rows, columns].sum() / len(truth)


def _by_true_cluster(result: Result, data: Simulation, column: str) -> FloatArray:
    found = result.recommended
    values = found.parameters[column].to_numpy().reshape(found.n_clusters, -1)
    return values[_pairing(found, data.labels[result.prepared.rows])[0]]


def _accuracy(result: Result, data: Simulation) -> dict[str, float]:
    found, truth = result.recommended, data.labels[result.prepared.rows]
    return {
        "ARI": adjusted_rand_score(truth, found.labels),
        "correct": _pairing(found, truth)[1],
        "identifiable": found.score.identifiable,
        "iterations": found.score.iterations,
    }


def _means(runs: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return runs.groupby(list(keys), sort=False).mean().reset_index()
