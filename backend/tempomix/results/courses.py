"""One curve in words, such as "rises about 8-fold by 30 min, back by 2 h"."""

from dataclasses import dataclass

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.io.sheets.times import time_text
from tempomix.results.moves import MOST_MOVES, Move, moves_of
from tempomix.stats.arrays import FloatArray

_SHORT_UNITS = {"second": "s", "minute": "min", "hour": "h"}
_NOT_BEGUN, _STILL_THERE = 0.1, 0.7  # These are shares of the first move.


@dataclass(frozen=True)
class Units:
    """How an experiment's sizes and times are said."""

    has_folds: bool
    """Continuous values may be standardised, or logs to any base, so they have none."""
    time_unit: str | None = None
    stages: tuple[str, ...] = ()

    @classmethod
    def of(cls, experiment: Experiment) -> "Units":
        return cls(experiment.value_kind != "continuous", experiment.time_unit, experiment.stages)

    def size(self, change: float) -> str:
        """Such as "8-fold", for a change in either direction."""
        if self.has_folds:
            return f"{ratio_text(2 ** abs(change))}-fold"
        return _with_noun(rounded(abs(change)), "unit")

    def time(self, time: float) -> str:
        return self.stages[int(time) - 1] if self.stages else time_label(time, self.time_unit)

    @property
    def span_unit(self) -> str:
        """What a length of time is counted in. A unit such as "embryonic day" ends with it."""
        words = (self.time_unit or "").split()
        known = [word for word in words if word in (*_SHORT_UNITS, "day", "week", "month", "year")]
        return "stage" if self.stages else known[0] if known else "time unit"

    def span(self, length: float) -> str:
        number, short = rounded(abs(length)), _SHORT_UNITS.get(self.span_unit)
        return f"{number} {short}" if short else _with_noun(number, self.span_unit)


def describe_course(values: FloatArray, times: FloatArray, units: Units, least: float) -> str:
    """The values are on a log-like scale, NaN where missing. Moves under `least` go unsaid."""
    seen = ~np.isnan(values)
    changes, labels = values[seen] - values[seen][:1], [units.time(time) for time in times[seen]]
    if len(changes) < 2:
        return "too few values"
    moves = moves_of(changes, least)
    if not moves:
        return "little change"
    first, *later = moves
    progress = changes / first.level
    begins = int(np.argmax(np.abs(progress) > _NOT_BEGUN)) - 1
    when = f"between {labels[begins]} and" if begins else "by"
    parts = [f"{_verb(first)} about {units.size(first.level)} {when} {labels[first.at]}"]
    if len(moves) > MOST_MOVES:
        highest, lowest = labels[changes.argmax()], labels[changes.argmin()]
        return f"{parts[0]}, then swings, highest at {highest} and lowest at {lowest}"
    if not later and first.at < len(changes) - 1 and progress[first.at :].min() >= _STILL_THERE:
        parts.append("stays up" if first.level > 0 else "stays down")
    parts += [_later(move, labels[move.at], units) for move in later]
    # A last move that is mostly undone must not pass for the end of the course.
    if later and abs(changes[-1] - later[-1].level) > max(
        least, abs(later[-1].level - moves[-2].level) / 2
    ):
        is_back = abs(changes[-1]) < least / 2
        parts.append("ends near the start" if is_back else f"ends {_level(changes[-1], units)}")
    return ", ".join(parts)


def _later(move: Move, when: str, units: Units) -> str:
    level = _level(move.level, units)
    if move.kind == "away":
        return f"then {_verb(move)} to {level} by {when}"
    return f"back by {when}" if move.kind == "back" else f"back to {level} by {when}"


def _level(change: float, units: Units) -> str:
    return f"{units.size(change)} {'above' if change > 0 else 'below'} the start"


def _verb(move: Move) -> str:
    return "rises" if move.level > 0 else "falls"


def rounded(number: float) -> str:
    """To two significant digits."""
    return f"{float(f'{number:.2g}'):,.10g}"


def ratio_text(ratio: float) -> str:
    """A ratio that is said to differ from 1 must not be rounded to it."""
    return f"{ratio:.3g}" if rounded(ratio) == "1" else rounded(ratio)


def _with_noun(number: str, noun: str) -> str:
    return f"{number} {noun}" if number == "1" else f"{number} {noun}s"


def time_label(time: float, unit: str | None) -> str:
    """Such as "30 min", "3 days" or "time 2"."""
    short = _SHORT_UNITS.get((unit or "").partition(" ")[0])
    return f"{time:g} {short}" if short else time_text(time, unit)


def short_unit(unit: str) -> str:
    first, space, rest = unit.partition(" ")
    return _SHORT_UNITS.get(first, first) + space + rest
