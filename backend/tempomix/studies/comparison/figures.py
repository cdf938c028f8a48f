"""A fit against a reference: their cross-table, and the ARI of every method."""

from typing import Any

import numpy as np

from tempomix.figures.theme import (
    ACCENT,
    DASHES,
    INK,
    MUTED,
    SEQUENTIAL,
    SYMBOLS,
    Figure,
    Trace,
    axis,
    cluster_color,
    escape,
    figure,
    scatter,
)
from tempomix.studies.comparison.agreement import CrossTable, RivalScore

_MOST_NUMBERED_CLUSTERS = 26


def cross_table_figure(table: CrossTable) -> Figure:
    """A cell's x and y are its positions in the table's clusters and classes."""
    counts = np.array(table.counts)
    shares = counts / counts.sum(axis=1, keepdims=True)
    classes = [escape(name, 28) for name in table.classes]
    clusters = [str(cluster or "none") for cluster in table.clusters]
    cells = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "colorscale": SEQUENTIAL,
        "xgap": 2,
        "ygap": 2,
        "text": [[f"{count:,}" if count else "" for count in row] for row in table.counts],
        "texttemplate": "%{text}" if len(clusters) <= _MOST_NUMBERED_CLUSTERS else "",
        "textfont": {"size": 12 if len(clusters) < 13 else 10},
        "hovertext": [
            [
                f"{count:,} of the {sum(row):,} genes of {name}<br>are in cluster {cluster}"
                for cluster, count in zip(clusters, row, strict=True)
            ]
            for name, row in zip(classes, table.counts, strict=True)
        ],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "colorbar": {
            "title": {"text": "share of the row", "side": "right", "font": {"color": MUTED}},
            "tickformat": ".0%",
            "thickness": 10,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 150,
            "y": 1,
            "yanchor": "top",
        },
    }
    swatches = [
        f'<span style="color:{cluster_color(cluster)}">■</span> {name}'
        for cluster, name in zip(table.clusters, clusters, strict=True)
    ]
    bare: dict[str, Any] = {"showgrid": False, "showline": False, "ticks": "", "fixedrange": True}
    return figure(
        [cells],
        xaxis=axis(
            "cluster in this fit", tickvals=np.arange(len(clusters)), ticktext=swatches, **bare
        ),
        yaxis=axis(
            tickvals=np.arange(len(classes)),
            ticktext=classes,
            ticklabelstandoff=6,
            autorange="reversed",
            **bare,
        ),
        height=80 + max(160, len(classes) * (44 if len(classes) < 9 else 24)),
    )


def ari_figure(scores: list[RivalScore], table: CrossTable) -> Figure:
    """A solid line for each model and a grey, broken one for each baseline."""
    by_method: dict[str, list[RivalScore]] = {}
    for score in scores:
        by_method.setdefault(score.method, []).append(score)
    models = [own for own in by_method.values() if not own[0].is_baseline]
    baselines = [own for own in by_method.values() if own[0].is_baseline]
    this_fit = scatter("markers", [max(table.clusters)], [table.ari], name="this fit") | {
        "marker": {"symbol": "circle-open", "size": 17, "color": ACCENT, "line": {"width": 2}},
        "hovertemplate": "This fit: ARI %{y:.3f}<extra></extra>",
    }
    numbers = sorted({max(table.clusters), *(score.n_clusters for score in scores)})
    lines = [_line(own, index) for kind in (models, baselines) for index, own in enumerate(kind)]
    return figure(
        [*lines, this_fit],
        xaxis=axis(
            "number of clusters",
            tickvals=numbers[:: 1 + len(numbers) // 26],
            showgrid=False,
            fixedrange=True,
        ),
        yaxis=axis("adjusted Rand index", rangemode="tozero", fixedrange=True),
        legend={"y": 0.94, "font": {"size": 11, "color": INK}},
        showlegend=True,
        height=420,
    )


def _line(scores: list[RivalScore], index: int) -> Trace:
    name, is_baseline = scores[0].method, scores[0].is_baseline
    color = MUTED if is_baseline else cluster_color(index + 1)
    symbol = SYMBOLS[index % len(SYMBOLS)]
    x, y = [score.n_clusters for score in scores], [score.ari for score in scores]
    return scatter("lines+markers", x, y, name=name) | {
        "line": {"color": color, "width": 1.5, "dash": DASHES[(index + 1) * is_baseline]},
        "marker": {"size": 7, "symbol": f"{symbol}-open" if is_baseline else symbol},
        "hovertemplate": f"{name}, %{{x}} clusters: ARI %{{y:.3f}}<extra></extra>",
    }
