"""`tempomix.compare`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tempomix.analysis.comparing.comparison import (
    CrossTable,
    RivalScore,
    cross,
    genes_in_cell,
    score_rivals,
)
from tempomix.analysis.comparing.reference import (
    Reference,
    clusters_as_classes,
    reference_for,
    symbols_of,
)
from tempomix.analysis.comparing.rivals import Sweep, most_clusters, rivals_of, sweep
from tempomix.figures.comparison import ari_figure, cross_table_figure
from tempomix.library.analysis import Analysis
from tempomix.library.plots import shown
from tempomix.tables.classes import read_classes
from tempomix.tables.output_folder import OutputFolder
from tempomix.tables.writing import to_tsv

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """A fit beside known classes or another analysis, on the genes that both have placed."""

    analysis: Analysis
    reference: Reference
    summary: CrossTable

    @property
    def rand(self) -> float:
        return self.summary.rand

    @property
    def ari(self) -> float:
        return self.summary.ari

    @property
    def table(self) -> pd.DataFrame:
        """How many genes of each class (a row) are in each cluster (a column)."""
        return self.summary.as_frame()

    @property
    def rivals(self) -> pd.DataFrame:
        """Rand and ARI of every model and baseline at each number of clusters.

        They are fitted on first use. Baselines give no probabilities and no BIC.
        """
        rows = [score.model_dump() for score in self._scores]
        return pd.DataFrame(rows, columns=list(RivalScore.model_fields))

    def genes(self, class_name: object, cluster: int) -> list[str]:
        """The ids in one cell of the table."""
        result, fit = self.analysis.result, self.analysis.fit
        return genes_in_cell(result, fit, self.reference, str(class_name), cluster)

    def plot_table(self) -> "Figure":
        return shown(cross_table_figure(self.summary))

    def plot_rivals(self) -> "Figure":
        return shown(ari_figure(self._scores, self.summary))

    def save(self, folder: str | Path, rivals: bool = True) -> None:
        """Write comparison.json, cross_table.tsv and, unless declined, rivals.tsv."""
        files = {
            "comparison.json": self.summary.model_dump_json(indent=2).encode(),
            "cross_table.tsv": to_tsv(self.table.reset_index()),
        }
        if rivals:
            files["rivals.tsv"] = to_tsv(self.rivals)
        OutputFolder(Path(folder), "comparison").replace(files)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        """Each rival's labels, or the reason that it gave none."""
        result = self.analysis.result
        most = most_clusters(result, len(self.reference.names))
        return [sweep(result, rival, most) for rival in rivals_of(result)]

    @property
    def _scores(self) -> list[RivalScore]:
        return score_rivals(self.sweeps, self.reference)

    def __repr__(self) -> str:
        summary = self.summary
        indices = (
            f'Against "{summary.column}", on {summary.n_genes:,} genes: '
            f"Rand index {summary.rand:.3f}, adjusted {summary.ari:.3f}."
        )
        return "\n".join([indices, *summary.notes])


def compare(analysis: Analysis, other: Any, column: str | None = None) -> Comparison:
    """Compare a fit with known classes, or with another analysis of the same genes.

    Parameters
    ----------
    other
        An analysis; or a path or DataFrame with a column of genes and one of classes; or a Series
        of classes, indexed by gene.
    column
        Which column holds the classes, if there are several.
    """
    experiment = analysis.result.experiment
    if isinstance(other, Analysis):
        table = clusters_as_classes(other.result, other.fit)
    else:
        table = read_classes(other, experiment.genes["gene"], symbols_of(experiment))
    reference = reference_for(experiment, table, column)
    return Comparison(analysis, reference, cross(analysis.result, analysis.fit, reference))
