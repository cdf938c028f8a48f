"""The scales on which the Gaussian model can see the genes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings, Transform
from tempomix.preparation.prepared import PSEUDOCOUNT
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.profiles import centered

_FEWEST_GROUPS_FOR_A_SHAPE = 3


class Transformation(NamedTuple):
    scale: str
    function: Callable[[FloatArray, float], FloatArray] | None = None
    """Of values that are not negative, and of the offset for their log."""
    standardizes: bool = False


def _log(values: FloatArray, offset: float) -> FloatArray:
    return np.log2(values + offset)


TRANSFORMS: dict[Transform, Transformation] = {
    "none": Transformation("value"),
    "log": Transformation("log2 value", _log),
    "sqrt": Transformation("square root of value", lambda values, _: np.sqrt(values)),
    "standardize": Transformation("standardised value", standardizes=True),
    "log-standardize": Transformation("standardised log2 value", _log, standardizes=True),
}


def transform_of(experiment: Experiment, settings: Settings, layout: Layout) -> Transform:
    """The one asked for or, by default, one that leaves each gene its shape on a log-like scale."""
    if settings.transform:
        if objection := objection_to(settings.transform, experiment, layout):
            raise InputError(f"The transform {settings.transform} cannot be used: {objection}.")
        return settings.transform
    is_logged = experiment.value_kind == "continuous"
    if layout.design.n_groups < _FEWEST_GROUPS_FOR_A_SHAPE:
        return "none" if is_logged else "log"
    return "standardize" if is_logged else "log-standardize"


def objection_to(transform: Transform, experiment: Experiment, layout: Layout) -> str | None:
    recipe = TRANSFORMS[transform]
    if recipe.standardizes and layout.design.n_groups < _FEWEST_GROUPS_FOR_A_SHAPE:
        return "of two time points it would leave nothing but up or down"
    if recipe.function and (negative := experiment.values[:, layout.columns] < 0).any():
        row, column = np.unravel_index(negative.argmax(), negative.shape)
        gene, sample = (
            experiment.genes["gene"].iloc[row],
            experiment.samples[layout.columns[column]],
        )
        return f'gene {gene} is negative in "{sample.name}", so the values look logged already'
    return None


def log_offset(experiment: Experiment, layout: Layout) -> float:
    """What is added before a log: nothing if there are no zeros, and else 1 at the most."""
    if experiment.value_kind == "counts":
        return PSEUDOCOUNT
    values = experiment.values[:, layout.columns]
    if not (values == 0).any():
        return 0.0
    positive = values[values > 0]
    return min(1.0, float(np.median(positive))) if len(positive) else 1.0


def transformed(means: FloatArray, transform: Transform, offset: float) -> FloatArray:
    """From (n_groups, n_genes) means of replicates. A constant gene is standardised to zeros."""
    recipe = TRANSFORMS[transform]
    values = recipe.function(np.maximum(means, 0), offset) if recipe.function else means
    if not recipe.standardizes:
        return values
    deviations = centered(values.T).T
    df = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 1)
    return deviations / np.where(is_constant(values), 1, np.sqrt(np.nansum(deviations**2, 0) / df))


def is_constant(values: FloatArray) -> BoolArray:
    """For each column, up to rounding. One with nothing observed is constant too."""
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    return ~(highest - lowest > 1e-12 * np.fmax(np.abs(highest), np.abs(lowest)))
