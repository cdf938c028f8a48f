"""How well each gene follows the fitted curves."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from tempomix.results.result import Fit, Result
from tempomix.results.scales import additive
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.profiles import correlations, distances

LEAST_CORRELATION = 0.5
FARTHEST = 3
"""In multiples of the median distance of a cluster's genes from its curve."""


class Agreement(NamedTuple):
    """Both are (n_clustered,). A posterior only ranks the clusters; these say if any is close."""

    correlation: FloatArray
    """With the curve of the gene's likeliest cluster."""
    fits_no_cluster: BoolArray


# Each page of the gene table needs it, and it lasts only as long as its fit.
_KNOWN: WeakKeyDictionary[Fit, Agreement] = WeakKeyDictionary()


@cached(_KNOWN, key=lambda result, fit: fit)
def agreement(result: Result, fit: Fit) -> Agreement:
    genes, curves = additive(result, result.scaled), additive(result, fit.curves)
    likeliest = fit.posteriors.argmax(axis=1)
    members = [np.flatnonzero(likeliest == cluster) for cluster in range(fit.n_clusters)]
    correlation = np.empty(len(genes))
    for own, curve in zip(members, curves, strict=True):
        correlation[own] = correlations(genes[own], curve[None])[:, 0]
    if result.model.scale == "shape":
        is_close = correlation >= LEAST_CORRELATION
        is_close[~is_close] = (correlations(genes[~is_close], curves) >= LEAST_CORRELATION).any(1)
    else:
        # These models have flat clusters too, with which a correlation means nothing.
        distance = distances(genes, curves)
        typical = [
            np.nanmedian(distance[own, k]) if len(own) else 0 for k, own in enumerate(members)
        ]
        is_close = (distance <= FARTHEST * np.array(typical) + 1e-6).any(axis=1)
    return Agreement(correlation, ~is_close)


def misfit_rule(result: Result) -> str:
    if result.model.scale == "shape":
        return f"Its correlation with every cluster's curve is under {LEAST_CORRELATION}."
    return f"It lies over {FARTHEST} times as far from every curve as that cluster's typical gene."
