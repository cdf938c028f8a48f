"""The figures of sample quality control."""

from typing import Any

import numpy as np

from tempomix.experiment.quality.qc import QualityControl
from tempomix.experiment.settings.reading import Sample
from tempomix.figures.theme import (
    INK,
    MUTED,
    SEQUENTIAL,
    SYMBOLS,
    WARNING,
    Figure,
    axis,
    escape,
    figure,
)
from tempomix.io.sheets.times import time_text

_HEIGHT = 380
_MOST_TICKS = 16


def depth_figure(qc: QualityControl) -> Figure:
    """Library sizes or, for values that are not counts, each sample's median and quartiles."""
    shared = {"x": np.arange(len(qc.samples)), "hovertext": _hover(qc), "showlegend": False}
    if qc.value_kind == "counts":
        marker = _time_marker(qc, qc.samples) | {"line": _outline(qc, qc.samples, 0)}
        trace = {"type": "bar", "y": qc.totals, "marker": marker}
        value, title = "%{y:,.0f} reads", "Reads in genes"
    else:
        lower, median, upper = qc.quartiles.T
        bars = {"array": upper - median, "arrayminus": median - lower, "width": 0, "color": MUTED}
        marker = _time_marker(qc, qc.samples) | {"size": 8, "line": _outline(qc, qc.samples, 0.5)}
        trace = {"type": "scatter", "mode": "markers", "y": median, "error_y": bars}
        trace["marker"] = marker
        value, title = "median %{y:.3g}", "Median and quartiles"
    trace["hovertemplate"] = f"%{{hovertext}}<br>{value}<extra></extra>"
    return figure(
        [shared | trace], xaxis=_sample_axis(qc), yaxis=axis(title), height=_HEIGHT, bargap=0.2
    )


def pca_figure(qc: QualityControl) -> Figure:
    conditions = list(dict.fromkeys(sample.condition for sample in qc.samples))
    times, hover = _times(qc), _hover(qc)
    traces: list[dict[str, Any]] = []
    for index, condition in enumerate(conditions):
        at = [n for n, sample in enumerate(qc.samples) if sample.condition == condition]
        samples, symbol = [qc.samples[n] for n in at], SYMBOLS[index % len(SYMBOLS)]
        marker = _time_marker(qc, samples) | {"size": 11, "line": _outline(qc, samples, 0.6)}
        points = {"type": "scatter", "mode": "markers", "legendgroup": str(index)}
        traces.append(points | {
            "x": qc.components[at, 0], "y": qc.components[at, 1], "showlegend": False,
            "marker": marker | {"symbol": symbol, "showscale": index == 0},
            "hovertext": [hover[n] for n in at], "hoverinfo": "text",
        })  # fmt: skip
        traces.append(points | {
            "x": [None], "y": [None], "name": escape(condition or "start", 20),
            "marker": {"symbol": symbol, "color": MUTED, "size": 9},
            "showlegend": len(conditions) > 1,
        })  # fmt: skip
    ticks = range(0, len(times), len(times) // _MOST_TICKS + 1)
    traces[0]["marker"]["colorbar"] = _colorbar(
        f"Time ({escape(qc.time_unit, 30)})" if qc.time_unit else "Time",
        tickvals=list(ticks),
        ticktext=[f"{times[tick]:g}" for tick in ticks],
    )
    flagged = {verdict.sample for verdict in qc.verdicts[:8]}
    placed = zip(qc.samples, qc.components, strict=True)
    labels = [
        {"x": x, "y": y, "text": escape(sample.name, 22), "font": {"size": 10, "color": WARNING}}
        | {"arrowcolor": WARNING, "arrowwidth": 0.8, "arrowhead": 0, "standoff": 7}
        | {"ax": -60 * np.sign(x), "ay": np.sign(y) * (16 + 18 * n), "bgcolor": "white"}
        for n, (sample, (x, y)) in enumerate(pair for pair in placed if pair[0].name in flagged)
    ]
    return figure(
        traces,
        xaxis=axis(f"PC1 ({qc.explained[0]:.0%} of variance)"),
        yaxis=axis(f"PC2 ({qc.explained[1]:.0%})"),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        annotations=labels,
        height=_HEIGHT,
    )


def correlation_figure(qc: QualityControl) -> Figure:
    names = [escape(sample.name, 40) for sample in qc.samples]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": qc.correlations.round(3),
        "zmax": 1,
        "zmin": float(np.fmin.reduce(qc.correlations, axis=None, initial=0.99)),
        "colorscale": SEQUENTIAL,
        "colorbar": _colorbar("Pearson’s r"),
        "hovertemplate": "%{x}<br>%{y}<br>r = %{z:.3f}<extra></extra>",
    }
    if len(set(names)) < len(names):
        trace["x"] = trace["y"] = [f"{name} ({n})" for n, name in enumerate(names, 1)]
    plain = {"showline": False, "showgrid": False, "type": "category"}
    rows = _sample_axis(qc) | plain | {"autorange": "reversed", "tickangle": 0, "title": None}
    return figure([trace], xaxis=_sample_axis(qc) | plain, yaxis=rows, height=_HEIGHT)


def _times(qc: QualityControl) -> list[float]:
    return sorted({sample.time or 0 for sample in qc.samples})


def _time_marker(qc: QualityControl, samples: list[Sample]) -> dict[str, Any]:
    """Coloured by the rank of the time, so that early, close time points stay distinct."""
    times = _times(qc)
    ranks = [times.index(sample.time or 0) for sample in samples]
    return {"color": ranks, "colorscale": "Viridis", "cmin": 0, "cmax": len(times) - 1}


def _outline(qc: QualityControl, samples: list[Sample], width: float) -> dict[str, Any]:
    flagged = {verdict.sample for verdict in qc.verdicts}
    return {
        "color": [WARNING if sample.name in flagged else INK for sample in samples],
        "width": [2.5 if sample.name in flagged else width for sample in samples],
    }


def _colorbar(title: str, **options: Any) -> dict[str, Any]:
    font = {"size": 11, "color": MUTED}
    style = {"thickness": 10, "outlinewidth": 0, "tickfont": font, "len": 0.9}
    return {"title": {"text": title, "font": font, "side": "right"}, **style, **options}


def _hover(qc: QualityControl) -> list[str]:
    return [
        f"<b>{escape(sample.name, 60)}</b><br>"
        + escape(", ".join(filter(None, [sample.condition, time_text(sample.time, qc.time_unit)])))
        for sample in qc.samples
    ]


def _sample_axis(qc: QualityControl) -> dict[str, Any]:
    """A tick in the middle of each time point's replicates."""
    positions: dict[tuple[str | None, float | None], list[int]] = {}
    for position, sample in enumerate(qc.samples):
        positions.setdefault((sample.condition, sample.time), []).append(position)
    groups = list(positions)[:: len(positions) // (_MOST_TICKS + 5) + 1]
    has_conditions = len({condition for condition, _ in positions}) > 1
    return axis(
        "Samples by condition and time" if has_conditions else "Samples by time",
        tickvals=[float(np.mean(positions[group])) for group in groups],
        ticktext=[
            f"{escape(condition, 12)} {time:g}" if has_conditions and condition else f"{time:g}"
            for condition, time in groups
        ],
        tickangle=-90 if has_conditions or len(groups) > 10 else 0,
        showgrid=False,
    )
