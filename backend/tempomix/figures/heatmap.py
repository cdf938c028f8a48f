"""All clustered genes as a heatmap, in order of cluster and sub-cluster."""

from typing import Any

import numpy as np

from tempomix.figures import traces
from tempomix.figures.theme import (
    DIVERGING,
    INK,
    SEQUENTIAL,
    Figure,
    Trace,
    axis,
    cluster_color,
    condition_color,
    escape,
    figure,
    mix,
)
from tempomix.figures.time_axis import TimeAxis
from tempomix.models.model import ScaleName
from tempomix.results.grouping import grouping_of
from tempomix.results.responses import gene_responses
from tempomix.results.result import Fit, Result
from tempomix.results.scales import on_scale
from tempomix.results.subclusters import subclusters_of
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import SHARED

MOST_NAMED = 40
MOST_RINGED = 160
MOST_BANDS = 520
"""About one for each pixel. With more genes than this in view, a band is the mean of a few."""


def gene_order(result: Result, fit: Fit) -> IntArray:
    """Positions in the fit, from the top of the heatmap down. Unassigned genes come last.

    The genes of a continuum are in order of timing, and the others with the surest first.
    """
    labels, ranks = fit.labels, -fit.top_posteriors
    if found := subclusters_of(result, fit):
        timing = gene_responses(result, fit)["half_time"].to_numpy()[result.prepared.rows]
        labels = found.labels
        ranks = np.where(np.append(False, found.is_slice)[labels], timing, ranks)
    return np.lexsort((ranks, labels, labels == 0))


def heatmap_figure(
    result: Result,
    fit: Fit,
    scale: ScaleName = "shape",
    start: int = 0,
    stop: int | None = None,
    names: traces.ClusterNames | None = None,
) -> Figure:
    """The genes from `start` to `stop` of the order. `customdata` is a single gene's row, or -1."""
    order = gene_order(result, fit)
    start = min(start, len(order) - 1)
    shown = order[start : None if stop is None else max(stop, start + 1)]
    labels, rows = fit.labels[shown], result.prepared.rows[shown]
    measure = on_scale(result, scale)
    values, title = measure.values, measure.title
    if measure.is_log:
        values, title = np.log2(traces.floored(values, True)), f"log2 {title}"

    # No band crosses from one cluster or sub-cluster to the next.
    finest = grouping_of(result, fit, subclusters=fit.stability is not None)
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    finer = np.flatnonzero(np.diff(finest.labels[shown], prepend=-1))
    bands = np.union1d(finer, np.arange(0, len(shown), -(-len(shown) // MOST_BANDS)))
    sizes = np.diff(bands, append=len(shown))
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.nan_to_num(values[shown]), bands) / np.add.reduceat(
            np.isfinite(values[shown]), bands, dtype=int
        )
    genes = traces.gene_labels(result, rows[bands], longest=32)
    hover = [
        f"{gene if size == 1 else f'mean of {size} genes'}<br>{_name(cluster, names)}"
        for gene, size, cluster in zip(genes, sizes, labels[bands], strict=True)
    ]
    n_groups = values.shape[1]
    n_imputed = np.add.reduceat(traces.imputed_groups(result, rows), bands, dtype=int)
    band, cell = np.nonzero(n_imputed * (len(shown) <= MOST_RINGED))
    rings = traces.rings(cell.astype(float), start + bands[band] + 0.5)
    cells = {
        "type": "heatmap",
        "y": start + np.r_[bands, len(shown)],
        "z": means.astype(np.float32),
        "text": [
            [f"{text}<br>{n} imputed" if n else text for n in counts]
            for text, counts in zip(hover, n_imputed.tolist(), strict=True)
        ],
        "customdata": np.where(sizes == 1, rows[bands], -1)[:, None].repeat(n_groups, axis=1),
        "hovertemplate": "%{text}<br>%{z:.2f}<extra></extra>",
        "hoverongaps": False,
        **_colors(values, title, diverges=scale != "counts"),
    }

    edges, finer_edges = start + np.r_[firsts, len(shown)], start + np.r_[finer, len(shown)]
    finer_names = np.array(["", *finest.names])[finest.labels[shown][finer]]
    on_the_right = (
        {"tickvals": start + bands + 0.5, "ticktext": genes}
        if len(shown) <= MOST_NAMED
        else _ticks(finer_edges, finer_names.tolist()) | {"showticklabels": bool(fit.stability)}
    )
    y = _bare(
        domain=[0, 0.91],
        range=[edges[-1], edges[0]],
        fixedrange=False,
        anchor="x2",
        ticklabelstandoff=4,
        **_ticks(edges, [_name(cluster, names) for cluster in labels[firsts]]),
    )
    gene_names = _bare(
        overlaying="y",
        range=y["range"],
        side="right",
        ticklabelstandoff=4,
        **on_the_right,
    )
    cluster_bar = _bar([cluster_color(cluster) for cluster in labels[firsts]], vertical=True)
    design_bars, design_layout = _design_bars(result)
    # An axis is drawn only if a trace uses it.
    anchor = {"type": "scatter", "x": [], "y": [], "yaxis": "y4", "showlegend": False}
    return figure(
        [cells, cluster_bar | {"y": edges, "xaxis": "x2"}, *design_bars, anchor, rings],
        xaxis2=_bare(domain=[0, 0.012], showticklabels=False),
        yaxis=y,
        yaxis4=gene_names,
        **design_layout,
        shapes=_dividers(result, edges[1:-1], np.setdiff1d(finer_edges, edges)),
        margin={"l": 80, "r": 36, "t": 8, "b": 96},
        height=700,
    )


def _ticks(edges: IntArray, texts: list[str]) -> dict[str, Any]:
    """In the middle of each block that has room for its text."""
    middles = (edges[:-1] + edges[1:]) / 2
    kept = np.flatnonzero(np.diff(middles, prepend=-np.inf) > (edges[-1] - edges[0]) / 52)
    return {"tickvals": middles[kept], "ticktext": [texts[block] for block in kept]}


def _name(cluster: int, names: traces.ClusterNames | None) -> str:
    return traces.cluster_title(cluster, names) if cluster else "Unassigned"


def _bare(title: str = "", **options: Any) -> dict[str, Any]:
    plain = {"showline": False, "showgrid": False, "ticks": "", "fixedrange": True}
    return axis(title, **plain | options)


def _colors(values: FloatArray, title: str, diverges: bool) -> Trace:
    """Limits come from all genes, so that zooming changes no colour."""
    low, high = traces.tails(values, 0.01)
    if diverges:
        high = max(abs(low), abs(high))
        low = -high
    return {
        "colorscale": DIVERGING if diverges else SEQUENTIAL,
        "zmin": low,
        "zmax": high,
        "colorbar": {
            "title": {"text": title, "side": "top", "font": {"size": 11}},
            "tickfont": {"size": 11},
            "orientation": "h",
            "thickness": 9,
            "lenmode": "pixels",
            "len": 200,
            "outlinewidth": 0,
            "x": 1,
            "xanchor": "right",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
        },
    }


def _bar(colors: list[str], vertical: bool = False) -> Trace:
    """A strip of blocks, each in its own colour."""
    steps = np.arange(len(colors))
    return {
        "type": "heatmap",
        "z": steps[:, None] if vertical else steps[None, :],
        "zmin": -0.5,
        "zmax": len(colors) - 0.5,
        "colorscale": [
            [(index + end) / len(colors), color]
            for index, color in enumerate(colors)
            for end in (0, 1)
        ],
        "showscale": False,
        "hoverinfo": "skip",
    }


def _design_bars(result: Result) -> tuple[list[Trace], dict[str, Any]]:
    """The bars of time and condition above the cells, and the axis of times below."""
    layout, time_axis = result.prepared.layout, TimeAxis.of(result)
    design = layout.design
    lateness = np.searchsorted(time_axis.times, design.group_times) / (len(time_axis.times) - 1)
    bars = [_bar([mix(INK, 255, 0.9 - 0.7 * share) for share in lateness]) | {"yaxis": "y2"}]
    cells = np.arange(design.n_groups)[:: 1 + design.n_groups // 45]
    entries: dict[str, Any] = {
        "xaxis": _bare(
            time_axis.title,
            domain=[0.016, 1],
            range=[-0.5, design.n_groups - 0.5],
            tickvals=cells,
            ticktext=[time_axis.label(time) for time in design.group_times[cells]],
        ),
        "yaxis2": _bare(domain=[0.916, 0.936], anchor="x2", tickvals=[0], ticktext=["time"]),
    }
    if len(layout.conditions) > 1:
        colors = [
            "#ffffff" if index == SHARED else mix(condition_color(index + 3), 255, 0.65)
            for index in design.group_conditions
        ]
        bars.append(_bar(colors) | {"yaxis": "y3"})
        entries["yaxis3"] = _bare(
            domain=[0.942, 0.98], anchor="x2", tickvals=[0], ticktext=["condition"]
        )
        entries["annotations"] = [
            {
                "text": escape(name, max(5, 52 // len(layout.conditions))),
                "x": np.flatnonzero(design.group_conditions == index).mean(),
                "y": 0,
                "yref": "y3",
                "showarrow": False,
            }
            for index, name in enumerate(layout.conditions)
        ]
    return bars, entries


def _dividers(result: Result, edges: IntArray, finer_edges: IntArray) -> list[dict[str, Any]]:
    conditions = result.prepared.layout.design.group_conditions
    across = [
        {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y} | _white(width)
        for width, heights in ((2, edges), (0.75, finer_edges))
        for y in heights.tolist()
    ]
    down = [
        {"yref": "paper", "y0": 0, "y1": 1, "x0": x + 0.5, "x1": x + 0.5} | _white(2)
        for x in np.flatnonzero(np.diff(conditions)).tolist()
    ]
    return across + down


def _white(width: float) -> dict[str, Any]:
    return {"type": "line", "line": {"color": "white", "width": width}}
