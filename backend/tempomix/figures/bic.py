"""BIC against the number of clusters."""

from typing import Any

from tempomix.figures.theme import (
    ACCENT,
    MUTED,
    SYMBOLS,
    Figure,
    Trace,
    axis,
    condition_color,
    figure,
)
from tempomix.results.recommendation import least_stability
from tempomix.results.result import Result, Score


def bic_figure(result: Result) -> Figure:
    """A line for each covariance structure, or else for each criterion.

    A fit with a flaw has an open marker. A point's `customdata` is [n_clusters, covariance].
    Stability, if it was estimated, has a plot of its own above.
    """
    scores = [fit.score for fit in result.fits]
    covariances = list(dict.fromkeys(score.covariance for score in scores if score.covariance))
    series = [[s for s in scores if s.covariance == name] for name in covariances] or [scores]
    if covariances:
        data = [_line(series[index], "bic", name, index) for index, name in enumerate(covariances)]
    else:
        data = [
            _line(scores, criterion, criterion.upper(), index)
            for index, criterion in enumerate(("bic", "aic", "icl"))
        ]
    best = result.recommended.score
    numbers = sorted({score.n_clusters for score in scores})
    pointer = {
        "x": best.n_clusters,
        "y": best.bic,
        "text": "recommended",
        "font": {"color": ACCENT},
        "arrowcolor": ACCENT,
        "arrowwidth": 1,
        "arrowhead": 0,
        "standoff": 7,
        "ax": 0,
        "ay": -30,
    }
    layout: dict[str, Any] = {
        "xaxis": axis(
            "number of clusters",
            tickvals=numbers[:: 1 + len(numbers) // 26],
            range=[numbers[0] - 0.6, numbers[-1] + 0.6],
            showgrid=False,
            fixedrange=True,
        ),
        "yaxis": axis(
            f"{'BIC' if covariances else 'criterion'} (higher is better)",
            tickformat=",~f",
            fixedrange=True,
        ),
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "reversed"},
        "height": 400,
    }
    if best.stability is not None:
        data += [_stability_line(own, index) for index, own in enumerate(series)]
        layout["height"] = 480
        layout["yaxis"] |= {"domain": [0, 0.5]}
        layout["legend"] |= {"y": 0.5}
        layout["yaxis2"] = axis("stability", domain=[0.6, 1], range=[0, 1.05], fixedrange=True)
        if (least := least_stability(result.settings)) and not result.edits:
            layout["shapes"] = [_bar(least)]
            pointer |= {"y": best.stability, "yref": "y2", "ay": -24}
    return figure(data[::-1], annotations=[pointer], showlegend=True, **layout)


def _bar(least: float) -> dict[str, Any]:
    return {
        "type": "line",
        "layer": "below",
        **{"xref": "paper", "x0": 0, "x1": 1, "yref": "y2", "y0": least, "y1": least},
        "line": {"color": MUTED, "width": 1, "dash": "dash"},
        "label": {
            "text": f" least stability, {least:g}",
            "textposition": "start",
            "yanchor": "top",
            "font": {"size": 11, "color": MUTED},
        },
    }


def _stability_line(scores: list[Score], index: int) -> Trace:
    """It is drawn as the same fits' BIC is, so that one legend serves both."""
    return _line(scores, "bic", "stability", index) | {
        "y": [score.stability for score in scores],
        "yaxis": "y2",
        "showlegend": False,
        "hovertemplate": f"{scores[0].covariance or ''} stability, %{{x}} clusters: %{{y:.3f}}"
        "%{text}<extra></extra>",
    }


def _line(scores: list[Score], criterion: str, name: str, index: int) -> Trace:
    symbol, is_bic = SYMBOLS[index], criterion == "bic"
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": [score.n_clusters for score in scores],
        "y": [getattr(score, criterion) for score in scores],
        "line": {
            "color": condition_color(index),
            "width": 2 if is_bic else 1,
            "dash": "solid" if is_bic else "dot",
        },
        "marker": {
            "size": 9 if is_bic else 6,
            "symbol": [f"{symbol}-open" if score.flaws else symbol for score in scores],
        },
        "customdata": [[score.n_clusters, score.covariance] for score in scores],
        "text": ["".join(f"<br>{flaw}" for flaw in score.flaws) for score in scores],
        "hovertemplate": f"{name}, %{{x}} clusters: %{{y:,.1f}}%{{text}}<extra></extra>",
    }
