"""Samples, time points, genes and cells that hold nothing."""

import numpy as np

from tempomix.experiment.experiment import Verdict
from tempomix.experiment.layout import is_used
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.reading.values import Values, tally_columns
from tempomix.experiment.settings.reading import Sample, ValueKind
from tempomix.io.sheets.times import time_text
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.wording import counted, listed

_NOT_OBSERVED = "Every cell is missing, so it was left out."
_NO_READS = "It has no reads at all, so it was left out."


def without_empty(
    samples: list[Sample], values: Values, failed: list[Verdict], unit: str | None, remarks: Remarks
) -> list[Sample]:
    """Leave out the samples that failed or hold nothing, and say what else is missing."""
    is_unobserved, is_empty, _ = _empty_columns(values.values, values.kind)
    verdicts = [
        Verdict(
            sample=samples[column].name,
            kind="failed",
            text=_NOT_OBSERVED if is_unobserved[column] else _NO_READS,
        )
        for column in np.flatnonzero(is_empty)
        if samples[column].included
    ] + failed
    remarks.judge(verdicts)
    names = {verdict.sample for verdict in verdicts}
    kept = [s.model_copy(update={"included": False}) if s.name in names else s for s in samples]
    if lost := sorted(_cells(samples) - _cells(kept)):
        places = (time_text(t, unit) + (f" of {name}" if name else "") for name, t in lost)
        remarks.warn(
            f"That leaves no sample, and no value of a curve, at the time point {listed(places)}."
        )

    has_no_data, is_silent, n_observed = _empty_columns(values.values.T, values.kind)
    n_missing = np.count_nonzero(~has_no_data) * np.count_nonzero(~is_unobserved) - n_observed
    if n_without_data := np.count_nonzero(has_no_data):
        remarks.note(f"Set aside as having no data: {counted(n_without_data, 'gene')}.")
    if n_undetected := np.count_nonzero(is_silent) - n_without_data:
        remarks.note(
            f"Zero in every sample, and so never detected: {counted(n_undetected, 'gene')}."
        )
    if n_missing:
        remarks.note(f"{counted(n_missing, 'missing cell')}: missing is not counted as zero.")
    return kept


def _empty_columns(values: FloatArray, kind: ValueKind) -> tuple[BoolArray, BoolArray, int]:
    """Those with nothing observed, those with no signal, and the number of observed cells."""
    totals, n_missing = tally_columns(values)
    is_unobserved = n_missing == len(values)
    # A column of zeros is an ordinary reference among log ratios.
    is_empty = is_unobserved if kind == "continuous" else totals == 0
    return is_unobserved, is_empty, values.size - int(n_missing.sum())


def _cells(samples: list[Sample]) -> set[tuple[str, float | None]]:
    return {(sample.condition or "", sample.time) for sample in samples if is_used(sample)}
