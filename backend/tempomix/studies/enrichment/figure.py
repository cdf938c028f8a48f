"""The dot plot of gene sets against clusters."""

import numpy as np

from tempomix.figures.theme import (
    ACCENT,
    INK,
    MUTED,
    Figure,
    axis,
    cluster_color,
    escape,
    figure,
    mix,
    scatter,
)
from tempomix.studies.enrichment.overlaps import Enrichment
from tempomix.wording import shortened

SETS_PER_CLUSTER = 5
_LARGEST_DOT = 20
_DARKEST = 20
"""Dots get no darker past this -log10 q, so that one extreme result does not fade the rest."""


def enrichment_figure(enrichment: Enrichment, per_cluster: int = SETS_PER_CLUSTER) -> Figure:
    """Each cluster's best sets, with a dot wherever one is a finding.

    A dot's `customdata` is [cluster, set], and then any sub-cluster.
    """
    (_, clusters, names), unit = enrichment.grouping, enrichment.unit
    groups = np.arange(1, len(names) + 1)
    best = enrichment.best(per_cluster).sort_index().drop_duplicates("set")
    best = best.sort_values("group", kind="stable")
    dots = enrichment.best(len(enrichment.table)).merge(
        best[["set"]].assign(line=np.arange(len(best)))
    )
    strength = -np.log10(dots["q_value"].to_numpy().clip(1e-300))
    weakest = -np.log10(enrichment.summary.options.fdr)
    most_genes = int(dots["n_genes"].to_numpy().max(initial=1))

    def diameters(n_genes: np.ndarray) -> np.ndarray:
        return np.maximum(_LARGEST_DOT * np.sqrt(n_genes / most_genes), 5)

    height = max(300, 100 + 23 * len(best))
    circles = scatter("markers", dots["group"].to_numpy(), dots["line"].to_numpy()) | {
        "marker": {
            "size": diameters(dots["n_genes"].to_numpy()),
            "opacity": 1,
            "line": {"color": INK, "width": 0.5},
            "color": strength,
            "cmin": weakest,
            "cmax": np.clip(strength.max(initial=0), weakest + 1, _DARKEST),
            "colorscale": [[0, mix(ACCENT, 255, 0.8)], [1, mix(ACCENT, 0, 0.45)]],
            "colorbar": {
                "title": {"text": "−log10 q<br>&nbsp;", "font": {"size": 11}},
                "tickfont": {"size": 11},
                "labelalias": {str(_DARKEST): f"≥{_DARKEST}"},
                "thickness": 10,
                "lenmode": "pixels",
                "len": 135,
                "outlinewidth": 0,
                "y": 1,
                "yanchor": "top",
            },
        },
        "customdata": dots.filter(["cluster", "set", "subcluster"]).to_numpy().tolist(),
        "text": [
            f"{escape(dot.name, 80)}<br>{dot.n_genes:,} genes of cluster {getattr(dot, unit)}, "
            f"{dot.fold_enrichment:.1f} times as many as expected<br>q = {dot.q_value:.2g}"
            for dot in dots.itertuples()
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }
    colors = [cluster_color(k) for k in clusters.tolist()]
    swatches = scatter("markers", groups, np.full(len(groups), -1)) | {
        "marker": {"symbol": "square", "size": 10, "color": colors},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    keys = sorted({int(float(f"{most_genes * share:.1g}")) for share in (0.1, 0.35, 0.75)} - {0})
    size_legend = [
        scatter("markers", [None], [None], name=f"{n_genes:,}")
        | {"marker": {"size": float(diameters(np.array(n_genes))), "color": MUTED}}
        for n_genes in keys
    ]
    return figure(
        [circles, swatches, *size_legend],
        xaxis=axis(
            unit.replace("sub", "sub-"),
            side="top",
            tickvals=groups,
            ticktext=names,
            tickangle=0,
            ticks="",
            showline=False,
            range=[0.4, len(groups) + 0.6],
            fixedrange=True,
        ),
        yaxis=axis(
            tickvals=np.arange(len(best)),
            ticktext=[escape(shortened(name, 48)) for name in best["name"]],
            tickfont={"size": 12, "color": INK},
            ticks="",
            showline=False,
            range=[max(len(best), 1) - 0.4, -1.4],
            fixedrange=True,
        ),
        legend={
            "title": {"text": "genes", "font": {"size": 11}},
            "y": 1 - 140 / (height - 66),
            "yanchor": "top",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        showlegend=True,
        margin={"l": 8, "r": 90, "t": 54, "b": 12},
        height=height,
    )
