"""BIC against the number of clusters."""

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
from tempomix.results.result import Result, Score


def bic_figure(result: Result) -> Figure:
    """A line for each covariance structure, or else for each criterion.

    A fit with a flaw has an open marker. A point's `customdata` is [n_clusters, covariance].
    Stability, if it was estimated, has an axis of its own.
    """
    scores = [fit.score for fit in result.fits]
    covariances = list(dict.fromkeys(score.covariance for score in scores if score.covariance))
    if covariances:
        data = [
            _line([score for score in scores if score.covariance == name], "bic", name, index)
            for index, name in enumerate(covariances)
        ]
    else:
        data = [
            _line(scores, criterion, criterion.upper(), index)
            for index, criterion in enumerate(("bic", "aic", "icl"))
        ]
    best = result.recommended.score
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
    numbers = sorted({score.n_clusters for score in scores})
    stability = {}
    if best.stability is not None:
        data.append(_stability_line([result.fit_with(number).score for number in numbers]))
        stability["yaxis2"] = axis(
            "stability", overlaying="y", side="right", range=[0, 1.03], showgrid=False,
            fixedrange=True, automargin=True,
        )  # fmt: skip
    return figure(
        data[::-1],
        xaxis=axis(
            "number of clusters",
            tickvals=numbers[:: 1 + len(numbers) // 26],
            range=[numbers[0] - 0.6, numbers[-1] + 0.6],
            showgrid=False,
            fixedrange=True,
        ),
        yaxis=axis(
            f"{'BIC' if covariances else 'criterion'} (higher is better)",
            tickformat=",~f",
            fixedrange=True,
        ),
        annotations=[pointer],
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "reversed"},
        showlegend=True,
        height=400,
        **stability,
    )


def _stability_line(scores: list[Score]) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "stability",
        "yaxis": "y2",
        "x": [score.n_clusters for score in scores],
        "y": [score.stability for score in scores],
        "line": {"color": MUTED, "width": 2, "dash": "dash"},
        "marker": {"size": 6, "symbol": "x"},
        "customdata": [[score.n_clusters, score.covariance] for score in scores],
        "hovertemplate": "stability, %{x} clusters: %{y:.2f}<extra></extra>",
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
