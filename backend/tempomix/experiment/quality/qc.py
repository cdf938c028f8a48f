"""Sample quality control: depth, principal components, correlations, and a verdict on each."""

from dataclasses import dataclass

import numpy as np

from tempomix.experiment.experiment import Experiment, Verdict
from tempomix.experiment.layout import lay_out
from tempomix.experiment.quality.overview import can_judge, log_like
from tempomix.experiment.settings.reading import Sample, ValueKind
from tempomix.stats.arrays import FloatArray
from tempomix.stats.normalization import median_of_ratios
from tempomix.stats.numerics.profiles import correlations, observed_mean
from tempomix.stats.quality.sample_distances import inner_products, most_variable

_MOST_GENES = 2000


@dataclass(frozen=True)
class QualityControl:
    """Of the samples in use, by condition and time."""

    samples: list[Sample]
    value_kind: ValueKind
    time_unit: str | None
    n_genes: int
    """How many of the most variable genes the components and correlations rest on."""
    totals: FloatArray
    quartiles: FloatArray
    """(n_samples, 3) of the values."""
    components: FloatArray
    """(n_samples, 2)"""
    explained: FloatArray
    correlations: FloatArray
    verdicts: list[Verdict]
    summary: str


def check_samples(experiment: Experiment) -> QualityControl:
    layout = lay_out(experiment.samples, experiment.reference)
    samples = [experiment.samples[column] for column in layout.columns]
    values = np.ascontiguousarray(experiment.values.T[layout.columns])
    logs = _variable_logs(values, experiment.value_kind)
    variances, axes = np.linalg.eigh(inner_products(logs))
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1][:, :2]
    components = axes * np.sqrt(variances[:2])
    components *= np.where(components[0] > 0, -1, 1)  # the course starts at the lower left

    verdicts = list(experiment.verdicts)
    is_replicated = layout.design.n_groups < len(samples)
    return QualityControl(
        samples=samples,
        value_kind=experiment.value_kind,
        time_unit=experiment.time_unit,
        n_genes=logs.shape[1],
        totals=np.nansum(values, axis=1),
        quartiles=_quartiles(values, experiment.value_kind),
        components=components,
        explained=variances[:2] / (variances.sum() or 1),
        correlations=correlations(logs, logs),
        verdicts=verdicts,
        summary=_summary(len(verdicts), can_judge(logs), is_replicated),
    )


def _quartiles(values: FloatArray, kind: ValueKind) -> FloatArray:
    if kind == "counts":
        return np.empty((0, 3))
    return np.nanpercentile(values, [25, 50, 75], axis=1).T


def _variable_logs(values: FloatArray, kind: ValueKind) -> FloatArray:
    """(n_samples, n_genes) on a log-like scale, for the genes that vary most."""
    means = observed_mean(values, axis=0)
    values = values[:, means > 0 if kind != "continuous" else np.isfinite(means)]
    if kind == "counts":
        factors = np.nan_to_num(median_of_ratios(np.ascontiguousarray(values)), nan=1)
        values = values / factors[:, None]
    return most_variable(log_like(values, kind), _MOST_GENES)


def _summary(n_verdicts: int, were_judged: bool, is_replicated: bool) -> str:
    if n_verdicts:
        return f"{n_verdicts} {'sample needs' if n_verdicts == 1 else 'samples need'} a look."
    if not were_judged:
        return "There are too few genes or samples to judge them."
    if is_replicated:
        return "No sample looks odd or swapped."
    return "No sample looks odd. Without replicates, a swap cannot be checked for."
