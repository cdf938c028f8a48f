"""How far and when each gene and each cluster moves, as columns for their tables."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import cached

from tempomix.preparation.prepared import Prepared, Status
from tempomix.results.agreement import agreement
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.numerics.profiles import centered, observed_mean
from tempomix.stats.timing import largest_response

FITS_NO_CLUSTER = "fits no cluster"
_LEAST_UNTESTED_MOVE = 1.0
_DECIMALS = 5  # The profiles are stored in single precision.

# Each page of the gene table needs them, and they last only as long as their fit.
_KNOWN: WeakKeyDictionary[Fit, pd.DataFrame] = WeakKeyDictionary()


@cached(_KNOWN, key=lambda result, fit: fit)
def gene_responses(result: Result, fit: Fit) -> pd.DataFrame:
    """A row for every uploaded gene, in upload order. It must not be changed."""
    prepared, tests = result.prepared, result.prepared.tests
    timing, conditions = largest_response(prepared.profiles, prepared.layout.design)
    moves = np.isfinite(timing.peak_time)
    correlation, is_misfit = np.full(len(moves), np.nan), np.zeros(len(moves), bool)
    correlation[prepared.rows], is_misfit[prepared.rows] = agreement(result, fit)
    has_kind = has_changed(result, np.arange(len(moves)), timing.move) & (
        prepared.layout.design.n_times > 2
    )
    kinds, names = timing.is_transient.astype(int), prepared.layout.conditions
    return pd.DataFrame(
        {
            "q_time": tests.q_time,
            "q_condition": tests.q_condition,
            "q_interaction": tests.q_interaction,
            "log2_fold_change": timing.move.round(_DECIMALS),
            "peak_time": timing.peak_time,
            "half_time": timing.half_time.round(_DECIMALS),
            "peak_condition": _labels(names, conditions, moves & (len(names) > 1)),
            "response": _labels(("sustained", "transient"), kinds, moves & has_kind),
            "correlation": correlation.round(_DECIMALS),
            "flag": _labels((FITS_NO_CLUSTER,), np.zeros(len(moves), int), is_misfit),
        }
    )


def cluster_profiles(result: Result, fit: Fit) -> FloatArray:
    """The fitted curves will not do for fold changes, as most models scale a gene's size away."""
    return mean_profiles(result.prepared, fit.labels, fit.n_clusters)


def mean_profiles(prepared: Prepared, labels: IntArray, n_labels: int) -> FloatArray:
    """(n_labels, n_groups) the mean centred log2 profile of the members; NaN if there are none."""
    members = (prepared.rows[labels == label + 1] for label in range(n_labels))
    return np.array([observed_mean(centered(prepared.profiles[own]), axis=0) for own in members])


def cluster_responses(result: Result, fit: Fit) -> dict[str, FloatArray]:
    timing, _ = largest_response(cluster_profiles(result, fit), result.prepared.layout.design)
    # Where nothing changes, the one cluster's largest move is noise, and has no time.
    half_time = np.where(result.recommendation.no_change, np.nan, timing.half_time)
    return {
        "log2_fold_change": timing.move.round(_DECIMALS),
        "half_time": half_time.round(_DECIMALS),
    }


def has_changed(result: Result, rows: IntArray, moves: FloatArray) -> BoolArray:
    """Whether these genes' moves are findings: by the test of time or, without one, by size."""
    q_time, status = result.prepared.tests.q_time[rows], result.prepared.status[rows]
    passed = (q_time <= result.settings.fdr) & (status != Status.ONE_REPLICATE)
    is_large = (np.abs(moves) >= _LEAST_UNTESTED_MOVE) & (status == Status.CLUSTERED)
    return np.where(np.isnan(q_time), is_large, passed)


def _labels(names: tuple[str, ...], codes: IntArray, known: BoolArray) -> pd.Series:
    return pd.Series(pd.array(names, dtype="str").take(np.where(known, codes, -1), allow_fill=True))
