"""Chapter 4 of Chu (2014): how well missing cells are filled, and what that does to clusters."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from tempomix.experiment.example import as_experiment
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.imputation import complete
from tempomix.imputation.methods import DESCRIPTIONS
from tempomix.io.dataset import read_dataset
from tempomix.reproduction import Reproduction, Setting, tabulate
from tempomix.results.sweep import run_analysis
from tempomix.stats.arrays import FloatArray
from tempomix.stats.imputation.scoring import relative_error
from tempomix.stats.simulation.counts import thesis_design
from tempomix.stats.simulation.missingness import MECHANISMS

Rows = list[dict[str, Any]]
_SHARES = (0.05, 0.1, 0.15, 0.2, 0.25)
_LEVEL = {"model": "level", "normalize": False, "all_genes": True, "rank": 2}
_NEIGHBORS = {"mcar": 75, "mar": 60}
"""The thesis's best on simulated data, as is rank 2."""
_FLY_NEIGHBORS = {"mcar": 15, "mar": 20}


def errors(setting: Setting) -> pd.DataFrame:
    """Each method's error by share missing, at s = 2 (tables 4.1, 4.2, 4.11 and 4.12)."""
    return _by_share(tabulate(_simulated_errors, product(MECHANISMS, _SHARES, setting.seeds(500))))


def tuning(setting: Setting) -> pd.DataFrame:
    """The error of knn by its neighbours and of svd by its rank (figures 4.2 to 4.9)."""
    return _by_share(tabulate(_tuning, product(MECHANISMS, _SHARES, setting.seeds(500))))


def agreement(setting: Setting) -> pd.DataFrame:
    """The ARI of four clusters after each method, and after none (tables 4.5 to 4.10)."""
    items = product(MECHANISMS, (0.01, 0.05, 0.1), setting.seeds(100))
    return _by_share(tabulate(_agreement, items))


def fly_errors(setting: Setting) -> pd.DataFrame:
    """Each method's error on 542 fly embryo genes drawn at random (tables 4.3 and 4.4)."""
    folder = setting.folder_of("fly_embryo")
    dataset = read_dataset(folder / "counts.tsv.gz", folder / "samples.tsv")
    fly = build_experiment(dataset, Settings())
    expressed = np.flatnonzero(fly.values.mean(axis=1) >= 5)
    rows = np.random.default_rng(0).choice(expressed, 542, replace=False)
    genes = replace(fly, genes=fly.genes.iloc[rows], values=fly.values[rows])
    return _by_share(
        tabulate(_fly_errors, product([genes], MECHANISMS, _SHARES, setting.seeds(500)))
    )


STUDIES: dict[str, Reproduction] = {
    "imputation-errors": errors,
    "imputation-tuning": tuning,
    "imputation-clusters": agreement,
    "imputation-fly": fly_errors,
}


def _simulated_errors(mechanism: str, share: float, seed: int) -> Rows:
    methods = _every_method(_NEIGHBORS[mechanism])
    return _errors(as_experiment(thesis_design(size=2, seed=seed)), methods, mechanism, share, seed)


def _fly_errors(genes: Experiment, mechanism: str, share: float, seed: int) -> Rows:
    return _errors(genes, _every_method(_FLY_NEIGHBORS[mechanism]), mechanism, share, seed)


def _tuning(mechanism: str, share: float, seed: int) -> Rows:
    methods = {f"knn, k = {k}": Settings(impute="knn", neighbors=k) for k in (5, 15, 30, 75, 100)}
    methods |= {f"svd, k = {k}": Settings(impute="svd", rank=k) for k in range(1, 5)}
    return _errors(as_experiment(thesis_design(size=2, seed=seed)), methods, mechanism, share, seed)


def _errors(
    truth: Experiment, methods: dict[str, Settings], mechanism: str, share: float, seed: int
) -> Rows:
    gapped = _gapped(truth, mechanism, share, seed)
    lost = np.isnan(gapped.values)
    found = {
        name: relative_error(_completed(gapped, settings)[lost], truth.values[lost])
        for name, settings in methods.items()
    }
    return _rows(mechanism, share, found)


def _agreement(mechanism: str, share: float, seed: int) -> Rows:
    data = thesis_design(size=2, seed=seed)
    truth = as_experiment(data)
    gapped = _gapped(truth, mechanism, share, seed)

    def ari(values: FloatArray) -> float:
        settings = Settings.from_options(**_LEVEL, clusters=4, min_stability=0, seed=seed)
        result = run_analysis(replace(truth, values=np.rint(values)), settings)
        # A gene with nothing observed is not clustered. It is scored as in the likeliest cluster.
        labels = np.full(len(values), result.recommended.proportions.argmax() + 1)
        labels[result.prepared.rows] = result.recommended.labels
        return adjusted_rand_score(data.labels, labels)

    matrices = {"nothing missing": truth.values, "nothing filled": gapped.values}
    matrices |= {name: _completed(gapped, chosen) for name, chosen in _every_method(60).items()}
    return _rows(mechanism, share, {name: ari(values) for name, values in matrices.items()})


def _every_method(neighbors: int) -> dict[str, Settings]:
    return {
        method: Settings.from_options(**_LEVEL, impute=method, neighbors=neighbors)
        for method in DESCRIPTIONS
    }


def _gapped(truth: Experiment, mechanism: str, share: float, seed: int) -> Experiment:
    lost = MECHANISMS[mechanism](truth.values.shape, share, np.random.default_rng([seed, 1]))
    return replace(truth, values=np.where(lost, np.nan, truth.values))


def _completed(gapped: Experiment, settings: Settings) -> FloatArray:
    return complete(gapped, settings).experiment.values


def _rows(mechanism: str, share: float, values: dict[str, float]) -> Rows:
    return [
        {"mechanism": mechanism.upper(), "method": name, "share": f"{share:.0%}", "value": value}
        for name, value in values.items()
    ]


def _by_share(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.pivot_table("value", ["mechanism", "method"], "share", sort=False)
    return means.rename_axis(columns=None).reset_index()
