"""Each cluster's sub-clusters, and how well they come back when a repeat is divided likewise."""

from dataclasses import replace
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import cached

from tempomix.notes import Note
from tempomix.results.repeats import N_REFITS, SimulatedRepeats
from tempomix.results.responses import mean_profiles
from tempomix.results.result import Fit, Result, Subclusters
from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.divided import Divided
from tempomix.stats.mixture.subdivision import MOST_SLICES, adjoining
from tempomix.stats.numerics.threads import parallel_map, single_threaded_blas
from tempomix.stats.timing import largest_response

_BETTER_THAN_NOISE = 0.4
"""Two halves of pure noise overlap those of a repeat by 0.3 to 0.38."""

# Most fits of a sweep are never opened, so theirs are found on demand and last as long as they do.
_KNOWN: WeakKeyDictionary[Fit, Subclusters | None] = WeakKeyDictionary()


@cached(_KNOWN, key=lambda result, fit: fit, condition=Condition())
def subclusters_of(result: Result, fit: Fit) -> Subclusters | None:
    """None where stability was skipped, as it decides how far a cluster is divided."""
    if fit.subclusters or not fit.stability:
        return fit.subclusters
    return _find(result, fit, SimulatedRepeats(result.prepared, result.values, result.settings))


def gene_subclusters(result: Result, fit: Fit) -> pd.Series:
    """The name of every uploaded gene's sub-cluster, in upload order; NaN if it has none."""
    codes, found = np.full(len(result.prepared.status), -1), subclusters_of(result, fit)
    if found:
        codes[result.prepared.rows] = found.labels - 1
    names = pd.array(found.names if found else [], dtype="str")
    return pd.Series(names.take(codes, allow_fill=True))


def with_subclusters(result: Result, repeats: SimulatedRepeats) -> Result:
    """The same result, whose recommended fit brings its sub-clusters."""
    chosen = result.recommended
    divided = replace(chosen, subclusters=_find(result, chosen, repeats))
    return replace(result, fits=tuple(divided if fit is chosen else fit for fit in result.fits))


@single_threaded_blas()
def _find(result: Result, fit: Fit, repeats: SimulatedRepeats) -> Subclusters:
    prepared, seed, n_clusters = result.prepared, result.settings.seed, fit.n_clusters
    candidate = result.candidate_of(fit, result.values)
    features = candidate.every_gene.features
    shapes = np.isin(np.arange(len(prepared.rows)), prepared.shaping)

    def in_repeat(number: int) -> Divided:
        labels = repeats.labels(candidate, n_clusters, number)
        return Divided(repeats.family(candidate, number).features, labels, shapes, [seed, number])

    own = Divided(features, fit.labels, shapes, [seed])
    others = parallel_map(in_repeat, range(N_REFITS))
    within = np.mean([own.overlaps_within(other, n_clusters) for other in others], axis=0)
    n_slices = np.array([_n_slices(row, result.settings.min_stability) for row in within])
    labels, parents, places = own.nested(n_slices)
    stability = np.mean([own.overlaps(other, n_slices) for other in others], axis=0)
    assert fit.stability
    is_whole = np.bincount(parents)[parents] == 1
    stability = np.where(is_whole, fit.stability.of_clusters[parents - 1], stability)

    is_slice = np.zeros(len(parents), bool)
    for cluster in np.flatnonzero(n_slices > 1):
        slices = np.flatnonzero((parents == cluster + 1) & (places < n_slices[cluster]))
        genes = shapes & np.isin(labels, slices + 1)
        is_slice[slices] = adjoining(features[:, genes], labels[genes] - slices[0] - 1)
    profiles = mean_profiles(prepared, labels, len(parents))
    order = np.lexsort((largest_response(profiles, prepared.layout.design)[0].half_time, parents))
    return Subclusters(
        labels=np.append(0, np.argsort(order) + 1)[labels].astype(np.int16),
        parents=parents[order],
        stability=stability[order],
        is_slice=is_slice[order],
        method=Note.of("subclusters", prepared.noun, most=MOST_SLICES),
    )


def _n_slices(within: FloatArray, least: float) -> int:
    """The most that repeat; else two, unless the genes differ in little but their noise."""
    repeating = np.flatnonzero(within >= max(least, _BETTER_THAN_NOISE))
    return int(repeating[-1]) + 1 if len(repeating) else 1 + int(within[1] >= _BETTER_THAN_NOISE)
