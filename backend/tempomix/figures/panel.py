"""One cluster's panel: its genes behind, its curve in front."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from tempomix.figures import traces
from tempomix.figures.theme import INK, MUTED, Trace, cluster_color, mix, translucent
from tempomix.figures.time_axis import Spacing, TimeAxis, condition_dash
from tempomix.models.model import ScaleName
from tempomix.results.result import Fit, Result
from tempomix.results.scales import on_scale
from tempomix.stats.arrays import FloatArray, IntArray

MOST_LINES = 100
"""In one panel. More would only fill it in, and slow the page."""


class PanelOptions(BaseModel):
    scale: ScaleName | None = Field(None, description="By default, that of the fitted curves.")
    spacing: Spacing = "real"
    style: Literal["lines", "ribbons"] = "lines"
    conditions: Literal["overlaid", "apart"] = "overlaid"
    min_posterior: float = Field(0, ge=0, le=1, description="Leave out less certain genes.")
    gene: int | None = Field(None, ge=0, description="The row of a gene to mark.")
    genes: list[str] | None = Field(None, description="Ids or symbols of genes to mark.")


class PanelPainter:
    """Draws the panels of one fit."""

    def __init__(self, result: Result, fit: Fit, options: PanelOptions) -> None:
        self.result, self.fit, self.options = result, fit, options
        self.design, self.rows = result.prepared.layout.design, result.prepared.rows
        self.time_axis = TimeAxis.of(result, options.spacing)
        self.scale = on_scale(result, options.scale)
        self.values = traces.floored(self.scale.values, self.scale.is_log)
        self.labels = fit.labels
        self.is_certain = fit.top_posteriors >= options.min_posterior
        self.is_listed = np.isin(
            self.rows, result.experiment.rows_of(options.genes)[0] if options.genes else []
        )
        # Clusters differ so much in fold change and count that one axis would squash most panels.
        self.shares_axis = self.scale.has_fit or options.scale == "shape"

    def value_range(self, cluster: int) -> tuple[float, float]:
        """What the cluster's axis covers: its curve, marked genes and all but extreme values."""
        covered = self.shares_axis | (self.labels == cluster)
        values = self.values if covered.all() or not covered.any() else self.values[covered]
        tail = 0.001 if self.shares_axis else 0.005
        marked = self.values[covered & (self.is_listed | (self.rows == self.options.gene))]
        shown = [traces.tails(values, tail), marked.ravel()]
        if self.scale.has_fit:
            shown += [traces.floored(self.fit.curves, self.scale.is_log).ravel()]
        return float(np.nanmin(np.concatenate(shown))), float(np.nanmax(np.concatenate(shown)))

    def paint(self, cluster: int, conditions: list[int]) -> list[Trace]:
        inside = self.labels == cluster
        members = np.flatnonzero(inside & self.is_certain)
        listed = _spread(np.flatnonzero(inside & self.is_listed), MOST_LINES)
        listed_width = 1.5 if len(listed) <= 10 else 0.75
        chosen = np.flatnonzero(inside & (self.rows == self.options.gene))
        behind, curves, marked = list[Trace](), list[Trace](), list[Trace]()
        for order, condition in enumerate(conditions):
            color, dash = MUTED if order else cluster_color(cluster), condition_dash(order)
            behind = self._members(members, condition, color) + behind
            curves = self._curve(cluster, members, condition, color, dash) + curves
            marked += self._lines(listed, condition, translucent(INK, 0.8), listed_width, dash)
            marked += self._lines(chosen, condition, "#000000", 2, dash)
        return behind + curves + marked

    def _members(self, members: IntArray, condition: int, color: str) -> list[Trace]:
        if self.options.style == "lines":
            shown = _spread(members, lines_per_condition(self.result))
            opacity = float(np.clip(1.3 / np.sqrt(len(shown) + 1), 0.16, 0.6))
            return self._lines(shown, condition, translucent(color, opacity), 1)
        x, (low, lower, upper, high) = self._quantiles(members, condition, [0.05, 0.25, 0.75, 0.95])
        return [
            traces.ribbon(x, low, high, translucent(color, 0.14)),
            traces.ribbon(x, lower, upper, translucent(color, 0.22)),
        ]

    def _lines(
        self, genes: IntArray, condition: int, color: str, width: float, dash: str = "solid"
    ) -> list[Trace]:
        if not len(genes):
            return []
        groups, rows = self.design.groups_of(condition), self.rows[genes]
        x, y = (
            self.time_axis.positions(self.design.group_times[groups]),
            self.values[genes][:, groups],
        )
        labels = traces.gene_labels(self.result, rows)
        lines = traces.gene_lines(x, y, rows, labels, color, width)
        lines["line"]["dash"] = dash
        gene, group = np.nonzero(traces.imputed_groups(self.result, rows)[:, groups])
        imputed = traces.rings(x[group], y[gene, group]) | {
            "customdata": rows[gene],
            "text": [f"{labels[index]}, imputed" for index in gene],
            "hoverinfo": "text",
        }
        return [lines, imputed] if len(gene) else [lines]

    def _curve(
        self, cluster: int, members: IntArray, condition: int, color: str, dash: str
    ) -> list[Trace]:
        color, band = mix(color, 0, 0.35), []
        if self.scale.has_fit:
            points = traces.trajectory(self.result, self.fit, cluster, condition)
            x = self.time_axis.positions(points["time"])
            y, lower, upper = (
                traces.floored(points[column], self.scale.is_log)
                for column in ("fitted", "lower", "upper")
            )
            band = [traces.ribbon(x, lower, upper, translucent(color, 0.35))]
        else:
            x, (y,) = self._quantiles(members, condition, [0.5])
        return [*band, traces.line(x, y, color, 2.5, dash)]

    def _quantiles(
        self, members: IntArray, condition: int, shares: list[float]
    ) -> tuple[FloatArray, FloatArray]:
        groups = self.design.groups_of(condition)
        values = self.values[members][:, groups]
        seen = np.isfinite(values).any(axis=0)
        x = self.time_axis.positions(self.design.group_times[groups[seen]])
        if not seen.any():
            return x, np.empty((len(shares), 0))
        return x, np.nanquantile(values[:, seen], shares, axis=0)


def lines_per_condition(result: Result) -> int:
    return max(20, MOST_LINES // len(result.prepared.layout.conditions))


def _spread(genes: IntArray, most: int) -> IntArray:
    """An even sample, so that what is drawn is typical of the cluster and not its best."""
    return genes[np.linspace(0, len(genes) - 1, most).astype(int)] if len(genes) > most else genes
