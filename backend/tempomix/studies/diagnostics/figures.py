"""How a fit was reached, and whether the counts scatter as it assumes."""

import numpy as np

from tempomix.figures.theme import (
    ACCENT,
    AXIS,
    INK,
    MUTED,
    Figure,
    Trace,
    axis,
    condition_color,
    figure,
    scatter,
)
from tempomix.figures.traces import line, value_axis
from tempomix.results.result import Fit, Result
from tempomix.studies.diagnostics.checks import mean_variance_table

_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
_PHASES = {
    "start": {"color": MUTED, "symbol": "square"},
    "EM": {"color": ACCENT, "symbol": "circle"},
    "quasi-Newton": {"color": condition_color(1), "symbol": "diamond"},
}


def trace_figure(fit: Fit) -> Figure:
    steps = np.arange(float(len(fit.trace)))
    values, phases = map(np.array, zip(*fit.trace, strict=True))
    data = [line(steps, values, AXIS, 1)]
    for phase in dict.fromkeys(phases.tolist()):
        own = phases == phase
        marker = _PHASES[phase] | {"size": 7 if len(steps) < 100 else 4}
        data.append(_points(phase, steps[own], values[own], marker, "%{x}: %{y:,.3f}"))
    return figure(
        data,
        xaxis=axis("iteration", showgrid=False, **({"dtick": 1} if len(steps) < 12 else {})),
        yaxis=axis("log-likelihood", tickformat=",~f"),
        legend=_LEGEND,
        showlegend=True,
        height=320,
    )


def starts_figure(fit: Fit) -> Figure:
    """How far each first guess fell short of the best."""
    starts = fit.starts
    lines, reached = np.arange(len(starts)), np.array([start.log_likelihood for start in starts])
    behind, chosen = reached - reached.max(), lines == reached.argmax()
    data = [
        _points(name, behind[own], lines[own], marker | {"size": 9}, "%{text}")
        | {"text": [f"{value:,.2f}" for value in reached[own]]}
        for name, own, marker in (
            ("chosen", chosen, {"color": ACCENT}),
            ("dropped", ~chosen, {"color": MUTED, "symbol": "circle-open"}),
        )
    ]
    widest, named = max(-behind[np.isfinite(behind)].min(initial=0), 1), 1 + len(starts) // 16
    return figure(
        data,
        xaxis=axis(
            f"log-likelihood less the best, on {starts[0].n_genes:,} genes",
            range=[-1.06 * widest, 0.06 * widest],
            tickformat=",~f",
        ),
        yaxis=axis(
            tickvals=lines[::named],
            ticktext=[start.name for start in starts[::named]],
            range=[len(starts) - 0.5, -0.5],
        ),
        legend=_LEGEND,
        showlegend=True,
        height=320,
    )


def mean_variance_figure(result: Result, fit: Fit) -> Figure:
    """With their ratio below, as a twofold misfit hardly shows across ten powers of ten."""
    mean, observed, fitted, poisson = mean_variance_table(result, fit).to_numpy(float).T[:4]
    low, high = (mean.min(), mean.max()) if len(mean) else (1, 1)
    widest = np.clip(np.abs(np.log10(observed / fitted + 1e-9)).max(initial=0), 0.35, 2) * 1.15
    step = 2 if widest < 0.6 else 4 if widest < 1 else 10
    dot, shown = {"color": INK, "size": 6}, {"showlegend": True}
    below = {"yaxis": "y2", "showlegend": False}
    return figure(
        [
            line(mean, poisson, AXIS, 1.5, "dot") | shown | {"name": "Poisson"},
            line(mean, fitted, ACCENT, 2) | shown | {"name": "fitted"},
            _points("observed", mean, observed, dot, "%{y:,.3r} at %{x:,.3r}"),
            line(mean, np.ones(len(mean)), ACCENT, 2) | below,
            _points("ratio", mean, observed / fitted, dot, "%{y:.2f} at %{x:,.3r}") | below,
        ],
        xaxis=value_axis("fitted mean (normalised count)", low, high, True, anchor="y2"),
        yaxis=axis("variance", type="log", exponentformat="power", nticks=7, domain=[0.33, 1]),
        yaxis2=axis(
            "observed<br>÷ fitted",
            type="log",
            range=[-widest, widest],
            tickvals=[1 / step, 1, step],
            domain=[0, 0.26],
        ),
        legend=_LEGEND | {"traceorder": "reversed"},
        showlegend=True,
        height=380,
    )


def _points(name: str, x: np.ndarray, y: np.ndarray, marker: dict, hover: str) -> Trace:
    hover += "<extra></extra>"
    return scatter("markers", x, y, name=name, marker=marker, cliponaxis=False, hovertemplate=hover)
