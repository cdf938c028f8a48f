"""Each cluster's stability, over the refits that it is the mean of."""

import numpy as np

from tempomix.figures.theme import AXIS, INK, MUTED, Figure, axis, cluster_color, figure
from tempomix.studies.stability.refits import STABLE, UNSTABLE, Stability


def stability_figure(stability: Stability) -> Figure:
    """A bar's `customdata` is its cluster."""
    clusters = stability.clusters["cluster"].to_numpy()
    offsets = np.linspace(-0.2, 0.2, stability.n_resamples + 2)[1:-1, None]
    means = {
        "type": "bar",
        "x": clusters,
        "y": stability.clusters["stability"].to_numpy(),
        "width": 0.64,
        "marker": {"color": [cluster_color(cluster) for cluster in clusters], "opacity": 0.55},
        "customdata": clusters,
        "hovertemplate": "Cluster %{x}: %{y:.2f}<extra></extra>",
    }
    refits = {
        "type": "scatter",
        "mode": "markers",
        "x": (clusters + offsets).ravel(),
        "y": stability.jaccard.ravel(),
        "marker": {
            "color": INK,
            "size": 4,
            "opacity": 0.8,
            "line": {"color": "white", "width": 0.5},
        },
        "hoverinfo": "skip",
    }
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    label = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    return figure(
        [means, refits],
        xaxis=axis("cluster", tickvals=clusters, tickangle=0, showgrid=False, fixedrange=True),
        yaxis=axis("overlap with the refits (Jaccard)", range=[0, 1.03], fixedrange=True),
        shapes=[
            line | {"y0": y, "y1": y, "line": {"color": AXIS, "width": 1, "dash": "dot"}}
            for y in (STABLE, UNSTABLE)
        ],
        annotations=[
            label | {"y": y, "text": text, "font": {"size": 11, "color": MUTED}}
            for text, y in (
                ("stable", (1 + STABLE) / 2),
                ("uncertain", (STABLE + UNSTABLE) / 2),
                ("unstable", UNSTABLE / 2),
            )
        ],
        showlegend=False,
        margin={"l": 52, "r": 60, "t": 28, "b": 44},
        height=320,
    )
