"""The trajectory panels: one for each cluster, alone or all together."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tempomix.errors import InputError
from tempomix.figures import traces
from tempomix.figures.grid import SubplotGrid, caption, placed
from tempomix.figures.panel import PanelOptions, PanelPainter
from tempomix.figures.theme import INK, MUTED, Figure, Trace, escape, figure
from tempomix.figures.time_axis import condition_dash
from tempomix.results.grouping import require_subclusters
from tempomix.results.result import Fit, Result


def panels_figure(
    result: Result,
    fit: Fit,
    options: PanelOptions | None = None,
    names: traces.ClusterNames | None = None,
) -> Figure:
    """Every cluster's panel under its title, for a paper or a notebook."""
    painter = PanelPainter(result, fit, options or PanelOptions())
    facts = {n: f"proportion {share:.3f}" for n, share in enumerate(fit.proportions, 1)}
    return _titled(painter, facts, lambda n, longest: traces.cluster_title(n, names, longest))


def subclusters_figure(
    result: Result, fit: Fit, cluster: int | None = None, options: PanelOptions | None = None
) -> Figure:
    """The panels of one cluster's sub-clusters, or else of all. The bold line is the median."""
    _require_cluster(fit, 1 if cluster is None else cluster)
    found = require_subclusters(result, fit)
    painter = PanelPainter(result, fit, options or PanelOptions(), subclusters=True)
    facts = {
        n: f"stability {stability:.2f}"
        for n, (parent, stability) in enumerate(zip(found.parents, found.stability, strict=True), 1)
        if cluster in (None, parent)
    }
    return _titled(painter, facts, lambda n, _: f"Sub-cluster {painter.names[n - 1]}")


def _titled(
    painter: PanelPainter, facts: dict[int, str], title_of: Callable[[int, int], str]
) -> Figure:
    """The panels that `facts` lists. A title is made from the number and the room for letters."""
    n_panels, n_plots = len(facts), len(_condition_groups(painter))
    across = 2 if n_panels == 4 else 3 if n_panels <= 9 else 4
    across = min(n_panels, across if n_plots == 1 else max(1, 4 // n_plots))
    n_columns = across * n_plots
    width = max(150, min(420, 630 / n_columns - 32))
    grid = SubplotGrid(-(-n_panels // across), n_columns, width, min(200, 0.75 * width), 32, 68)
    data, layout = _draw(painter, list(facts), grid)
    for index, (panel, fact) in enumerate(facts.items()):
        size = f"{np.sum(painter.labels == panel):,} genes, {fact}"
        title = title_of(panel, int(width * n_plots / 7.5))
        text = f"<b>{title}</b><br><span style='font-size:10px;color:{MUTED}'>{size}</span>"
        layout["annotations"].append(caption(text, index * n_plots))

    key = _condition_key(painter.result) if n_plots == 1 else []
    margin = {"l": 56, "r": 12, "t": 40, "b": 70 if key else 46}
    return figure(
        data + key,
        **layout,
        margin=margin,
        width=grid.width + margin["l"] + margin["r"],
        height=grid.height + margin["t"] + margin["b"],
        showlegend=bool(key),
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
    )


def panel_figure(result: Result, fit: Fit, cluster: int, options: PanelOptions) -> Figure:
    """One cluster's panel, without a title."""
    _require_cluster(fit, cluster)
    painter = PanelPainter(result, fit, options)
    n_plots = len(_condition_groups(painter))
    grid = SubplotGrid(1, n_plots, 220 if n_plots == 1 else 180, 1, 14)
    data, layout = _draw(painter, [cluster], grid)
    margin = {"l": 50, "r": 10, "t": 6, "b": 38}
    return figure(
        data,
        **layout,
        margin=margin,
        width=grid.width + 90,
        height=220,
        showlegend=False,
        dragmode=False,
    )


def _require_cluster(fit: Fit, cluster: int) -> None:
    if not 1 <= cluster <= fit.n_clusters:
        raise InputError(f"This fit has clusters 1 to {fit.n_clusters}.")


def _condition_groups(painter: PanelPainter) -> list[list[int]]:
    """The conditions on each of a cluster's plots."""
    conditions = list(range(len(painter.result.prepared.layout.conditions)))
    return [[one] for one in conditions] if painter.options.conditions == "apart" else [conditions]


def _draw(
    painter: PanelPainter, clusters: list[int], grid: SubplotGrid
) -> tuple[list[Trace], dict[str, Any]]:
    groups, scale = _condition_groups(painter), painter.scale
    plots = [(cluster, group) for cluster in clusters for group in groups]
    ranges = {cluster: painter.value_range(cluster) for cluster in clusters}
    # Fixed margins keep panels aligned, and spare Plotly a second pass.
    fixed: dict[str, Any] = {"automargin": False, "fixedrange": True, "ticklabeloverflow": "allow"}
    data: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for plot, (cluster, group) in enumerate(plots):
        is_left, is_lowest = plot % grid.n_columns == 0, plot + grid.n_columns >= len(plots)
        x = painter.time_axis.layout(grid.plot_width, titled=is_lowest, **fixed)
        y_title = scale.title if is_left else ""
        labelled = is_left or (not painter.shares_axis and group == groups[0])
        y = traces.value_axis(
            y_title, *ranges[cluster], scale.is_log, showticklabels=labelled, **fixed
        )
        layout |= grid.axes(plot, x, y)
        data += placed(painter.paint(cluster, group), plot)
        if len(groups) > 1:
            name = escape(painter.result.prepared.layout.conditions[group[0]], 24)
            inside = {"x": 1, "xanchor": "right", "yanchor": "top", "font": {"size": 11}}
            layout["annotations"].append(caption(name, plot, bgcolor="#ffffff", **inside))
    return data, layout


def _condition_key(result: Result) -> list[Trace]:
    conditions, nowhere = result.prepared.layout.conditions, np.array([np.nan])
    return [
        traces.line(nowhere, nowhere, MUTED if index else INK, 2, condition_dash(index))
        | {"name": escape(name, 40), "showlegend": True}
        for index, name in enumerate(conditions)
        if len(conditions) > 1
    ]
