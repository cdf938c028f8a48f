"""How a fit was reached, and whether the counts scatter as it assumes."""

import numpy as np

from tempomix.analysis.diagnostics import mean_variance_table
from tempomix.analysis.result import Fit, Result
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
)
from tempomix.figures.traces import line, value_axis

_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
_PHASES = {
    "start": {"color": MUTED, "symbol": "square"},
    "EM": {"color": ACCENT, "symbol": "circle"},
    "quasi-Newton": {"color": condition_color(1), "symbol": "diamond"},
}


def trace_figure(fit: Fit) -> Figure:
    steps, values = np.arange(float(len(fit.trace))), fit.trace["log_likelihood"].to_numpy()
    data = [line(steps, values, AXIS, 1)]
    for phase, own in fit.trace.groupby("phase", sort=False).indices.items():
        marker = _PHASES.get(str(phase), {}) | {"size": 7 if len(steps) < 100 else 4}
        data.append(_points(str(phase), steps[own], values[own], marker, "%{x}: %{y:,.3f}"))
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
    lines, reached = np.arange(len(starts)), starts["log_likelihood"].to_numpy()
    behind, chosen = reached - reached.max(), starts["chosen"].to_numpy()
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
            f"log-likelihood less the best, on {starts['n_genes'].max():,} genes",
            range=[-1.06 * widest, 0.06 * widest],
            tickformat=",~f",
        ),
        yaxis=axis(
            tickvals=lines[::named],
            ticktext=starts["start"].tolist()[::named],
            range=[len(starts) - 0.5, -0.5],
        ),
        legend=_LEGEND,
        showlegend=True,
        height=320,
    )


def mean_variance_figure(result: Result, fit: Fit) -> Figure:
    table = mean_variance_table(result, fit)
    mean, observed, fitted, poisson = table.to_numpy(float).T[:4]
    variances = np.r_[observed[observed > 0], fitted, poisson] if len(table) else np.ones(1)
    means = mean if len(table) else np.ones(1)
    shown = {"showlegend": True}
    return figure(
        [
            line(mean, poisson, AXIS, 1.5, "dot") | shown | {"name": "Poisson"},
            line(mean, fitted, ACCENT, 2) | shown | {"name": "fitted"},
            _points(
                "observed", mean, observed, {"color": INK, "size": 6}, "%{y:,.3r} at %{x:,.3r}"
            ),
        ],
        xaxis=value_axis("fitted mean (normalised count)", means.min(), means.max(), True),
        yaxis=axis(
            "variance about the fitted mean",
            type="log",
            exponentformat="power",
            **({"dtick": 2} if variances.max() > 1e6 * variances.min() else {}),
        ),
        legend=_LEGEND | {"traceorder": "reversed"},
        showlegend=True,
        height=380,
    )


def _points(name: str, x: np.ndarray, y: np.ndarray, marker: dict, hover: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": x,
        "y": y,
        "marker": marker,
        "hovertemplate": f"{hover}<extra></extra>",
    }
