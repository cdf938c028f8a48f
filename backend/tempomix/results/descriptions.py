"""Each cluster's curve in words, such as "up, peak at 30 min, back by 120 min"."""

import numpy as np

from tempomix.io.sheets.times import time_text
from tempomix.results.result import Fit, Result
from tempomix.results.scales import additive
from tempomix.stats.arrays import FloatArray

# Shares of a cluster's whole range.
_NOTABLE = 0.3
_BACK = 0.2
# A cluster is flat if it spans less than this in log2 or, on another scale, of the widest one.
_FLAT_LOG2, _FLAT_SHARE = 0.4, 0.2
_SHORT_UNITS = {"second": "s", "minute": "min", "hour": "h"}


def describe_clusters(result: Result, fit: Fit) -> list[str]:
    if result.recommendation.no_change:
        return ["no change"] * fit.n_clusters
    curves = additive(result, fit.curves)
    spans = np.ptp(curves, axis=1)
    in_log2 = result.model.scale in ("counts", "fold-change")
    is_flat = spans <= (_FLAT_LOG2 if in_log2 else _FLAT_SHARE * spans.max())
    texts = [
        "flat" if flat else _describe_conditions(result, curve / span)
        for curve, span, flat in zip(curves, spans, is_flat, strict=True)
    ]
    if result.model.scale == "counts":
        levels = [float(f"{level:.2g}") for level in fit.curves.mean(axis=1)]
        return [f"{text}; about {n:,.10g} counts" for text, n in zip(texts, levels, strict=True)]
    return texts


def time_label(time: float, unit: str | None) -> str:
    """Such as "30 min", "3 days" or "time 2"."""
    short = _SHORT_UNITS.get((unit or "").partition(" ")[0])
    return f"{time:g} {short}" if short else time_text(time, unit)


def short_unit(unit: str) -> str:
    first, space, rest = unit.partition(" ")
    return _SHORT_UNITS.get(first, first) + space + rest


def _describe_conditions(result: Result, curve: FloatArray) -> str:
    layout, unit = result.prepared.layout, result.experiment.time_unit
    stages = result.experiment.stages
    groups = [layout.design.groups_of(index) for index in range(len(layout.conditions))]
    times = [layout.design.group_times[own] for own in groups]
    curves = [curve[own] for own in groups]

    def words(condition: int, values: FloatArray) -> str:
        labels = [stages[int(t) - 1] if stages else time_label(t, unit) for t in times[condition]]
        return describe_curve(values, labels)

    same_times = all(np.array_equal(own, times[0]) for own in times)
    if same_times and np.ptp(curves, axis=0).max() < _NOTABLE:
        return words(0, np.mean(curves, axis=0))
    texts = [words(index, values) for index, values in enumerate(curves)]
    means = [values.mean() for values in curves]
    if len(set(texts)) == 1:
        higher = f"; higher in {layout.conditions[np.argmax(means)]}"
        return texts[0] + (higher if np.ptp(means) > _BACK else "")
    return "; ".join(f"{name}: {text}" for name, text in zip(layout.conditions, texts, strict=True))


def describe_curve(values: FloatArray, times: list[str]) -> str:
    """One curve in words. Its values are in time order, in units of the cluster's range."""
    turns = _turning_points(values)
    if not turns:
        return "little change"
    rises = values[turns[0]] > values[0]
    direction, opposite = ("up", "down") if rises else ("down", "up")
    extremes = ("peak", "trough") if rises else ("trough", "peak")
    progress = (values - values[0]) / (values[turns[0]] - values[0])

    if len(turns) == 1:
        last = len(values) - 1
        begins, reached = int(np.argmax(progress > 0.25)) - 1, int(np.argmax(progress > 0.8))
        if begins >= last / 2:
            return f"{direction} late, after {times[begins]}"
        if reached < last:
            return f"{direction} by {times[reached]}, stays {direction}"
        return f"{direction}, through to {times[last]}"

    parts = [direction]
    parts += [f"{extremes[n % 2]} at {times[turn]}" for n, turn in enumerate(turns[:-1])]
    if len(turns) > 5:
        return f"oscillates, first {parts[1]}"
    if len(turns) > 2:
        return ", ".join([*parts, f"then {direction if len(turns) % 2 else opposite}"])
    remaining = (values[turns[0] :] - values[0]) * (1 if rises else -1)
    if remaining[-1] < -_NOTABLE:
        ending = f"then {'below' if rises else 'above'} the start"
    elif remaining.min() < _BACK:
        ending = f"back by {times[turns[0] + np.argmax(remaining < _BACK)]}"
    else:
        ending = "partly back"
    return ", ".join([*parts, ending])


def _turning_points(values: FloatArray) -> list[int]:
    """Where each notable rise or fall ends, passing over smaller wiggles."""
    turns: list[int] = []
    sign = 0.0
    for index, value in enumerate(values):
        move = value - values[turns[-1] if turns else 0]
        if move * sign > 0:
            turns[-1] = index
        elif abs(move) >= _NOTABLE:
            turns.append(index)
            sign = np.sign(move)
    if not turns and np.ptp(values) >= _NOTABLE:
        return sorted({int(values.argmin()), int(values.argmax())})
    return turns
