"""One cluster's panel: its genes behind, its curve in front."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from tempomix.figures import traces
from tempomix.figures.theme import INK, MUTED, Trace, cluster_color, escape, mix, translucent
from tempomix.figures.time_axis import Spacing, TimeAxis, condition_dash
from tempomix.models.model import ScaleName
from tempomix.results.grouping import grouping_of, stable_genes
from tempomix.results.result import Fit, Result
from tempomix.results.scales import on_scale, samples_on_scale
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.profiles import observed_mean

MOST_LINES = 100
"""In one panel. More would only fill it in, and slow the page."""


class PanelOptions(BaseModel):
    scale: ScaleName | None = Field(None, description="By default, that of the fitted curves.")
    spacing: Spacing = "real"
    style: Literal["lines", "ribbons"] = "lines"
    conditions: Literal["overlaid", "apart"] = "overlaid"
    replicates: bool = Field(False, description="Show each sample's mean of the genes as a dot.")
    min_posterior: float = Field(0, ge=0, le=1, description="Leave out less certain genes.")
    min_stability: float = Field(0, ge=0, le=1, description="0.9 leaves the core genes.")
    gene: int | None = Field(None, ge=0, description="The row of a gene to mark.")
    genes: list[str] | None = Field(None, description="Ids or symbols of genes to mark.")


class PanelPainter:
    """Draws the panels of one fit, which count from 1. A sub-cluster's has no fitted curve."""

    def __init__(
        self, result: Result, fit: Fit, options: PanelOptions, subclusters: bool = False
    ) -> None:
        self.result, self.fit, self.options = result, fit, options
        self.design, self.rows = result.prepared.layout.design, result.prepared.rows
        self.time_axis = TimeAxis.of(result, options.spacing)
        self.scale = on_scale(result, options.scale)
        self.values = traces.floored(self.scale.values, self.scale.is_log)
        self.labels, self.clusters, self.names = grouping_of(result, fit, subclusters)
        self.draws_fit = self.scale.has_fit and not subclusters
        self.is_certain = fit.top_posteriors >= options.min_posterior
        self.is_certain &= stable_genes(fit, options.min_stability)
        self.is_listed = np.isin(
            self.rows, result.experiment.rows_of(options.genes)[0] if options.genes else []
        )
        # Clusters differ so much in fold change and count that one axis would squash most panels.
        self.shares_axis = self.scale.has_fit or options.scale == "shape"
        self.samples = samples_on_scale(result, self.scale) if options.replicates else None

    def value_range(self, cluster: int) -> tuple[float, float]:
        """What the cluster's axis covers: its curve, dots, marked genes and all but extremes."""
        covered = self.shares_axis | (self.labels == cluster)
        values = self.values if covered.all() or not covered.any() else self.values[covered]
        tail = 0.001 if self.shares_axis else 0.005
        marked = self.values[covered & (self.is_listed | (self.rows == self.options.gene))]
        shown = [traces.tails(values, tail), marked.ravel()]
        if self.scale.has_fit:
            shown += [traces.floored(self.fit.curves, self.scale.is_log).ravel()]
        if self.samples is not None:
            sharing = range(1, len(self.names) + 1) if self.shares_axis else [cluster]
            shown += [self._sample_means(self.samples, other) for other in sharing]
        return float(np.nanmin(np.concatenate(shown))), float(np.nanmax(np.concatenate(shown)))

    def paint(self, cluster: int, conditions: list[int]) -> list[Trace]:
        inside = self.labels == cluster
        members = np.flatnonzero(inside & self.is_certain)
        listed = _spread(np.flatnonzero(inside & self.is_listed), MOST_LINES)
        listed_width = 1.5 if len(listed) <= 10 else 0.75
        chosen = np.flatnonzero(inside & (self.rows == self.options.gene))
        own_color = cluster_color(int(self.clusters[cluster - 1]))
        behind, curves, dots, marked = (list[Trace]() for _ in range(4))
        for order, condition in enumerate(conditions):
            color, dash = MUTED if order else own_color, condition_dash(order)
            behind = self._members(members, condition, color) + behind
            curves = self._curve(cluster, members, condition, color, dash) + curves
            dots = self._dots(cluster, condition, color, order) + dots
            marked += self._lines(listed, condition, translucent(INK, 0.8), listed_width, dash)
            marked += self._lines(chosen, condition, "#000000", 2, dash)
        return behind + curves + dots + marked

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
        if self.draws_fit:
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

    def _dots(self, cluster: int, condition: int, color: str, order: int) -> list[Trace]:
        if self.samples is None:
            return []
        groups, columns = self.design.group_of_sample, self.result.prepared.layout.columns
        own = np.isin(groups, self.design.groups_of(condition))
        x = self.time_axis.positions(self.design.group_times[groups[own]])
        y = self._sample_means(self.samples, cluster)[own]
        names = [escape(self.result.experiment.samples[column].name, 60) for column in columns[own]]
        return [traces.dots(x, y, names, mix(color, 0, 0.35), order)]

    def _sample_means(self, samples: FloatArray, cluster: int) -> FloatArray:
        values = samples[(self.labels == cluster) & self.is_certain]
        if self.scale.is_log and not self.scale.has_fit:
            # These genes differ so much in level that a few would make up a plain mean.
            return np.exp(observed_mean(np.log(traces.floored(values, True)), axis=0))
        return traces.floored(observed_mean(values, axis=0), self.scale.is_log)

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
