"""From the sample table to the design that is fitted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.reading import Sample
from tempomix.stats.arrays import IntArray
from tempomix.stats.design import SHARED, Design


@dataclass(frozen=True)
class Layout:
    columns: IntArray
    """The matrix columns in use, sorted by group and name so that upload order cannot matter."""
    conditions: tuple[str, ...]
    """A name for each curve; the one curve of an experiment without conditions is named ""."""
    design: Design
    """Its samples are those of `columns`, in that order."""
    reference: str | None
    """The first of `conditions`, if the others are compared with it."""


def lay_out(samples: tuple[Sample, ...], reference: str | None = None) -> Layout:
    """The other conditions follow the reference by name, so that upload order cannot matter."""
    if not has_trajectory(samples):
        raise InputError("No condition has two time points, so there is no trajectory to fit.")

    times_of = times_by_condition(samples)
    names = set(times_of) - {shared_start(samples)}
    conditions = tuple(sorted(names, key=lambda name: (name != reference, name)))
    index = {name: conditions.index(name) if name in conditions else SHARED for name in times_of}
    used = sorted(
        (index[sample.condition or ""], sample.time, sample.name, column)
        for column, sample in enumerate(samples)
        if is_used(sample)
    )
    curves, times, _, columns = zip(*used, strict=True)
    design = Design.of_samples(np.array(times), np.array(curves))
    is_compared = len(conditions) > 1 and conditions[0] == reference
    return Layout(np.array(columns), conditions, design, reference if is_compared else None)


def is_used(sample: Sample) -> bool:
    return sample.included and sample.time is not None


def times_by_condition(samples: Iterable[Sample]) -> dict[str, set[float]]:
    times_of: dict[str, set[float]] = {}
    for sample in samples:
        if sample.included and sample.time is not None:
            times_of.setdefault(sample.condition or "", set()).add(sample.time)
    return times_of


def has_trajectory(samples: Sequence[Sample]) -> bool:
    courses = times_by_condition(samples).values()
    is_before_and_after = shared_start(samples) is not None and len(set().union(*courses)) == 2
    return is_before_and_after or any(len(times) > 1 for times in courses)


def shared_start(samples: Iterable[Sample]) -> str | None:
    """The condition, if any, that has one time point, before all others begin."""
    times_of = times_by_condition(samples)
    if len(times_of) < 2:
        return None
    first, second, *_ = sorted(times_of, key=lambda condition: min(times_of[condition]))
    is_shared = len(times_of[first]) == 1 and min(times_of[first]) < min(times_of[second])
    return first if is_shared else None
