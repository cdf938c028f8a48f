"""Where cells are missing, how well each method fills them, and what they cost a clustering."""

from typing import Literal

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.reading import Sample
from tempomix.figures.theme import (
    ACCENT,
    AXIS,
    MUTED,
    SEQUENTIAL,
    Figure,
    Trace,
    axis,
    escape,
    figure,
)
from tempomix.imputation.comparison import MethodComparison
from tempomix.stats.arrays import IntArray
from tempomix.stats.numerics.profiles import observed_mean

GeneOrder = Literal["missing", "expression"]

_HEIGHT = 420
_MOST_BANDS = 120
_MOST_NAMED_GENES = 18
_MOST_NAMED_SAMPLES = 40


def missing_map_figure(experiment: Experiment, order: GeneOrder = "missing") -> Figure:
    """Genes by samples, under each sample's share missing. Many genes share a band."""
    samples = experiment.samples
    columns = sorted(
        range(len(samples)),
        key=lambda s: (samples[s].condition or "", samples[s].time or 0, samples[s].name),
    )
    names = [escape(samples[column].name, 40) for column in columns]
    missing = np.isnan(experiment.values)[:, columns]
    rows = _rows_in_order(experiment, columns, order)
    bands = np.array_split(rows, min(len(rows), _MOST_BANDS))
    edges = np.cumsum([0, *map(len, bands)]) + 0.5
    shares = np.array([missing[band].mean(axis=0) for band in bands])
    ids = experiment.genes["gene"]
    labels = [
        escape(ids.iloc[band[0]], 40) + (f" and {len(band) - 1:,} more" if len(band) > 1 else "")
        for band in bands
    ]

    positions = np.arange(len(columns))
    cells = {
        "type": "heatmap",
        "x": positions,
        "y": edges,
        "z": shares.round(3),
        "zmin": 0,
        "zmax": shares.max() or 1,
        "colorscale": SEQUENTIAL,
        "showscale": len(bands) < len(rows),
        "colorbar": {
            "title": {"text": "missing", "font": {"size": 11, "color": MUTED}},
            "tickformat": ".0%" if shares.max() > 0.05 else ".1%",
            "tickfont": {"size": 11, "color": MUTED},
            **{"thickness": 10, "outlinewidth": 0, "len": 0.78, "y": 0, "yanchor": "bottom"},
        },
        "text": [[f"{label}<br>{name}" for name in names] for label in labels],
        "hovertemplate": "%{text}<br>%{z:.0%} missing<extra></extra>",
    }
    totals = {
        "type": "bar",
        "x": positions,
        "y": missing.mean(axis=0),
        "yaxis": "y2",
        "marker": {"color": AXIS},
        "hovertext": names,
        "hovertemplate": "%{hovertext}<br>%{y:.2%} missing<extra></extra>",
    }
    title = "genes with gaps, most first" if order == "missing" else "all genes, highest first"
    genes = axis(title, domain=[0, 0.8], range=[edges[-1], 0.5], tickformat=",d", showgrid=False)
    if len(rows) <= _MOST_NAMED_GENES:
        genes |= {"tickvals": edges[1:] - 0.5, "ticktext": [escape(ids.iloc[r], 20) for r in rows]}
    named = positions[:: -(-len(columns) // _MOST_NAMED_SAMPLES)]
    ticks = [escape(_place(samples[columns[position]]), 18) for position in named]
    return figure(
        [cells, totals],
        xaxis=axis(
            "samples, by time", tickvals=named, ticktext=ticks, tickangle=-90, showgrid=False
        ),
        yaxis=genes,
        yaxis2=axis("missing", domain=[0.84, 1], tickformat=".2~%", nticks=3, rangemode="tozero"),
        showlegend=False,
        height=_HEIGHT,
    )


def _place(sample: Sample) -> str:
    return sample.name if sample.time is None else f"{sample.condition or ''} {sample.time:g}"


def _rows_in_order(experiment: Experiment, columns: list[int], order: GeneOrder) -> IntArray:
    values = experiment.values[:, columns]
    missing = np.isnan(values)
    if order == "expression" or not missing.any():
        return np.argsort(-observed_mean(values), kind="stable")
    # Genes that lack as many cells are in order of expression. Sorting them by which cells they
    # lack would draw stripes through gaps that are random.
    rows = np.flatnonzero(missing.any(axis=1))
    return rows[np.lexsort((-observed_mean(values[rows]), -missing[rows].sum(axis=1)))]


def comparison_figure(comparison: MethodComparison) -> Figure:
    """Both errors side by side, with the best method by each picked out."""
    scores = comparison.scores

    def bars(errors: list[float], xaxis: str) -> Trace:
        return {
            "type": "bar",
            "orientation": "h",
            "x": errors,
            "y": [score.method for score in scores],
            "xaxis": xaxis,
            "marker": {"color": [ACCENT if error == min(errors) else AXIS for error in errors]},
            "texttemplate": "%{x:.2f}",
            "textposition": "outside",
            "cliponaxis": False,
            "hovertext": [score.description for score in scores],
            "hovertemplate": "<b>%{y}</b>: %{hovertext}<br>error %{x:.3f}<extra></extra>",
        }

    left = bars([score.log_error for score in scores], "x")
    right = bars([score.relative_error for score in scores], "x2")
    title = "error of log(1 + value)" if comparison.is_logged else "root mean square error"
    return figure(
        [left, right],
        xaxis=axis(title, domain=[0, 0.47], range=[0, 1.18 * max(left["x"])]),
        xaxis2=axis(
            "relative error (zeros score 1)", domain=[0.53, 1], range=[0, 1.18 * max(right["x"])]
        ),
        yaxis=axis(type="category", autorange="reversed", showgrid=False),
        showlegend=False,
        bargap=0.3,
        height=_HEIGHT - 40,
    )
