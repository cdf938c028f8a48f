"""The time axis of trajectory figures, and how conditions are told apart on it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tempomix.figures.theme import DASHES, axis, escape
from tempomix.results.courses import short_unit
from tempomix.results.result import Result
from tempomix.stats.arrays import FloatArray

Spacing = Literal["real", "log", "even"]


@dataclass(frozen=True)
class TimeAxis:
    times: FloatArray
    """Those sampled, in order."""
    unit: str | None
    spacing: Spacing
    stages: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Result, spacing: Spacing = "real") -> "TimeAxis":
        times = np.unique(result.prepared.layout.design.group_times)
        return cls(times, result.experiment.time_unit, spacing, result.experiment.stages)

    def positions(self, times: FloatArray) -> FloatArray:
        if self.spacing == "even":
            return np.interp(times, self.times, np.arange(len(self.times)))
        if self.spacing == "log":
            # Shifted by the first interval, so that time 0 has a place.
            return np.log1p((times - self.times[0]) / (self.times[1] - self.times[0]))
        return np.asarray(times, dtype=float)

    def label(self, time: float) -> str:
        return escape(self.stages[int(time) - 1], 12) if self.stages else f"{time:g}"

    @property
    def title(self) -> str:
        if self.stages:
            return "stage"
        spacing = {"real": None, "log": "log spacing", "even": "even spacing"}[self.spacing]
        notes = ", ".join(escape(note) for note in (short_unit(self.unit or ""), spacing) if note)
        return f"time ({notes})" if notes else "time"

    def layout(self, width: float, titled: bool = True, **options: Any) -> dict[str, Any]:
        """An axis labelled at as many sampled times as fit in so many pixels."""
        positions = self.positions(self.times)
        labels = [self.label(time) for time in self.times]
        pixel = np.ptp(positions) / width
        lengths = np.array([len(label) for label in labels])
        if np.allclose(np.diff(positions, 2), 0):
            lengths[:] = lengths.max()  # so that evenly spaced times are labelled evenly
        shown = [0]
        for index in range(1, len(labels)):
            room = 3.2 * (lengths[index] + lengths[shown[-1]]) + 5
            if positions[index] - positions[shown[-1]] >= room * pixel:
                shown.append(index)
        defaults = {
            "tickvals": positions[shown],
            "ticktext": [labels[index] for index in shown],
            "tickangle": 0,
            "range": [positions[0] - 7 * pixel, positions[-1] + 7 * pixel],
            "showgrid": False,
        }
        return axis(self.title if titled else "", **defaults | options)


def condition_dash(condition: int) -> str:
    return DASHES[condition % len(DASHES)]
