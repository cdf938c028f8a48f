"""Checks on a fit: whether the counts scatter as it assumes, and whether algorithms agree."""

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Algorithm, Settings
from tempomix.models.model import Means
from tempomix.preparation.prepared import PSEUDOCOUNT
from tempomix.results.provenance import settings_as_fitted
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray

COMPARED_ALGORITHMS: tuple[Algorithm, ...] = ("em", "emqn5", "emqn10")
_MOST_BINS, _VALUES_PER_BIN = 30, 50
_MOST_GENES = 10_000
_LEAST_POSTERIOR = 1e-3


def settings_to_compare(result: Result) -> dict[Algorithm, Settings]:
    """The same analysis, over the same numbers of clusters, with EM and each hybrid."""
    if "quasi-newton" not in result.model.capabilities:
        raise InputError(
            f"The {result.settings.model} model is fitted by EM alone, "
            "so there is nothing to compare."
        )
    if result.edits:
        raise InputError("Compare the algorithms on the analysis that this one was edited from.")
    settings = settings_as_fitted(result)
    return {name: settings.model_copy(update={"algorithm": name}) for name in COMPARED_ALGORITHMS}


def mean_variance_table(result: Result, fit: Fit) -> pd.DataFrame:
    """The scatter of counts about their fitted means, in bins of that mean.

    A value is a gene's mean normalised count at one time point, weighted by its posterior. The
    columns are mean, observed, fitted and poisson (three variances), and n_values.
    """
    if "mean-variance" not in result.model.capabilities:
        raise InputError(
            f"The {result.settings.model} model does not tie the variance to the mean."
        )
    if result.prepared.cluster_on == "difference":
        raise InputError("Clusters of differences do not predict a gene's counts.")
    prepared, design = result.prepared, result.prepared.layout.design
    genes = np.arange(0, len(prepared.rows), -(-len(prepared.rows) // _MOST_GENES))
    rows = prepared.rows[genes]
    seen = np.isfinite(result.experiment.values[rows][:, prepared.layout.columns])
    in_group = design.group_of_sample[:, None] == np.arange(design.n_groups)
    depths = (seen * prepared.size_factors) @ in_group
    depths[depths == 0] = np.nan
    # Averaging replicates leaves this share of a sample's dispersion.
    shares = (seen * prepared.size_factors**2) @ in_group / depths**2
    counts = np.exp2(prepared.profiles[rows], dtype=float) - PSEUDOCOUNT

    parts = []
    for cluster, weights in enumerate(fit.posteriors[genes].T):
        own = np.flatnonzero(weights > _LEAST_POSTERIOR)
        theirs = Means(genes[own], result.scaled[genes[own]], counts[own], depths[own], shares[own])
        means, dispersions, freedom = result.model.moments(prepared, fit, cluster, theirs)
        with np.errstate(invalid="ignore", divide="ignore"):
            poisson = 1 / (means * depths[own])
            observed = (counts[own] / means - 1) ** 2 / freedom
        columns = (weights[own, None], means, observed, poisson + dispersions, poisson)
        parts.append(np.stack(np.broadcast_arrays(*columns)).reshape(len(columns), -1))
    values = np.hstack(parts)
    return _binned(*values[:, np.isfinite(values).all(axis=0) & (values[1] > 0.01)])


def _binned(weights: FloatArray, means: FloatArray, *relative: FloatArray) -> pd.DataFrame:
    """Variances are averaged relative to the squared mean, so that no gene dominates its bin."""
    logs = np.log(means)
    n_bins = int(np.clip(weights.sum() // _VALUES_PER_BIN, 1, _MOST_BINS))
    bins = np.digitize(logs, np.histogram_bin_edges(logs, n_bins)[1:-1])
    sizes = np.bincount(bins, weights)
    kept = sizes >= min(_VALUES_PER_BIN / 5, sizes.max(initial=0))

    def average(values: FloatArray) -> FloatArray:
        return np.bincount(bins, weights * values)[kept] / sizes[kept]

    centres = np.exp(average(logs))
    names = ("observed", "fitted", "poisson")
    variances = {name: average(of) * centres**2 for name, of in zip(names, relative, strict=True)}
    return pd.DataFrame({"mean": centres, **variances, "n_values": sizes[kept].round().astype(int)})
