"""`tempomix.compare`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from tempomix.experiment.experiment import Experiment
from tempomix.io.gene_sets.classes import read_classes
from tempomix.io.output_folder import OutputFolder
from tempomix.io.writing import to_tsv
from tempomix.python_api.analysis import Analysis
from tempomix.python_api.plots import shown
from tempomix.studies.comparison.agreement import (
    CrossTable,
    RivalScore,
    cross,
    genes_in_cell,
    score_rivals,
)
from tempomix.studies.comparison.figures import ari_figure, cross_table_figure
from tempomix.studies.comparison.reference import (
    Reference,
    clusters_as_classes,
    reference_for,
    symbols_of,
)
from tempomix.studies.comparison.rivals import BaselineRequest, Sweep
from tempomix.studies.comparison.study import RIVALS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FILES = ("comparison.json", "cross_table.tsv", "rivals.tsv")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """A fit beside known classes or another analysis, on the genes that both have placed."""

    analysis: Analysis
    reference: Reference
    summary: CrossTable

    @classmethod
    def of(cls, analysis: Analysis, reference: Reference) -> Self:
        return cls(analysis, reference, cross(analysis.result, analysis.fit, reference))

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
        contents = [
            self.summary.model_dump_json(indent=2).encode(),
            to_tsv(self.table.reset_index()),
        ]
        if rivals:
            contents.append(to_tsv(self.rivals))
        OutputFolder(Path(folder), "comparison").replace(dict(zip(FILES, contents, strict=False)))

    @cached_property
    def sweeps(self) -> list[Sweep]:
        """Each rival's labels, or the reason that it gave none."""
        result = self.analysis.result
        return RIVALS.run_here(result, BaselineRequest.of(result, self.reference))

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
    if not isinstance(other, Analysis):
        return Comparison.of(analysis, read_reference(experiment, other, column))
    table = clusters_as_classes(other.result, other.fit)
    return Comparison.of(analysis, reference_for(experiment, table, column))


def read_reference(experiment: Experiment, classes: Any, column: str | None) -> Reference:
    table = read_classes(classes, experiment.genes["gene"], symbols_of(experiment))
    return reference_for(experiment, table, column)
