"""How close to normal each transform leaves the clusters of a fit."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field
from scipy import special

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings, Transform
from tempomix.models.registry import model_named
from tempomix.preparation.transforms import TRANSFORMS, objection_to, transformed
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray

PROBABILITIES = special.ndtr(np.linspace(-2.75, 2.75, 45))
_FEWEST_GENES = 8
_MOST_GENES = 2000


class Normality(BaseModel):
    """Each figure is a mean over clusters and time points, weighted by their genes."""

    transform: Transform
    scale: str
    is_used: bool = Field(description="Whether the analysis was fitted on it.")
    straightness: float = Field(description="The squared correlation of the normal Q-Q plot.")
    skewness: float = Field(description="Its size, whatever its sign. 0 for a normal.")
    kurtosis: float = Field(description="The excess: 0 for a normal, and above for heavy tails.")


@dataclass(frozen=True)
class TransformCheck:
    normality: Normality
    quantiles: dict[int, FloatArray]
    """For each cluster, at PROBABILITIES, of its values in standard deviations from each time
    point's mean. NaN where it has too few genes to reach."""


def obstacle(experiment: Experiment, settings: Settings) -> str | None:
    if "transforms" not in model_named(settings.model).capabilities:
        return f"The {settings.model} model does not transform the values."
    if settings.cluster_on == "difference":
        return "Transforms are compared on responses, and this analysis clusters differences."
    return None


def check_transforms(result: Result, fit: Fit) -> list[TransformCheck]:
    """Of every transform that the values allow, for the clusters that are large enough to judge."""
    experiment, prepared, layout = result.experiment, result.prepared, result.prepared.layout
    if reason := obstacle(experiment, result.settings):
        raise InputError(reason)
    offset, labels = prepared.log_offset, fit.labels
    means = prepared.profiles[prepared.rows].T.astype(float)
    if experiment.value_kind != "continuous":
        means = np.exp2(means) - offset
    members = {k: np.flatnonzero(labels == k) for k in range(1, fit.n_clusters + 1)}
    used, checks = prepared.transform, []
    for name, recipe in TRANSFORMS.items():
        if objection_to(name, experiment, layout):
            continue
        quantiles, shapes, weights = {}, list[tuple](), []
        for cluster, genes in members.items():
            groups = _sorted_scores(transformed(means[:, genes[:_MOST_GENES]], name, offset))
            if groups:
                quantiles[cluster] = _quantiles(groups)
                shapes += map(_shape, groups)
                weights += [len(genes)] * len(groups)
        if shapes:
            straightness, skewness, kurtosis = np.average(shapes, axis=0, weights=weights)
            normality = Normality(
                transform=name,
                scale=recipe.scale,
                is_used=name == used,
                straightness=straightness,
                skewness=skewness,
                kurtosis=kurtosis,
            )
            checks.append(TransformCheck(normality, quantiles))
    if not checks:
        raise InputError(f"No cluster has the {_FEWEST_GENES} genes that it takes to judge.")
    return checks


def _sorted_scores(values: FloatArray) -> list[FloatArray]:
    groups = [np.sort(group[~np.isnan(group)]) for group in values]
    return [
        (group - group.mean()) / group.std()
        for group in groups
        if len(group) >= _FEWEST_GENES and group.std() > 1e-6 * np.abs(group).max()
    ]


def _positions(n_values: int) -> FloatArray:
    return (np.arange(n_values) + 0.5) / n_values


def _shape(scores: FloatArray) -> tuple:
    """Straightness, skewness and kurtosis."""
    normal, squares = special.ndtri(_positions(len(scores))), scores**2
    straightness = (scores @ normal) ** 2 / (len(scores) * (normal @ normal))
    return straightness, abs(np.mean(squares * scores)), np.mean(squares**2) - 3


def _quantiles(groups: list[FloatArray]) -> FloatArray:
    pooled = np.sort(np.concatenate(groups))
    return np.interp(PROBABILITIES, _positions(len(pooled)), pooled, np.nan, np.nan)
