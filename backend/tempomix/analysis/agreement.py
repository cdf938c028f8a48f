"""How well each gene follows the fitted curves."""

from typing import NamedTuple

import numpy as np

from tempomix.analysis.result import Fit, Result
from tempomix.analysis.scales import additive, model_scale
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.profiles import correlations, distances

LEAST_CORRELATION = 0.5
FARTHEST = 3
"""In multiples of the median distance of a cluster's genes from its curve."""


class Agreement(NamedTuple):
    """Both are (n_clustered,). A posterior only ranks the clusters; these say if any is close."""

    correlation: FloatArray
    """With the curve of the gene's likeliest cluster."""
    fits_no_cluster: BoolArray


def agreement(result: Result, fit: Fit) -> Agreement:
    genes, curves = additive(result, result.prepared.scaled), additive(result, fit.curves)
    likeliest = fit.posteriors.argmax(axis=1)
    correlation = correlations(genes, curves)
    if model_scale(result) == "shape":
        is_close = correlation >= LEAST_CORRELATION
    else:
        # These models have flat clusters too, with which a correlation means nothing.
        distance = distances(genes, curves)
        members = [distance[likeliest == k, k] for k in range(fit.n_clusters)]
        typical = np.array([np.nanmedian(own) if len(own) else 0 for own in members])
        is_close = distance <= FARTHEST * typical + 1e-6
    return Agreement(correlation[np.arange(len(genes)), likeliest], is_close.sum(axis=1) == 0)


def misfit_rule(result: Result) -> str:
    if model_scale(result) == "shape":
        return f"Its correlation with every cluster's curve is under {LEAST_CORRELATION}."
    return f"It lies over {FARTHEST} times as far from every curve as that cluster's typical gene."
