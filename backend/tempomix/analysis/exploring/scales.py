"""The scales on which clustered genes can be drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tempomix.analysis.result import Result
from tempomix.analysis.screening import PSEUDOCOUNT
from tempomix.analysis.transforms import TRANSFORMS, log_offset, transform_of
from tempomix.errors import InputError
from tempomix.stats.arrays import FloatArray
from tempomix.stats.profiles import observed_mean, standardized

ScaleName = Literal["shape", "fold-change", "counts", "transformed"]

LEAST_COUNT_SHOWN = 0.5
"""Where a zero goes on a log axis."""


@dataclass(frozen=True)
class Scale:
    values: FloatArray
    """(n_clustered, n_cells)"""
    title: str
    is_log: bool
    """Whether it wants a log axis."""
    has_fit: bool
    """Whether the fitted curves are on this scale."""


def model_scale(result: Result) -> ScaleName:
    """The scale of the fitted curves."""
    own: dict[str | None, ScaleName] = {
        "pattern": "shape",
        "fold-change": "fold-change",
        "level": "counts",
    }
    return own.get(result.settings.model, "transformed")


def scale_titles(result: Result) -> dict[ScaleName, str]:
    """The scales on offer, beginning with the model's own."""
    kind = result.experiment.value_kind
    titles: dict[ScaleName, str] = {
        "shape": "scaled shape",
        "fold-change": "change" if kind == "continuous" else "log2 fold change",
        "counts": {"counts": "normalised count", "normalized": "log2 value"}.get(kind, "value"),
    }
    own = model_scale(result)
    titles.pop(own, None)
    return {own: result.prepared.scale} | titles


def on_scale(result: Result, name: ScaleName | None = None) -> Scale:
    prepared, own = result.prepared, model_scale(result)
    if name in (None, own):
        return Scale(prepared.scaled, prepared.scale, is_log=own == "counts", has_fit=True)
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


def on_scale_of_gene(result: Result, position: int, curve: FloatArray) -> FloatArray:
    """A fitted curve in a clustered gene's own units, with the level and amplitude it has."""
    if model_scale(result) == "counts":
        return curve
    experiment, prepared = result.experiment, result.prepared
    offset = log_offset(experiment, prepared.layout)
    is_gaussian = result.settings.model == "gaussian"
    transform = transform_of(experiment, result.settings, prepared.layout) if is_gaussian else "log"
    scaled, means = prepared.scaled[position], prepared.profiles[prepared.rows[position]]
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
    if model_scale(result) == "counts":
        return np.log2(np.maximum(values, LEAST_COUNT_SHOWN))
    return values


def _starting_values(result: Result, profiles: FloatArray) -> FloatArray:
    """One baseline for all conditions, so that a difference between them stays in view."""
    times = result.prepared.layout.design.cell_times
    return observed_mean(profiles[:, times == times.min()])[:, None]
