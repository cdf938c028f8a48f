"""The scales on which clustered genes can be drawn."""

from dataclasses import dataclass, replace

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Transform
from tempomix.models.model import ScaleName
from tempomix.models.replicates import deviations
from tempomix.preparation.prepared import PSEUDOCOUNT
from tempomix.preparation.transforms import TRANSFORMS
from tempomix.results.result import Result
from tempomix.stats.arrays import FloatArray
from tempomix.stats.numerics.profiles import observed_mean, standardized

LEAST_COUNT_SHOWN = 0.5
"""Where a zero goes on a log axis."""


@dataclass(frozen=True)
class Scale:
    values: FloatArray
    """(n_clustered, n_groups)"""
    title: str
    is_log: bool
    """Whether it wants a log axis."""
    has_fit: bool
    """Whether the fitted curves are on this scale."""


def scale_titles(result: Result) -> dict[ScaleName, str]:
    """The scales on offer, beginning with the model's own."""
    kind = result.experiment.value_kind
    titles: dict[ScaleName, str] = {
        "shape": "scaled shape",
        "fold-change": "change" if kind == "continuous" else "log2 fold change",
        "counts": {"counts": "normalised count", "normalized": "log2 value"}.get(kind, "value"),
    }
    own = result.model.scale
    titles.pop(own, None)
    return {own: result.scale} | titles


def on_scale(result: Result, name: ScaleName | None = None) -> Scale:
    prepared, own = result.prepared, result.model.scale
    if name in (None, own):
        return Scale(result.scaled, result.scale, is_log=own == "counts", has_fit=True)
    titles = scale_titles(result)
    if name not in titles:
        raise InputError(f"This analysis has the scales {', '.join(titles)}.")
    values, title = prepared.profiles[prepared.rows], titles[name]
    is_log = name == "counts" and result.experiment.value_kind == "counts"
    if name == "shape":
        values = standardized(values)
    elif name == "fold-change":
        values = values - _starting_values(result, values)
    return Scale(np.exp2(values) - PSEUDOCOUNT if is_log else values, title, is_log, has_fit=False)


def samples_on_scale(result: Result, scale: Scale) -> FloatArray:
    """(n_clustered, n_samples) corrected for depth but not for batch."""
    prepared, values = result.prepared, result.values
    if scale.is_log:
        return values.T / prepared.size_factors
    log_like: Transform = "none" if prepared.value_kind == "continuous" else "log"
    transform = prepared.transform if scale.has_fit else log_like
    prepared = prepared if scale.has_fit else replace(prepared, cluster_on="response")
    means = scale.values[:, prepared.layout.design.group_of_sample]
    return means + deviations(prepared, values, scale.values.T, transform).T


def on_scale_of_gene(result: Result, position: int, curve: FloatArray) -> FloatArray:
    """A fitted curve in a clustered gene's own units, with the level and amplitude it has."""
    if result.model.scale == "counts":
        return curve
    experiment, prepared = result.experiment, result.prepared
    offset, transform = prepared.log_offset, prepared.transform
    scaled, means = result.scaled[position], prepared.profiles[prepared.rows[position]]
    if experiment.value_kind != "continuous":
        means = np.exp2(means.astype(float)) - offset
    function = TRANSFORMS[transform].function
    own = function(np.maximum(means, 0), offset) if function else means

    # The model saw these values shifted and scaled, so a straight line leads back to them.
    seen = np.isfinite(scaled) & np.isfinite(own)
    terms = np.column_stack([np.ones(seen.sum()), scaled[seen]])
    level, amplitude = np.linalg.lstsq(terms, own[seen])[0]
    curve = level + amplitude * curve
    if not function:
        return curve
    return np.maximum(curve, 0) ** 2 if transform == "sqrt" else np.exp2(curve) - offset


def additive(result: Result, values: FloatArray) -> FloatArray:
    """Values on the model's scale, made fit for taking differences."""
    if result.model.scale == "counts":
        return np.log2(np.maximum(values, LEAST_COUNT_SHOWN))
    return values


def _starting_values(result: Result, profiles: FloatArray) -> FloatArray:
    """One baseline for all conditions, so that a difference between them stays in view."""
    times = result.prepared.layout.design.group_times
    return observed_mean(profiles[:, times == times.min()])[:, None]
