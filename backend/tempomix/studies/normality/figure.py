"""A normal Q-Q plot for each transform, with a line for each cluster."""

from typing import Any

import numpy as np
from scipy import special

from tempomix.figures.grid import SubplotGrid, caption, placed
from tempomix.figures.theme import INK, Figure, Trace, axis, cluster_color, figure, scatter
from tempomix.figures.traces import line
from tempomix.studies.normality.checks import PROBABILITIES, TransformCheck

_REACH = 4.5


def normality_figure(checks: list[TransformCheck]) -> Figure:
    grid = SubplotGrid(1, len(checks), 200, 260, 16)
    normal = special.ndtri(PROBABILITIES)
    ends = np.array([-3, 3])
    diagonal = line(ends, ends, INK, 1, "dot")
    traces: list[Trace] = []
    axes: dict[str, Any] = {}
    captions = []
    for plot, check in enumerate(checks):
        lines = [
            scatter("lines", normal, quantiles, name=str(cluster))
            | {
                "legendgroup": str(cluster),
                "showlegend": plot == 0,
                "line": {"color": cluster_color(cluster), "width": 1.5},
                "hovertemplate": f"Cluster {cluster}<extra></extra>",
            }
            for cluster, quantiles in check.quantiles.items()
        ]
        traces += placed([*lines, diagonal], plot)
        axes |= grid.axes(
            plot,
            axis("normal quantile", range=[-3, 3], tickvals=[-2, 0, 2], fixedrange=True),
            axis(
                "" if plot else "standard deviations from the curve",
                range=[-_REACH, _REACH],
                showticklabels=plot == 0,
                fixedrange=True,
            ),
        )
        name = check.normality.transform
        captions.append(caption(f"<b>{name}</b> (used)" if check.normality.is_used else name, plot))
    legend = {"title": {"text": "cluster"}, "orientation": "h", "y": -0.2, "tracegroupgap": 0}
    return figure(traces, **axes, annotations=captions, legend=legend, showlegend=True, height=400)
