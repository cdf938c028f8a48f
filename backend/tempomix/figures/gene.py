"""One gene's replicates, against the curve of its cluster."""

import numpy as np

from tempomix.figures import traces
from tempomix.figures.theme import (
    INK,
    MUTED,
    SYMBOLS,
    Figure,
    Trace,
    cluster_color,
    escape,
    figure,
    scatter,
)
from tempomix.figures.time_axis import Spacing, TimeAxis, condition_dash
from tempomix.results.gene_detail import replicates
from tempomix.results.result import Fit, Result
from tempomix.results.scales import LEAST_COUNT_SHOWN, on_scale_of_gene
from tempomix.stats.design import SHARED

_MOST_ON_A_LINEAR_AXIS = 30


def gene_figure(result: Result, fit: Fit, row: int, spacing: Spacing = "real") -> Figure:
    """Imputed values have open markers."""
    experiment, layout = result.experiment, result.prepared.layout
    design, time_axis = layout.design, TimeAxis.of(result, spacing)
    gene, are_counts = replicates(result, row), experiment.value_kind == "counts"
    is_log = are_counts and bool((gene.normalized > _MOST_ON_A_LINEAR_AXIS).any())
    x = time_axis.positions(design.group_times[design.group_of_sample])
    y = traces.floored(gene.normalized, is_log)
    hover = np.array([
        f"{escape(experiment.samples[column].name, 60)}: {value:,.6g}{', imputed' * bool(imputed)}"
        for column, value, imputed in zip(layout.columns, gene.values, gene.imputed, strict=True)
    ])  # fmt: skip
    (positions,) = np.nonzero(result.prepared.rows == row)
    cluster = int(fit.labels[positions[0]]) if len(positions) else 0

    data: list[Trace] = []
    for condition, name in enumerate(layout.conditions):
        color = MUTED if condition else cluster_color(cluster) if cluster else INK
        symbol = SYMBOLS[condition % len(SYMBOLS)]
        # A curve of differences is no curve of the gene's own values.
        if cluster and result.prepared.cluster_on == "response":
            points = traces.trajectory(result, fit, cluster, condition)
            curve = on_scale_of_gene(result, positions[0], points["fitted"])
            times = time_axis.positions(points["time"])
            curve = traces.floored(curve, is_log)
            data.append(traces.line(times, curve, color, 2, condition_dash(condition)))
        mine = (condition, SHARED) if condition == 0 else (condition,)
        own = np.isin(design.group_conditions[design.group_of_sample], mine)
        for chosen, is_open in [(own & ~gene.imputed, False), (own & gene.imputed, True)]:
            marker = {"color": color, "size": 7, "opacity": 0.8}
            dots = scatter("markers", x[chosen], y[chosen]) | {
                "name": escape(name, 30),
                "showlegend": not is_open,
                "text": hover[chosen].tolist(),
                "hoverinfo": "text",
                "cliponaxis": False,
                "marker": marker | {"symbol": symbol + "-open" * is_open},
            }
            data.append(dots)

    shown = np.concatenate([trace["y"] for trace in data])
    shown = shown[np.isfinite(shown)] if np.isfinite(shown).any() else np.ones(1)
    title = "normalised count" if are_counts else "value"
    if is_log and (gene.values == 0).any():
        title += f" (0 drawn at {LEAST_COUNT_SHOWN})"
    return figure(
        data,
        xaxis=time_axis.layout(340, fixedrange=True),
        yaxis=traces.value_axis(title, shown.min(), shown.max(), is_log, fixedrange=True),
        showlegend=len(layout.conditions) > 1,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        width=400,
        height=270,
    )
