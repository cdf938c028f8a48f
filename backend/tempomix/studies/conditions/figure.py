"""Each cluster's difference from the reference over time."""

import numpy as np
import pandas as pd

from tempomix.figures import traces
from tempomix.figures.grid import SubplotGrid, caption, placed
from tempomix.figures.theme import (
    AXIS,
    SYMBOLS,
    Figure,
    Trace,
    cluster_color,
    condition_color,
    escape,
    figure,
    translucent,
)
from tempomix.figures.time_axis import Spacing, TimeAxis
from tempomix.results.courses import Units
from tempomix.studies.conditions.comparison import ClusterDifference, ComparedConditions

_LEAST_REACH = 0.5  # An axis that fits the noise would make it look like a difference.


def conditions_figure(
    compared: ComparedConditions,
    spacing: Spacing = "real",
    names: traces.ClusterNames | None = None,
) -> Figure:
    """A plot for each cluster, all on one scale, with a line for each further condition."""
    result, fit, summary = compared
    others, time_axis = result.prepared.layout.conditions[1:], TimeAxis.of(result, spacing)
    rows = map(dict, summary.differences)
    table = pd.DataFrame(rows, columns=list(ClusterDifference.model_fields))
    ends = table[["difference", "lower", "upper"]].to_numpy(float)
    has_folds = Units.of(result.experiment).has_folds
    least = _LEAST_REACH if has_folds else 0
    low, high = np.nanmin(ends, initial=-least), np.nanmax(ends, initial=least)
    across = min(fit.n_clusters, 3 if fit.n_clusters in (5, 6, 9) else 4)
    grid = SubplotGrid(-(-fit.n_clusters // across), across, 640 / across - 20, 150, 20, 70)

    data: list[Trace] = []
    layout: dict = {"annotations": []}
    for plot, cluster in enumerate(range(1, fit.n_clusters + 1)):
        is_left, is_lowest = plot % across == 0, plot + across >= fit.n_clusters
        title = "log2 difference" if has_folds else "difference"
        x = time_axis.layout(grid.plot_width, titled=is_lowest, fixedrange=True)
        y = traces.value_axis(title * is_left, low, high, False, showticklabels=is_left)
        layout |= grid.axes(
            plot, x, y | {"zeroline": True, "zerolinecolor": AXIS, "fixedrange": True}
        )
        for order, name in enumerate(others):
            own = table[(table["cluster"] == cluster) & (table["condition"] == name)]
            color = condition_color(order + 1) if len(others) > 1 else cluster_color(cluster)
            band, line = _course(own, time_axis, color, order)
            key = {"name": escape(name, 40), "showlegend": plot == 0 and len(others) > 1}
            data += placed([band, line | key], plot)
        text = f"<b>{traces.cluster_title(cluster, names, 16)}</b>"
        verdicts = [one.verdict for one in summary.contrasts if one.cluster == cluster]
        if len(verdicts) == 1 and verdicts[0]:
            text += f": {verdicts[0]}"
        layout["annotations"].append(caption(text, plot))

    compares = escape(others[0], 30) if len(others) == 1 else "Each condition"
    margin = {"l": 56, "r": 12, "t": 52, "b": 72 if len(others) > 1 else 46}
    return figure(
        data,
        **layout,
        title={
            "text": f"{compares} against {escape(summary.reference, 30)}",
            "font": {"size": 13},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6, "l": 2},
        },
        margin=margin,
        width=grid.width + margin["l"] + margin["r"],
        height=grid.height + margin["t"] + margin["b"],
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )


def _course(rows: pd.DataFrame, time_axis: TimeAxis, color: str, order: int) -> tuple[Trace, Trace]:
    times, values, lower, upper = rows[["time", "difference", "lower", "upper"]].to_numpy(float).T
    x = time_axis.positions(times)
    return traces.ribbon(x, lower, upper, translucent(color, 0.2)), traces.line(
        x, values, color, 2
    ) | {
        "mode": "lines+markers",
        "marker": {"size": 5, "symbol": SYMBOLS[order % len(SYMBOLS)]},
        "text": [f"{time_axis.label(t)}: {v:+.2f}" for t, v in zip(times, values, strict=True)],
        "hoverinfo": "text",
    }
