"""The figures of an analysis as Plotly's own objects, for notebooks."""

from typing import TYPE_CHECKING, Any

from tempomix.errors import InputError
from tempomix.experiment.settings.options import checked
from tempomix.export.findings import Findings
from tempomix.figures.bic import bic_figure
from tempomix.figures.flow import flow_figure
from tempomix.figures.gene import gene_figure
from tempomix.figures.heatmap import heatmap_figure
from tempomix.figures.overview import overview_figure
from tempomix.figures.panel import PanelOptions
from tempomix.figures.panels import panels_figure, subclusters_figure
from tempomix.figures.time_axis import Spacing
from tempomix.models.model import ScaleName
from tempomix.studies.conditions.figure import conditions_figure
from tempomix.studies.conditions.study import CONDITIONS
from tempomix.studies.diagnostics.figures import mean_variance_figure, starts_figure, trace_figure
from tempomix.studies.enrichment.figure import SETS_PER_CLUSTER, enrichment_figure
from tempomix.studies.enrichment.study import ENRICHMENT
from tempomix.studies.normality.checks import check_transforms
from tempomix.studies.normality.figure import normality_figure
from tempomix.studies.stability.figure import stability_figure
from tempomix.studies.stability.study import STABILITY

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Plots:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._result, self._fit = findings, findings.result, findings.fit

    def panels(self, **options: Any) -> "Figure":
        """Options: scale, spacing, style, conditions, replicates, min_posterior, min_stability and
        genes."""
        chosen = checked(PanelOptions, options)
        return shown(panels_figure(self._result, self._fit, chosen, self._findings.names))

    def subclusters(self, cluster: int | None = None, **options: Any) -> "Figure":
        """Those of one cluster, or else all, with the options of `panels`."""
        chosen = checked(PanelOptions, options)
        return shown(subclusters_figure(self._result, self._fit, cluster, chosen))

    def overview(self, spacing: Spacing = "real") -> "Figure":
        """All fitted curves on one plot."""
        return shown(overview_figure(self._result, self._fit, spacing, self._findings.names))

    def bic(self) -> "Figure":
        return shown(bic_figure(self._result))

    def heatmap(self, scale: ScaleName = "shape") -> "Figure":
        return shown(heatmap_figure(self._result, self._fit, scale, names=self._findings.names))

    def gene(self, gene: str | int, spacing: Spacing = "real") -> "Figure":
        """By id or symbol or, where several rows share that, by row number from 0."""
        rows = self._result.experiment.rows_of([gene])[0] if isinstance(gene, str) else [gene]
        if len(rows) != 1:
            found = f"rows {', '.join(map(str, rows))}; give one" if len(rows) else "no gene"
            raise InputError(f'"{gene}" names {found}.')
        return shown(gene_figure(self._result, self._fit, int(rows[0]), spacing))

    def conditions(self, spacing: Spacing = "real") -> "Figure":
        """Each cluster's difference from the reference condition over time."""
        compared = self._findings.outcome_of(CONDITIONS)
        return shown(conditions_figure(compared, spacing, self._findings.names))

    def flow(self) -> "Figure":
        """How genes move as the number of clusters grows."""
        return shown(flow_figure(self._result, self._fit))

    def stability(self) -> "Figure":
        if STABILITY not in self._findings.outcomes:
            raise InputError("Call with_stability() first, and plot what that returns.")
        return shown(stability_figure(self._findings.outcome_of(STABILITY)))

    def enrichment(self, per_cluster: int = SETS_PER_CLUSTER) -> "Figure":
        if ENRICHMENT not in self._findings.asked:
            raise InputError("Call with_gene_sets() first, and plot what that returns.")
        return shown(enrichment_figure(self._findings.outcome_of(ENRICHMENT), per_cluster))

    def trace(self) -> "Figure":
        """The log-likelihood at each iteration."""
        return shown(trace_figure(self._fit))

    def starts(self) -> "Figure":
        return shown(starts_figure(self._fit))

    def mean_variance(self) -> "Figure":
        return shown(mean_variance_figure(self._result, self._fit))

    def normality(self) -> "Figure":
        """For the gaussian model: normal quantile plots of the clusters under each transform."""
        return shown(normality_figure(check_transforms(self._result, self._fit)))


def shown(figure: dict[str, Any]) -> "Figure":
    from plotly.graph_objects import Figure

    return Figure(figure)
