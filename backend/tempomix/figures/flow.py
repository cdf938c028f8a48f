"""The flow diagram: a column for each number of clusters, and ribbons for the genes between."""

import numpy as np
import pandas as pd

from tempomix.figures.theme import (
    INK,
    Figure,
    Trace,
    axis,
    cluster_color,
    figure,
    scatter,
    translucent,
)
from tempomix.results.flow import flow_table, series_of
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray, IntArray

MOST_COLUMNS = 9
_NODE_WIDTH = 0.11
_GAPS = 0.14
"""The share of a column's height that lies between its clusters."""
_THINNEST_RIBBON = 0.001
_ALONG = np.linspace(0, 1, 17)


def flow_figure(result: Result, fit: Fit) -> Figure:
    """The fits nearest to this one. A cluster's `customdata` is [n_clusters, cluster]."""
    series = series_of(result, fit)
    position = [other.n_clusters for other in series].index(fit.n_clusters)
    first = max(0, min(position - MOST_COLUMNS // 2, len(series) - MOST_COLUMNS))
    fits = series[first : first + MOST_COLUMNS]
    sizes = {f.n_clusters: np.bincount(f.labels, minlength=f.n_clusters + 1) for f in fits}
    per_gene = (1 - _GAPS) / len(fit.labels)
    links = flow_table(fits)
    links["height"] = links["n_genes"] * per_gene
    tops = _stacked({n: own * per_gene for n, own in sizes.items()}, links)

    nodes = {side: [f"{side}_n_clusters", f"{side}_cluster"] for side in ("from", "to")}
    for side, node in nodes.items():
        links[side] = np.array([tops[n][cluster] for n, cluster in links[node].to_numpy()], float)
    # Ribbons leave a cluster in the order of their targets, and arrive in that of their sources.
    links = links.sort_values(["from", "to"])
    for side, node in nodes.items():
        links[side] += links.groupby(node)["height"].cumsum() - links["height"]
    links = links[links["height"] >= _THINNEST_RIBBON]

    data = [
        _ribbons(int(cluster), own[["from_n_clusters", "from", "to", "height"]].to_numpy())
        for cluster, own in links.groupby("from_cluster")
    ]
    x = links["from_n_clusters"].to_numpy() + 0.5
    y = ((links["from"] + links["to"] + links["height"]) / 2).to_numpy()
    hover = [
        f"{link.n_genes:,} genes from {_name(link.from_cluster, link.from_n_clusters)} "
        f"to {_name(link.to_cluster, link.to_n_clusters)}"
        for link in links.itertuples()
    ]
    unseen = {"opacity": 0, "size": 14}
    data.append(scatter("markers", x, y, marker=unseen, text=hover, hoverinfo="text"))
    data += [_column(n, sizes[n], tops[n], per_gene, n == fit.n_clusters) for n in sizes]
    numbers = list(sizes)
    height = max(400, 220 + 22 * min(numbers[-1], 24))
    data += [_numbers(n, sizes[n] * per_gene, tops[n], height) for n in sizes]
    return figure(
        data,
        xaxis=axis(
            "number of clusters",
            tickvals=numbers,
            ticktext=[f"<b>{n}</b>" if n == fit.n_clusters else str(n) for n in numbers],
            range=[numbers[0] - 0.1, numbers[-1] + 0.25],
            showgrid=False,
            showline=False,
            fixedrange=True,
        ),
        yaxis={"visible": False, "range": [1.01, -0.01], "fixedrange": True},
        barmode="overlay",
        showlegend=False,
        margin={"l": 8, "r": 8, "t": 28, "b": 44},
        height=height,
    )


def _stacked(heights: dict[int, FloatArray], links: pd.DataFrame) -> dict[int, FloatArray]:
    """Each cluster's top. It lies where most of its genes came from, so that few ribbons cross."""
    tops: dict[int, FloatArray] = {}
    for n, own in heights.items():
        places = np.arange(len(own), dtype=float)
        if n - 1 in tops:
            arrivals = links[links["to_n_clusters"] == n]
            middles = (tops[n - 1] + heights[n - 1] / 2)[arrivals["from_cluster"]]
            # Squares, so that a few strays from afar do not pull a cluster off its main source.
            targets, weights = arrivals["to_cluster"], arrivals["height"] ** 2
            totals = np.bincount(targets, weights, len(own))
            places = np.bincount(targets, weights * middles, len(own)) / (totals + 1e-300)
        order, n_nodes = np.argsort(places, kind="stable"), int(np.count_nonzero(own))
        steps = (own + (own > 0) * _GAPS / max(n_nodes - 1, 1))[order]
        tops[n] = (np.cumsum(steps) - steps + _GAPS / 2 * (n_nodes == 1))[np.argsort(order)]
    return tops


def _ribbons(cluster: int, links: FloatArray) -> Trace:
    """One trace of outlines with gaps between, from rows of column, start, end and height."""
    column, start, end, height = links.T[:, :, None]
    x = column + _NODE_WIDTH / 2 + _ALONG * (1 - _NODE_WIDTH)
    top = start + (end - start) * _ALONG**2 * (3 - 2 * _ALONG)
    gap = np.full_like(height, np.nan)
    outline_x = np.hstack([x, x[:, ::-1], gap]).ravel().round(4)
    outline_y = np.hstack([top, (top + height)[:, ::-1], gap]).ravel().round(4)
    return scatter("lines", outline_x, outline_y) | {
        "fill": "toself",
        "fillcolor": translucent(cluster_color(cluster), 0.3),
        "line": {"width": 0, "simplify": False},
        "hoverinfo": "skip",
    }


def _column(n: int, sizes: IntArray, tops: FloatArray, per_gene: float, selected: bool) -> Trace:
    clusters = np.flatnonzero(sizes).tolist()
    return {
        "type": "bar",
        "x": [n] * len(clusters),
        "y": sizes[clusters] * per_gene,
        "base": tops[clusters],
        "width": _NODE_WIDTH,
        "marker": {
            "color": [cluster_color(cluster) for cluster in clusters],
            "line": {"color": INK, "width": 1.5 * selected},
        },
        "customdata": [[n, cluster] for cluster in clusters],
        "hovertext": [f"{_name(cluster, n)}: {sizes[cluster]:,} genes" for cluster in clusters],
        "hoverinfo": "text",
    }


def _numbers(n: int, heights: FloatArray, tops: FloatArray, pixels: int) -> Trace:
    """Beside each cluster, unless the number above is in the way."""
    middles, clusters = tops + heights / 2, list[int]()
    for cluster in sorted(np.flatnonzero(heights[1:]) + 1, key=middles.__getitem__):
        if not clusters or (middles[cluster] - middles[clusters[-1]]) * pixels > 13:
            clusters.append(int(cluster))
    return scatter("text", [n + 0.7 * _NODE_WIDTH] * len(clusters), middles[clusters]) | {
        "text": [str(cluster) for cluster in clusters],
        "textposition": "middle right",
        "textfont": {"size": 11},
        "hoverinfo": "skip",
    }


def _name(cluster: int, n_clusters: int) -> str:
    return f"cluster {cluster} of {n_clusters}" if cluster else "unassigned"
