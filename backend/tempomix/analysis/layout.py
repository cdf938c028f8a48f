"""From the sample table to the design that is fitted."""

from dataclasses import dataclass

import numpy as np

from tempomix.analysis.reading_settings import Sample
from tempomix.errors import InputError
from tempomix.stats.arrays import IntArray
from tempomix.stats.design import SHARED, Design


@dataclass(frozen=True)
class Layout:
    columns: IntArray
    """The matrix columns in use, sorted by cell and name so that upload order cannot matter."""
    conditions: tuple[str, ...]
    """A name for each curve; the one curve of an experiment without conditions is named ""."""
    design: Design
    """Its samples are those of `columns`, in that order."""


def lay_out(samples: tuple[Sample, ...]) -> Layout:
    used = [
        (sample.condition or "", sample.time, sample.name, column)
        for column, sample in enumerate(samples)
        if sample.included and sample.time is not None
    ]
    times_of: dict[str, set[float]] = {}
    for condition, time, *_ in used:
        times_of.setdefault(condition, set()).add(time)
    if not any(len(times) > 1 for times in times_of.values()):
        raise InputError("No condition has two time points, so there is no trajectory to fit.")

    baseline = _shared_baseline(times_of)
    conditions = tuple(sorted(set(times_of) - {baseline}))
    index = {name: conditions.index(name) if name in conditions else SHARED for name in times_of}
    used.sort(key=lambda sample: (index[sample[0]], *sample[1:]))
    names, times, _, columns = zip(*used, strict=True)
    design = Design.of_samples(np.array(times), np.array([index[name] for name in names]))
    return Layout(np.array(columns), conditions, design)


def _shared_baseline(times_of: dict[str, set[float]]) -> str | None:
    """The condition, if any, that has one time point, before all others begin."""
    first, *others = sorted(times_of, key=lambda condition: min(times_of[condition]))
    if others and len(times_of[first]) == 1 and min(times_of[first]) < min(times_of[others[0]]):
        return first
    return None
