"""Samples, time points, genes and cells that hold nothing."""

import numpy as np

from tempomix.analysis.layout import is_used
from tempomix.analysis.reading.remarks import Remarks
from tempomix.analysis.reading.values import Values
from tempomix.analysis.reading_settings import Sample
from tempomix.stats.arrays import BoolArray
from tempomix.tables.times import time_text
from tempomix.tables.wording import counted, listed


def without_empty(
    samples: list[Sample], values: Values, unit: str | None, remarks: Remarks
) -> list[Sample]:
    """Leave out the samples that hold nothing, and say what else is missing."""
    is_observed = ~np.isnan(values.values)
    # A column of zeros is an ordinary reference among log ratios.
    has_signal = is_observed if values.kind == "continuous" else values.values > 0
    is_unobserved, is_empty = ~_any_in_column(is_observed), ~_any_in_column(has_signal)
    for reason, lacks in (
        ("every cell is missing", is_unobserved),
        ("there are no reads at all", is_empty & ~is_unobserved),
    ):
        if names := [samples[c].name for c in np.flatnonzero(lacks) if samples[c].included]:
            remarks.warn(f"Excluded {listed(names)}: {reason}.")
    kept = list(samples)
    for column in np.flatnonzero(is_empty):
        kept[column] = samples[column].model_copy(update={"included": False})
    if lost := sorted(_cells(samples) - _cells(kept)):
        places = (time_text(t, unit) + (f" of {name}" if name else "") for name, t in lost)
        remarks.warn(
            f"That leaves no sample, and no value of a curve, at the time point {listed(places)}."
        )

    n_with_data = np.count_nonzero(is_observed.any(axis=1))
    n_missing = n_with_data * np.count_nonzero(~is_unobserved) - np.count_nonzero(is_observed)
    if n_without_data := len(is_observed) - n_with_data:
        remarks.note(f"Set aside as having no data: {counted(n_without_data, 'gene')}.")
    if n_undetected := n_with_data - np.count_nonzero(has_signal.any(axis=1)):
        remarks.note(
            f"Zero in every sample, and so never detected: {counted(n_undetected, 'gene')}."
        )
    if n_missing:
        remarks.note(f"{counted(n_missing, 'missing cell')}: missing is not counted as zero.")
    return kept


def _any_in_column(flags: BoolArray) -> BoolArray:
    head: BoolArray = np.any(flags[:500], axis=0)  # which nearly always settles it
    return head if head.all() else np.any(flags, axis=0)


def _cells(samples: list[Sample]) -> set[tuple[str, float | None]]:
    return {(sample.condition or "", sample.time) for sample in samples if is_used(sample)}
