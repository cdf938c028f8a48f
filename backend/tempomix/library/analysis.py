"""A result as Python users hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from tempomix.analysis.exploring.diagnostics import mean_variance_table, settings_to_compare
from tempomix.analysis.exploring.editing import apply_edit, edit_of
from tempomix.analysis.exploring.enrichment import EnrichmentOptions, enrich
from tempomix.analysis.exploring.flow import flow_table, series_of
from tempomix.analysis.exploring.stability import RESAMPLES, assess_stability
from tempomix.analysis.options import checked
from tempomix.analysis.pipeline import run_analysis
from tempomix.analysis.reporting.findings import Findings
from tempomix.analysis.reporting.methods import Methods, methods
from tempomix.analysis.reporting.recipes import Recipes, recipes
from tempomix.analysis.reporting.record import notes_of
from tempomix.analysis.result import Result
from tempomix.analysis.settings import Settings
from tempomix.errors import InputError
from tempomix.library.files import file_named, usual_files
from tempomix.library.plots import Plots
from tempomix.tables.gene_sets import read_gene_sets
from tempomix.tables.output_folder import OutputFolder
from tempomix.tables.writing import write_files

if TYPE_CHECKING:
    from tempomix.analysis.imputation.multiple import MultipleImputation


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Findings):
    """An analysis, seen at one of its fits: the recommended one, unless another was picked.

    Its tables are `genes`, `clusters`, `trajectories`, `bic`, `parameters` and `samples`. It never
    changes: each method that adds to it or edits it returns a new one.
    """

    @property
    def n_clusters(self) -> int:
        return self.fit.n_clusters

    @property
    def settings(self) -> Settings:
        return self.result.settings

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the upload and to its genes."""
        return notes_of(self.result)

    @property
    def plot(self) -> Plots:
        """The figures: `analysis.plot.panels()` and so on."""
        return Plots(self)

    @property
    def fits(self) -> list["Analysis"]:
        """One for each row of `bic`."""
        return [Analysis(self.result, fit) for fit in self.result.fits]

    @property
    def flow(self) -> pd.DataFrame:
        """How many genes go from each cluster to each of the fit with one more."""
        return flow_table(series_of(self.result, self.fit))

    @property
    def mean_variance(self) -> pd.DataFrame:
        return mean_variance_table(self.result, self.fit)

    @property
    def methods(self) -> Methods:
        """A paragraph for a paper, with its references."""
        return methods(self)

    @property
    def recipes(self) -> Recipes:
        """The command, Python and curl that repeat this analysis."""
        return recipes(self.result, self.fit)

    def with_clusters(self, n_clusters: int, covariance: str | None = None) -> "Analysis":
        """Another of its fits, without this one's names, stability and enrichment."""
        return Analysis(self.result, self.result.fit_with(n_clusters, covariance))

    def with_names(self, names: Mapping[int, str]) -> Self:
        """With names for clusters, by number, in its tables and figures."""
        if unknown := [n for n in names if n not in range(1, self.n_clusters + 1)]:
            raise InputError(f"This fit has clusters 1 to {self.n_clusters}, not {unknown[0]!r}.")
        return replace(self, names={**self.names, **names})

    def with_stability(self, resamples: int = RESAMPLES) -> Self:
        """With a `stability` column in `clusters` and `genes`, from refits to resampled data."""
        return replace(self, stability=assess_stability(self.result, self.fit, resamples))

    def with_gene_sets(
        self, gene_sets: Any, gene_column: int | None = None, **options: Any
    ) -> Self:
        """With `enrichment`, from a GMT file or a two-column table (a path or a DataFrame),
        or from a dict that gives each set's genes.

        The options are background, min_set_size, max_set_size and fdr.
        """
        if isinstance(gene_sets, Mapping):
            pairs = [(name, gene) for name, genes in gene_sets.items() for gene in genes]
            gene_sets, gene_column = pd.DataFrame(pairs, columns=["set", "gene"]), 2
        collection = read_gene_sets(gene_sets, gene_column)
        chosen = checked(EnrichmentOptions, options)
        return replace(self, enrichment=enrich(self.result, self.fit, collection, chosen))

    def merge(self, *clusters: int | Sequence[int]) -> "Analysis":
        """With these clusters as one, and all numbered afresh by their peaks."""
        numbers = np.hstack([np.empty(0, int), *clusters]).tolist()
        return _recommended(apply_edit(self.result, edit_of(self.fit, numbers, None)))

    def split(self, cluster: int) -> "Analysis":
        """With this cluster cut in two, and all numbered afresh by their peaks."""
        return _recommended(apply_edit(self.result, edit_of(self.fit, [], cluster)))

    def compare_algorithms(self) -> dict[str, "Analysis"]:
        """The same analysis by em, emqn5 and emqn10."""
        return {
            name: _recommended(run_analysis(self.result.experiment, settings))
            for name, settings in settings_to_compare(self.result).items()
        }

    def multiple_imputation(self, n_draws: int = 20) -> "MultipleImputation":
        """Fill the missing cells so many times, refit each, and see which genes move."""
        from tempomix.analysis.imputation.multiple import impute_repeatedly

        return impute_repeatedly(self.result, self.fit, n_draws)

    def save(self, folder: str | Path) -> None:
        """Write each table as TSV, with analysis.json, methods.txt and report.html.

        They replace an earlier analysis in that folder, but no file that you made or edited.
        """
        OutputFolder(Path(folder), "analysis").replace(usual_files(self))

    def save_workbook(self, path: str | Path) -> None:
        """Write all tables to one .xlsx file."""
        write_files(Path(path).parent, {Path(path).name: file_named(self, "tables.xlsx")})

    def __repr__(self) -> str:
        result = self.result
        summary = (
            f"{(self.fit.labels > 0).sum():,} of {len(result.experiment.genes):,} genes in "
            f"{self.n_clusters} cluster{'s' * (self.n_clusters > 1)} ({self.settings.model} model)."
        )
        if self.fit is result.recommended:
            return f"{summary}\n{result.recommendation.reason}"
        return "\n".join([summary, *(f"Take care: {flaw}." for flaw in self.fit.score.flaws)])


def _recommended(result: Result) -> Analysis:
    return Analysis(result, result.recommended)
