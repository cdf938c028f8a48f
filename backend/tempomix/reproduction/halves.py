"""Whether what is predicted to repeat does: in halves of real experiments, and in simulations."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.python_api.fitting import fit
from tempomix.reproduction import Reproduction, Setting, tabulate
from tempomix.results.repeats import SimulatedRepeats
from tempomix.results.result import Result
from tempomix.results.sweep import run_analysis
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.baselines import Partitions, fuzzy_c_means, k_means
from tempomix.stats.numerics.profiles import standardized
from tempomix.stats.numerics.threads import single_threaded_blas
from tempomix.stats.simulation.counts import realistic_experiment
from tempomix.stats.stability import CORE, recovery

_NUMBERS = range(2, 13)
_SEEDS = range(3)


class Halving(NamedTuple):
    """The halves are queries of the sample sheet."""

    dataset: str
    first: str
    second: str
    calibrated: bool = False


def _replicates(dataset: str, first: list[str], second: list[str], only: str = "") -> Halving:
    return Halving(dataset, f"replicate in {first}{only}", f"replicate in {second}{only}")


def _donors(first: list[str], second: list[str]) -> Halving:
    return _replicates("human_tcell", first, second)._replace(calibrated=True)


HALVINGS = {
    "fission, wt : mut": Halving("fission_stress", "condition == 'wt'", "condition == 'mut'", True),
    "T cells, 1 2 : 3 4": _donors(["D1", "D2"], ["D3", "D4"]),
    "T cells, 1 3 : 2 4": _donors(["D1", "D3"], ["D2", "D4"]),
    "T cells, 1 4 : 2 3": _donors(["D1", "D4"], ["D2", "D3"]),
    "zebrafish WT, 2 : 1": _replicates(
        "zebrafish_mzsox", ["B1", "B2"], ["B3"], " and condition == 'WT'"
    ),
    "E. coli, 2 : 1": _replicates("ecoli_osmotic", ["A", "C"], ["D"]),
    "Arabidopsis, 2 : 1": _replicates("arabidopsis_diurnal", ["R1", "R2"], ["R3"]),
    "C. glabrata, 1 : 1": _replicates(
        "cglabrata_phosphate", ["1"], ["2"], " and time in [0, 20, 30, 45, 60, 120, 180]"
    ),
}


def split_half(setting: Setting) -> pd.DataFrame:
    """The clusters of one half of an experiment, against those of the other half."""
    folders = {name: setting.folder_of(halving.dataset) for name, halving in HALVINGS.items()}
    return pd.DataFrame(
        {"halves": name, "calibrated on": halving.calibrated}
        | compare_halves(*halves_of(folders[name], halving))
        for name, halving in HALVINGS.items()
    )


def distinct_clusters(setting: Setting) -> pd.DataFrame:
    """How often the true number of distinct simulated clusters is recommended."""
    runs = tabulate(_true_number, product(range(3, 13), setting.seeds(20)))
    return runs.groupby("clusters", as_index=False).mean()


class Half(NamedTuple):
    counts: pd.DataFrame
    samples: pd.DataFrame


def halves_of(folder: Path, halving: Halving) -> Iterator[Half]:
    counts = pd.read_table(folder / "counts.tsv.gz", index_col=0)
    sheet = pd.read_table(folder / "samples.tsv", dtype={"replicate": str})
    for query in (halving.first, halving.second):
        samples = sheet.query(query)
        yield Half(counts[samples["sample"]], samples)


@single_threaded_blas()
def compare_halves(first: Half, second: Half) -> dict[str, Any]:
    """The first half has the default analysis, and the second is fitted on the same genes."""
    recommended = [fit(*first, seed=seed).n_clusters for seed in _SEEDS]
    n_chosen = recommended[0]
    options = {"clusters": f"1-{max(_NUMBERS[-1], n_chosen)}", "min_stability": 0}
    one = fit(*first, **options).result
    other = fit(*second, genes=list(first.counts.index[one.prepared.rows]), **options).result
    # A half with fewer replicates is noisier, which the prediction for it must allow for.
    ratio = len(first.samples) / len(second.samples)
    repeats = SimulatedRepeats(one.prepared, one.values, one.settings, relative_noise=ratio)
    candidate = one.candidate_of(one.recommended, one.values)

    rows = {}
    for n_clusters in {*_NUMBERS, n_chosen}:
        labels, theirs = one.fit_with(n_clusters).labels, other.fit_with(n_clusters).labels
        real = recovery(labels, [_aligned(theirs, other, one)], n_clusters)
        predicted = repeats.recovery(candidate, labels, n_clusters)
        is_core = predicted.gene_shares >= CORE
        rows[n_clusters] = {
            "predicted": predicted.overall,
            "real": real.overall,
            "core": is_core.mean(),
            "core returned": real.gene_shares[is_core].sum() / max(is_core.sum(), 1),
        }
    errors = np.array([rows[n]["predicted"] - rows[n]["real"] for n in _NUMBERS])
    return {
        "clusters by seed": " ".join(map(str, recommended)),
        **rows[n_chosen],
        "k-means": _overlap_by(k_means, one, other, n_chosen),
        "c-means": _overlap_by(fuzzy_c_means, one, other, n_chosen),
        "bias, 2-12": errors.mean(),
        "error, 2-12": np.abs(errors).mean(),
    }


def _overlap_by(
    baseline: Callable[[FloatArray, range, int], Partitions],
    one: Result,
    other: Result,
    n_clusters: int,
) -> float:
    """The real overlap of a heuristic's clusters of standardised log profiles."""
    profiles = (standardized(r.prepared.profiles[r.prepared.rows]) for r in (one, other))
    labels, theirs = (next(baseline(p, range(n_clusters, n_clusters + 1), 0)) for p in profiles)
    assert labels is not None
    assert theirs is not None
    return recovery(labels, [_aligned(theirs, other, one)], n_clusters).overall


def _aligned(labels: IntArray, source: Result, target: Result) -> IntArray:
    """For the target's clustered genes; 0 where the source did not cluster one."""
    by_row = np.zeros(len(source.prepared.status), int)
    by_row[source.prepared.rows] = labels
    return by_row[target.prepared.rows]


def _true_number(n_clusters: int, seed: int) -> list[dict[str, Any]]:
    experiment = as_experiment(realistic_experiment(n_clusters=n_clusters, seed=seed))
    default, by_bic = (
        run_analysis(experiment, settings).recommended.n_clusters == n_clusters
        for settings in (Settings(seed=seed), Settings(seed=seed, min_stability=0))
    )
    return [{"clusters": n_clusters, "default": default, "BIC alone": by_bic}]


STUDIES: dict[str, Reproduction] = {
    "split-half": split_half,
    "distinct-clusters": distinct_clusters,
}
