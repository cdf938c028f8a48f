"""How each cluster differs from the reference in each other condition, as tables."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import cached

from tempomix.notes import Note
from tempomix.preparation.prepared import log_like
from tempomix.results.result import Fit, Result
from tempomix.results.scales import additive
from tempomix.results.verdicts import verdict
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.contrast import Contrast, Interval, contrast
from tempomix.stats.design import SHARED
from tempomix.stats.held_out import SampleProfiles, held_out_courses
from tempomix.stats.numerics.profiles import centered, observed_mean
from tempomix.stats.numerics.threads import single_threaded_blas
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.wording import shortened

FDR = 0.05
"""It goes with the 95% intervals, and so does not follow the filter's setting."""
_DECIMALS = 5
_ENDS = ("", "_lower", "_upper")
_KEYS = {"cluster": "int64", "condition": "str"}
_MEASURES = ["q_value", *(name + end for name in ("size_ratio", "delay") for end in _ENDS)]
_CONTRASTS = _KEYS | {"verdict": "str"} | dict.fromkeys(_MEASURES, "float64")
_DIFFERENCES = _KEYS | dict.fromkeys(("time", "difference", "lower", "upper"), "float64")

# Descriptions, figures and downloads all need them, and they last only as long as their fit.
_KNOWN: WeakKeyDictionary[Fit, dict[tuple[int, str], Contrast]] = WeakKeyDictionary()


def contrasts_table(result: Result, fit: Fit) -> pd.DataFrame:
    """A row for each cluster and each condition but the reference."""
    found, rows = _contrasts(result, fit), []
    p_values = np.array([one.p_value for one in found.values()])
    q_values, tested = p_values.copy(), np.isfinite(p_values)
    q_values[tested] = benjamini_hochberg(p_values[tested])
    for (key, one), q_value in zip(found.items(), q_values, strict=True):
        word = verdict(one, q_value <= FDR) if tested.any() else None
        # Nothing has a ratio to a response that is absent.
        size = Interval() if word == "gained" else one.likeness.size
        rows.append((*key, word, q_value, *np.round([*size, *one.likeness.delay], _DECIMALS) + 0.0))
    return pd.DataFrame(rows, columns=list(_CONTRASTS)).astype(_CONTRASTS)


def differences_table(result: Result, fit: Fit) -> pd.DataFrame:
    """Each cluster's log2 difference from the reference over time, with its 95% interval."""
    rows = [
        (*key, time, *np.round([value, value - margin, value + margin], _DECIMALS) + 0.0)
        for key, one in _contrasts(result, fit).items()
        for time, value, margin in zip(*one.differences, strict=True)
    ]
    return pd.DataFrame(rows, columns=list(_DIFFERENCES)).astype(_DIFFERENCES)


def describe_contrasts(result: Result, fit: Fit) -> list[Note]:
    """For the methods."""
    if (reference := result.prepared.layout.reference) is None:
        return []
    is_tested = any(np.isfinite(one.p_value) for one in _contrasts(result, fit).values())
    code = "contrasts" if is_tested else "contrasts untested"
    return [Note.of(code, result.prepared.noun, reference=shortened(reference), fdr=FDR)]


@cached(_KNOWN, key=lambda result, fit: fit)
@single_threaded_blas()
def _contrasts(result: Result, fit: Fit) -> dict[tuple[int, str], Contrast]:
    layout, batches = result.prepared.layout, result.prepared.batch_effects
    if layout.reference is None:
        return {}
    placed = fit.labels > 0
    members = fit.labels[placed] == np.arange(1, fit.n_clusters + 1)[:, None]
    batch_of_sample = batches.batch_of_sample if batches else None
    courses = held_out_courses(_genes(result, placed), members, layout.design, batch_of_sample)
    return {
        (cluster, name): contrast(course, layout.design, condition)
        for cluster, course in enumerate(courses, 1)
        for condition, name in enumerate(layout.conditions[1:], 1)
    }


def _genes(result: Result, placed: BoolArray) -> SampleProfiles:
    prepared = result.prepared
    offset = None if prepared.value_kind == "continuous" else prepared.log_offset
    logs = log_like(result.values / prepared.size_factors[:, None], offset)
    logs, adjusted = (centered(x.T[placed]).T for x in (logs, logs - _shared_effects(result)))
    scaled = additive(result, result.scaled[placed])
    profiles, baselines = prepared.profiles[prepared.rows[placed]], None
    if prepared.cluster_on == "difference":
        baselines = prepared.layout.design.matched_groups
        profiles = profiles - profiles[:, baselines]
    ours, theirs = (np.nansum(centered(x) ** 2, axis=1) for x in (scaled, profiles))
    slopes = np.sqrt(ours / (theirs + 1e-12))
    chances = np.nan_to_num(prepared.chances_of_flatness[placed])
    return SampleProfiles(logs, adjusted, observed_mean(scaled), slopes, baselines, chances)


def _shared_effects(result: Result) -> FloatArray | float:
    """To adjust for a donor of one condition alone would pass its noise on to the other donors."""
    prepared = result.prepared
    design, batches = prepared.layout.design, prepared.batch_effects
    if not batches:
        return 0.0
    conditions = design.group_conditions[design.group_of_sample]
    of_batches = (conditions[batches.batch_of_sample == b] for b in range(len(batches.effects)))
    is_shared = np.array([len(set(own) - {SHARED}) > 1 for own in of_batches])
    effects = np.log2(batches.effects) if prepared.value_kind == "counts" else batches.effects
    return (effects * is_shared[:, None])[batches.batch_of_sample]
