"""The studies in Ruzzo's slides on Yeung et al. (2001)."""

from dataclasses import replace
from itertools import product
from typing import Any, get_args

import numpy as np
import pandas as pd

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Covariance, Settings
from tempomix.python_api.analysis import Analysis
from tempomix.python_api.comparison import compare
from tempomix.python_api.fitting import fit
from tempomix.reproduction import Reproduction, Setting, tabulate
from tempomix.results.sweep import run_analysis
from tempomix.stats.baselines import cast
from tempomix.stats.numerics.threads import single_threaded_blas
from tempomix.stats.rand import rand_indices
from tempomix.stats.simulation.classes import SLIDE_DESIGNS, Classes, gaussian_design
from tempomix.stats.simulation.counts import Simulation
from tempomix.stats.stability import cross_table

Rows = list[dict[str, Any]]
_SLIDES_EXAMPLE = [[2, 0, 0, 0], [0, 0, 0, 3], [1, 4, 0, 0], [1, 1, 7, 1]]
_GENERATED_BY = {"resampled": "VVI", "gaussian-mixture": "VVV"}
_PHASES = 5


def rand_example(_: Setting) -> pd.DataFrame:
    """The slides' worked example of the Rand index."""
    rand, adjusted = rand_indices(np.array(_SLIDES_EXAMPLE))
    return pd.DataFrame([{"Rand": rand, "ARI": adjusted}])


def yeast(setting: Setting) -> pd.DataFrame:
    """The standardised yeast cell cycle against its five phases, and each method's best BIC."""
    folder = setting.folder_of("yeast_cho384")
    analysis = fit(
        folder / "values.tsv.gz", folder / "samples.tsv", clusters="2-10", min_stability=0
    )
    rivals = compare(analysis, folder / "labels.tsv").rivals
    likelihoods = analysis.bic.query(f"n_clusters == {_PHASES}")
    likelihoods = likelihoods.set_index("gaussian " + likelihoods["covariance"])["log_likelihood"]
    at_phases = rivals.query(f"n_clusters == {_PHASES}").set_index("method")
    best = rivals.dropna().sort_values("bic").groupby("method").last()
    columns = {
        "log-likelihood at 5": likelihoods,
        "ARI at 5": at_phases["ari"],
        "BIC at 5": at_phases["bic"],
        "clusters at best BIC": best["n_clusters"],
        "best BIC": best["bic"],
        "ARI there": best["ari"],
    }
    return pd.DataFrame(columns, index=at_phases.index).reset_index()


def synthetic(setting: Setting) -> pd.DataFrame:
    """The slides' two synthetic designs: what BIC picks, and the right model against CAST."""
    sources: dict[str, Classes | None] = {"stand-in": None}
    if setting.data:
        folder = setting.folder_of("yeast_cho384")
        values = pd.read_csv(folder / "values.tsv.gz", sep="\t", index_col=0).to_numpy()
        labels = pd.read_csv(folder / "labels.tsv", sep="\t")["label"].to_numpy()
        sources["yeast"] = Classes(values, labels)
    runs = tabulate(_imitation, product(sources.items(), SLIDE_DESIGNS, setting.seeds(100)))
    return runs.groupby(["classes", "design"], sort=False, as_index=False).mean()


def structures(setting: Setting) -> pd.DataFrame:
    """How often BIC picks the structure and number of clusters that made the data."""
    runs = tabulate(_structure, product(get_args(Covariance), setting.seeds(100)))
    return runs.groupby("structure", sort=False, as_index=False).mean()


def _imitation(source: tuple[str, Classes | None], design: str, seed: int) -> Rows:
    data = SLIDE_DESIGNS[design](seed=seed, source=source[1])
    n_classes = len(data.curves)
    with single_threaded_blas():
        partitions = list(cast(data.counts, range(n_classes, n_classes + 1), seed))
    found = [_ari(data, labels) for labels in partitions if labels is not None]
    scores = _scores(data, _GENERATED_BY[design], seed)
    return [{"classes": source[0], "design": design, **scores, "CAST ARI": (found or [np.nan])[0]}]


def _structure(structure: str, seed: int) -> Rows:
    data = gaussian_design(seed=seed, structure=structure)
    return [{"structure": structure, **_scores(data, structure, seed)}]


def _scores(data: Simulation, structure: str, seed: int) -> dict[str, float]:
    experiment = replace(as_experiment(data), value_kind="continuous")
    result = run_analysis(experiment, Settings(transform="none", min_stability=0, seed=seed))
    chosen, n_classes = result.recommended.score, len(data.curves)
    right = Analysis(result, result.fit_with(n_classes, structure))
    return {
        "right structure": chosen.covariance == structure,
        "right number": chosen.n_clusters == n_classes,
        "both": (chosen.covariance, chosen.n_clusters) == (structure, n_classes),
        "ARI": _ari(data, right.genes["cluster"].to_numpy(int, na_value=0)),
    }


def _ari(data: Simulation, labels: np.ndarray) -> float:
    n_classes = len(data.curves)
    return rand_indices(cross_table(data.labels, labels, n_classes, n_classes)).adjusted


STUDIES: dict[str, Reproduction] = {
    "rand-example": rand_example,
    "yeast": yeast,
    "synthetic": synthetic,
    "structures": structures,
}
