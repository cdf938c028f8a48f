"""All fitted curves on one plot, with the mixing proportions in the legend, as in Chu (2014)."""

from typing import Any

import numpy as np

from tempomix.figures import traces
from tempomix.figures.grid import SubplotGrid, caption, placed
from tempomix.figures.theme import SYMBOLS, Figure, Trace, cluster_color, escape, figure
from tempomix.figures.time_axis import Spacing, TimeAxis
from tempomix.results.result import Fit, Result

_WIDEST_LINEAR_RANGE = 50


def overview_figure(
    result: Result, fit: Fit, spacing: Spacing = "real", names: traces.ClusterNames | None = None
) -> Figure:
    """Each condition has a plot of its own. A point's `customdata` is its cluster."""
    conditions, time_axis = result.prepared.layout.conditions, TimeAxis.of(result, spacing)
    fitted = fit.trajectories["fitted"].to_numpy()
    levels = np.maximum(fit.curves.mean(axis=1), 1)
    is_log = result.model.scale == "counts" and levels.max() > _WIDEST_LINEAR_RANGE * levels.min()
    low, high = traces.floored(np.array([fitted.min(), fitted.max()]), is_log)
    grid = SubplotGrid(1, len(conditions), 520 / len(conditions), 1, 20)
    data: list[Trace] = []
    layout: dict[str, Any] = {}
    for plot in range(len(conditions)):
        title = "" if plot else result.scale
        y = traces.value_axis(title, low, high, is_log, showticklabels=not plot, fixedrange=True)
        layout |= grid.axes(plot, time_axis.layout(grid.plot_width, fixedrange=True), y)
        for cluster, proportion in enumerate(fit.proportions, start=1):
            points = traces.trajectory(result, fit, cluster, plot)
            x = time_axis.positions(points["time"])
            values = traces.floored(points["fitted"], is_log)
            name = traces.cluster_title(cluster, names)
            curve = traces.line(x, values, cluster_color(cluster), 2) | {
                "mode": "lines+markers",
                "marker": {
                    "symbol": SYMBOLS[(cluster - 1) % len(SYMBOLS)],
                    "size": 7 * points["sampled"],
                    "opacity": 1,
                    "line": {"width": 0},
                },
                "name": f"{name} ({proportion:.3f})",
                "legendgroup": str(cluster),
                "showlegend": not plot,
                "customdata": np.full(len(x), cluster),
                "hoverinfo": "all",
                "hovertemplate": f"{name}: %{{y:.3~g}}<extra></extra>",
            }
            data += placed([curve], plot)
    return figure(
        data,
        **layout,
        height=max(400, 110 + 19 * min(fit.n_clusters, 30)),
        annotations=[
            caption(escape(name, 30), plot) for plot, name in enumerate(conditions) if name
        ],
        legend={"title": {"text": "Cluster (proportion)"}, "tracegroupgap": 0},
        showlegend=True,
    )
