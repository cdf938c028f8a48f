"""Sample quality control: depth, principal components, correlations, and a verdict on each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.settings.reading import Sample, ValueKind
from tempomix.io.sheets.times import time_text
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.design import Design
from tempomix.stats.normalization import median_of_ratios
from tempomix.stats.numerics.profiles import centered, correlations, observed_mean

_MOST_GENES = 2000
_FEWEST_GENES_TO_JUDGE = 50
_PRIOR_COUNT = 8  # damps the Poisson noise of low counts on the log scale
_SHALLOW = 0.15
# In units of the usual distance to the nearest replicate.
_ODD, _ODD_WITHOUT_REPLICATES, _MISPLACED = 2.2, 4.0, 1.6


class Verdict(BaseModel):
    sample: str
    kind: Literal["odd", "swapped", "shallow"]
    text: str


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
    layout = lay_out(experiment.samples)
    samples = [experiment.samples[column] for column in layout.columns]
    values = np.ascontiguousarray(experiment.values.T[layout.columns])
    logs = _variable_logs(values, experiment.value_kind)
    deviations = np.nan_to_num(centered(logs.T)).T
    products = deviations @ deviations.T
    squares = np.diag(products)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
    np.fill_diagonal(distances, np.inf)
    variances, axes = np.linalg.eigh(products)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1][:, :2]
    components = axes * np.sqrt(variances[:2])
    components *= np.where(components[0] > 0, -1, 1)  # the course starts at the lower left

    totals = np.nansum(values, axis=1)
    can_judge = logs.shape[1] >= _FEWEST_GENES_TO_JUDGE and len(samples) >= 4
    verdicts = _judge(samples, layout.design, distances, experiment.time_unit) if can_judge else []
    if experiment.value_kind == "counts":
        verdicts = _with_depth(verdicts, samples, totals)
    has_replicates = layout.design.n_groups < len(samples)
    return QualityControl(
        samples=samples,
        value_kind=experiment.value_kind,
        time_unit=experiment.time_unit,
        n_genes=logs.shape[1],
        totals=totals,
        quartiles=_quartiles(values, experiment.value_kind),
        components=components,
        explained=variances[:2] / (variances.sum() or 1),
        correlations=correlations(logs, logs),
        verdicts=verdicts,
        summary=_summary(len(verdicts), can_judge, has_replicates),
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
        values = np.log2(values / factors[:, None] + _PRIOR_COUNT)
    elif kind == "normalized":
        values = np.log2(values + 1)
    spread = np.nansum(centered(values.T) ** 2, axis=1)
    return values[:, np.argsort(-spread)[:_MOST_GENES]]


def _judge(
    samples: list[Sample], design: Design, distances: FloatArray, unit: str | None
) -> list[Verdict]:
    """`distances` has infinity on its diagonal."""
    same_group = design.group_of_sample[:, None] == design.group_of_sample
    to_any, to_own = distances.min(axis=1), _among(same_group, distances).min(axis=1)
    replicated = np.isfinite(to_own)
    usual = np.median(to_own[replicated] if replicated.sum() >= 4 else to_any)
    if usual == 0:
        return []
    is_odd = to_any > usual * np.where(replicated, _ODD, _ODD_WITHOUT_REPLICATES)
    # A stage that is noisy in all its replicates has no odd one among them.
    is_odd &= ~replicated | (same_group & ~is_odd).any(axis=1) | _stands_out(same_group, distances)
    verdicts = [
        Verdict(
            sample=samples[index].name,
            kind="odd",
            text=f"It resembles no other sample: the nearest is {to_any[index] / usual:.1f} times "
            "as far away as is usual here.",
        )
        for index in np.flatnonzero(is_odd)
    ]
    sound = _among(~is_odd & ~is_odd[:, None], distances / usual)
    return verdicts + _swaps(samples, design, sound, unit)


def _swaps(
    samples: list[Sample], design: Design, distances: FloatArray, unit: str | None
) -> list[Verdict]:
    """Samples far from their replicates and close to another group. 1 is the usual distance."""
    groups = design.group_of_sample
    same_group = groups[:, None] == groups
    # Samples of one donor resemble each other across time, which is no sign of a swap.
    donors = np.array([sample.batch or sample.replicate or sample.name for sample in samples])
    is_other_donor = (donors[:, None] != donors) | (len(set(donors)) == 1)
    elsewhere = _among(~same_group & is_other_donor, distances)
    twins, to_twin = elsewhere.argmin(axis=1), elsewhere.min(axis=1)
    to_own = _among(same_group, distances).min(axis=1)
    # A culture that runs a little fast or slow is like the next time point, and is not mislabelled.
    curves = design.group_conditions[groups]
    is_next = (abs(groups - groups[twins]) == 1) & (curves == curves[twins])
    is_far = to_own > np.where(is_next, _ODD, _MISPLACED) * np.maximum(to_twin, 1)
    verdicts = []
    for index in np.flatnonzero(is_far & np.isfinite(to_own) & (to_twin < _MISPLACED)):
        twin = samples[twins[index]]
        place = ", ".join(filter(None, [twin.condition, time_text(twin.time, unit)]))
        text = (
            f"It is much more like {twin.name} ({place}) than like its own replicates, so its "
            "label may be wrong or swapped."
        )
        if same_group[index].sum() == 2:
            text += " With two replicates, it may as well be the other that is mislabelled."
        verdicts.append(Verdict(sample=samples[index].name, kind="swapped", text=text))
    return verdicts


def _among(allowed: BoolArray, distances: FloatArray) -> FloatArray:
    return np.where(allowed, distances, np.inf)


def _stands_out(same_group: BoolArray, distances: FloatArray) -> BoolArray:
    """Whether a sample is much farther from the other time points than a replicate of it is."""
    to_others = _among(~same_group, distances).min(axis=1)
    return to_others > _MISPLACED * _among(same_group, to_others).min(axis=1)


def _with_depth(
    verdicts: list[Verdict], samples: list[Sample], totals: FloatArray
) -> list[Verdict]:
    by_name = {verdict.sample: verdict for verdict in verdicts}
    for sample, share in zip(samples, totals / np.median(totals), strict=True):
        if share < _SHALLOW:
            text = f"It has {share:.1%} of the reads of the median sample, so its counts are noisy."
            if sample.name in by_name:
                by_name[sample.name].text += f" {text}"
            else:
                by_name[sample.name] = Verdict(sample=sample.name, kind="shallow", text=text)
    return list(by_name.values())


def _summary(n_verdicts: int, can_judge: bool, has_replicates: bool) -> str:
    if n_verdicts:
        return f"{n_verdicts} {'sample needs' if n_verdicts == 1 else 'samples need'} a look."
    if not can_judge:
        return "There are too few genes or samples to judge them."
    if has_replicates:
        return "No sample looks odd or swapped."
    return "No sample looks odd. Without replicates, a swap cannot be checked for."
