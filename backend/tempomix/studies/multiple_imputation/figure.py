"""How often the genes of each cluster kept it."""

import numpy as np

from tempomix.figures.theme import (
    MUTED,
    Figure,
    Trace,
    axis,
    cluster_color,
    escape,
    figure,
    translucent,
)
from tempomix.studies.multiple_imputation.draws import SECURE, MultipleImputation


def multiple_imputation_figure(imputations: MultipleImputation) -> Figure:
    """A bar's `customdata` is its cluster."""
    genes, clusters = imputations.genes, imputations.clusters["cluster"].to_numpy()
    classes = [
        ("in every draw", 1, 1.0),
        (f"in {SECURE:.0%} or more", SECURE, 0.7),
        ("in half or more", 0.5, 0.4),
        ("in under half", 0, 0.15),
    ]
    traces: list[Trace] = []
    colors, ceiling = [cluster_color(cluster) for cluster in clusters], np.inf
    for name, floor, opacity in classes:
        own = genes["cluster"][genes["kept"].between(floor, ceiling, inclusive="left")]
        shared = {"type": "bar", "name": escape(name), "legendgroup": name}
        traces += [
            shared | {
                "x": clusters,
                "y": np.bincount(own, minlength=len(clusters) + 1)[1:],
                "marker": {"color": colors, "opacity": opacity},
                "customdata": clusters,
                "showlegend": False,
                "hovertemplate": f"Cluster %{{x}}: %{{y:,}} kept it {escape(name)}<extra></extra>",
            },
            shared | {"x": [None], "y": [None], "marker": {"color": translucent(MUTED, opacity)}},
        ]  # fmt: skip
        ceiling = floor
    return figure(
        traces,
        xaxis=axis("cluster", tickvals=clusters, tickangle=0, showgrid=False, fixedrange=True),
        yaxis=axis("genes", tickformat=",d", fixedrange=True),
        barmode="stack",
        legend={"orientation": "h", "traceorder": "normal", "x": 0, "y": 1, "yanchor": "bottom"},
        height=340,
    )
