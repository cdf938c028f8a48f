"""A result as Python users hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.options import checked
from tempomix.export.files import file_named, saved_files
from tempomix.export.findings import Findings
from tempomix.export.methods import Methods, methods
from tempomix.export.recipes import Recipes, recipes
from tempomix.io.gene_sets.sets import GeneSets, read_gene_sets
from tempomix.io.output_folder import OutputFolder
from tempomix.io.writing import write_files
from tempomix.python_api.plots import Plots
from tempomix.results.editing import apply_edit, edit_of
from tempomix.results.flow import flow_table, series_of
from tempomix.results.provenance import notes_of, warnings_of
from tempomix.results.result import Edit, Result
from tempomix.results.sweep import run_analysis
from tempomix.studies.diagnostics.checks import mean_variance_table, settings_to_compare
from tempomix.studies.enrichment.overlaps import Enrichment, EnrichmentOptions, enrich
from tempomix.studies.enrichment.study import ENRICHMENT
from tempomix.studies.kinds import RepeatedStudy, Study
from tempomix.studies.multiple_imputation.draws import MultipleImputation
from tempomix.studies.multiple_imputation.study import MULTIPLE_IMPUTATION
from tempomix.studies.registry import study_named
from tempomix.studies.stability.refits import Stability
from tempomix.studies.stability.study import STABILITY
from tempomix.wording import counted


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Findings):
    """An analysis, seen at one of its fits: the recommended one, unless another was picked.

    Its tables are `genes`, `clusters`, `trajectories`, `bic`, `parameters`, `samples`,
    `fold_changes` and `contrasts`. It never changes: each method that adds to it or edits it
    returns a new one.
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
    def warnings(self) -> tuple[str, ...]:
        """Those of the notes that must not be missed, such as a sample that looks wrong."""
        return warnings_of(self.result)

    @property
    def summary(self) -> str:
        """How many genes are in how many clusters, and why this fit or what speaks against it."""
        result = self.result
        size = (
            f"{(self.fit.labels > 0).sum():,} of {len(result.experiment.genes):,} "
            f"{result.experiment.noun}s in {counted(self.n_clusters, 'cluster')} "
            f"({self.settings.model} model)."
        )
        if self.fit is result.recommended:
            return f"{size}\n{result.recommendation.reason}"
        return "\n".join([size, *(f"Take care: {flaw}." for flaw in self.fit.score.flaws)])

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
    def normality(self) -> pd.DataFrame:
        """For the gaussian model: how close to normal each transform leaves the clusters."""
        return self.table("normality")

    @property
    def subclusters(self) -> pd.DataFrame:
        return self.table("subclusters")

    @property
    def stability(self) -> Stability | None:
        return self.outcomes.get(STABILITY)

    @property
    def enrichment(self) -> Enrichment | None:
        return self.asked.get(ENRICHMENT)

    @property
    def methods(self) -> Methods:
        """A paragraph for a paper, with its references."""
        return methods(self)

    @property
    def recipes(self) -> Recipes:
        """The command, Python and curl that repeat this analysis."""
        return recipes(self.result, self.fit)

    def with_clusters(self, n_clusters: int, covariance: str | None = None) -> "Analysis":
        """Another of its fits, without this one's names and studies."""
        return Analysis(self.result, self.result.fit_with(n_clusters, covariance))

    def with_names(self, names: Mapping[int, str]) -> Self:
        """With names for clusters, by number, in its tables and figures."""
        if unknown := [n for n in names if n not in range(1, self.n_clusters + 1)]:
            raise InputError(f"This fit has clusters 1 to {self.n_clusters}, not {unknown[0]!r}.")
        return replace(self, names={**self.names, **names})

    def with_study(self, name: str, repeats: int | None = None) -> Self:
        """With the outcome of a repeated study in its tables, report and methods."""
        study = study_named(name, RepeatedStudy)
        return self._with(study, study.run_here(self.result, self.fit, repeats))

    def with_stability(self, resamples: int = STABILITY.n_repeats) -> Self:
        """With the stability in `clusters` and `genes` taken from so many refits."""
        return self.with_study(STABILITY.name, resamples)

    def with_multiple_imputation(self, n_draws: int = MULTIPLE_IMPUTATION.n_repeats) -> Self:
        """With the outcome of `multiple_imputation` among the files that it saves."""
        return self.with_study(MULTIPLE_IMPUTATION.name, n_draws)

    def with_gene_sets(
        self, gene_sets: Any, gene_column: int | None = None, **options: Any
    ) -> Self:
        """With `enrichment`, from a GMT file or a two-column table (a path or a DataFrame),
        or from a dict that gives each set's genes.

        The options are background, min_set_size, max_set_size, fdr, subclusters and core.
        """
        if isinstance(gene_sets, Mapping):
            pairs = [(name, gene) for name, genes in gene_sets.items() for gene in genes]
            gene_sets, gene_column = pd.DataFrame(pairs, columns=["set", "gene"]), 2
        if not isinstance(gene_sets, GeneSets):
            gene_sets = read_gene_sets(gene_sets, gene_column)
        chosen = checked(EnrichmentOptions, options)
        return self._with(ENRICHMENT, enrich(self.result, self.fit, gene_sets, chosen))

    def merge(self, *clusters: int | Sequence[int]) -> "Analysis":
        """With these clusters as one, and all numbered afresh by their peaks."""
        numbers = np.hstack([np.empty(0, int), *clusters]).tolist()
        return self._edited(edit_of(self.fit, numbers, None))

    def split(self, cluster: int) -> "Analysis":
        """With this cluster cut in two, and all numbered afresh by their peaks."""
        return self._edited(edit_of(self.fit, [], cluster))

    def compare_algorithms(self) -> dict[str, "Analysis"]:
        """The same analysis by em, emqn5 and emqn10."""
        return {
            name: _recommended(run_analysis(self.result.experiment, settings))
            for name, settings in settings_to_compare(self.result).items()
        }

    def multiple_imputation(
        self, n_draws: int = MULTIPLE_IMPUTATION.n_repeats
    ) -> MultipleImputation:
        """Fill the missing cells so many times, refit each, and see which genes move."""
        return MULTIPLE_IMPUTATION.run_here(self.result, self.fit, n_draws)

    def save(self, folder: str | Path) -> None:
        """Write each table as TSV, with analysis.json, methods.txt and report.html.

        They replace an earlier analysis in that folder, but no file that you made or edited.
        """
        OutputFolder(Path(folder), "analysis").replace(saved_files(self))

    def save_workbook(self, path: str | Path) -> None:
        """Write all tables to one .xlsx file."""
        write_files(Path(path).parent, {Path(path).name: file_named(self, "tables.xlsx")})

    def _with(self, study: Study[Any], outcome: object) -> Self:
        return replace(self, asked={**self.asked, study: outcome})

    def _edited(self, edit: Edit) -> "Analysis":
        result = apply_edit(self.result, edit)
        named = {self.fit.cluster_ids[number - 1]: name for number, name in self.names.items()}
        ids = enumerate(result.recommended.cluster_ids, 1)
        return Analysis(
            result, result.recommended, names={n: named[i] for n, i in ids if i in named}
        )

    def __repr__(self) -> str:
        return "\n".join([self.summary, *(f"Warning: {text}" for text in self.warnings)])


def _recommended(result: Result) -> Analysis:
    return Analysis(result, result.recommended)
