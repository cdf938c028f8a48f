"""The layers of a trajectory figure: gene lines, ribbons, a fitted curve."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tempomix.figures.theme import INK, Trace, axis, escape, translucent
from tempomix.results.result import Fit, Result
from tempomix.results.scales import LEAST_COUNT_SHOWN
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray

_ROWS_FOR_A_RANGE = 4000
_DOT_SYMBOLS = ("circle", "diamond", "square", "triangle-up")

ClusterNames = Mapping[int, str]
"""The names that the user has given, by cluster number."""


def cluster_title(cluster: int, names: ClusterNames | None, longest: int = 24) -> str:
    name = (names or {}).get(cluster)
    return f"{cluster} · {escape(name, longest)}" if name else f"Cluster {cluster}"


def gene_labels(result: Result, rows: IntArray, longest: int = 60) -> list[str]:
    """Each gene's symbol with its id, or its id alone."""
    genes = result.experiment.genes
    ids, symbols = (
        genes[column].array[rows].to_numpy(object, na_value="")
        for column in ("gene", result.experiment.symbol_column or "gene")
    )
    return [
        escape(f"{symbol} ({gene})" if symbol not in ("", gene) else gene, longest)
        for gene, symbol in zip(ids, symbols, strict=True)
    ]


def imputed_groups(result: Result, rows: IntArray) -> BoolArray:
    """(len(rows), n_groups) whether any of the group's replicates was filled in."""
    filled, layout = result.experiment.filled, result.prepared.layout
    if filled is None:
        return np.zeros((len(rows), layout.design.n_groups), bool)
    in_group = layout.design.group_of_sample[:, None] == np.arange(layout.design.n_groups)
    return filled[rows][:, layout.columns] @ in_group


def rings(x: FloatArray, y: FloatArray) -> Trace:
    """The marks of imputed values."""
    marker = {"symbol": "circle-open", "size": 5, "color": translucent(INK, 0.6)}
    return line(x, y, INK, width=0) | {"mode": "markers", "marker": marker}


def dots(x: FloatArray, y: FloatArray, names: list[str], color: str, order: int) -> Trace:
    """The marks of samples. `order` is their condition's place on the plot."""
    symbol, rim = _DOT_SYMBOLS[order % len(_DOT_SYMBOLS)], {"color": "#ffffff", "width": 0.75}
    return line(x, y, color, width=0) | {
        "mode": "markers",
        "marker": {"symbol": symbol, "size": 6, "color": color, "line": rim},
        "text": names,
        "hoverinfo": "text",
    }


def trajectory(result: Result, fit: Fit, cluster: int, condition: int) -> dict[str, FloatArray]:
    """A curve's columns of `Fit.trajectories`."""
    table, name = fit.trajectory_records, result.prepared.layout.conditions[condition]
    own = (table["cluster"] == cluster) & (table["condition"] == name)
    return {column: table[column][own] for column in table.dtype.names or ()}


def tails(values: FloatArray, share: float) -> FloatArray:
    """The low and high quantile, from an even sample of the rows if those are many."""
    return np.nanquantile(values[:: 1 + len(values) // _ROWS_FOR_A_RANGE], [share, 1 - share])


def line(x: FloatArray, y: FloatArray, color: str, width: float, dash: str = "solid") -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": color, "width": width, "dash": dash},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def ribbon(x: FloatArray, lower: FloatArray, upper: FloatArray, color: str) -> Trace:
    known = np.isfinite(lower) & np.isfinite(upper)
    x, lower, upper = x[known], lower[known], upper[known]
    outline = line(np.r_[x, x[::-1]], np.r_[upper, lower[::-1]], color, width=0)
    return outline | {"fill": "toself", "fillcolor": color}


def gene_lines(
    x: FloatArray, values: FloatArray, rows: IntArray, labels: list[str], color: str, width: float
) -> Trace:
    """Many genes as one trace, with a gap after each. A line passes over a missing cell."""
    y = np.column_stack([values, np.full(len(values), np.nan)])
    kept: BoolArray = np.isfinite(y)
    kept[:, -1] = True
    gene, group = np.nonzero(kept)
    return line(np.r_[x, x[-1]][group], y[kept].astype(np.float32), color, width) | {
        "customdata": rows[gene],
        "text": [labels[index] for index in gene],
        "hoverinfo": "text",
    }


def floored(values: FloatArray, is_log: bool) -> FloatArray:
    return np.maximum(values, LEAST_COUNT_SHOWN) if is_log else values


def value_axis(title: str, low: float, high: float, is_log: bool, **options: Any) -> dict[str, Any]:
    """An axis that covers low to high, with a little room."""
    if is_log:
        low, high = np.log10([low, high])
        steps = (1, 2, 5) if high - low < 2.5 else (1,)
        ticks = np.outer(10.0 ** np.arange(np.floor(low), high + 1), steps).ravel()
        options |= {"type": "log"}
        if high - low > 1:
            options |= {"tickvals": ticks, "ticktext": [_short(tick) for tick in ticks]}
    room = 0.04 * (high - low) or 0.5
    return axis(title, range=[low - room, high + room], **options)


def _short(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:g}M"
    return f"{number / 1e3:g}k" if number >= 1e3 else f"{number:g}"
