"""A result as Python users hold it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tempomix.analysis import result_tables
from tempomix.analysis.record import notes_of, record_of
from tempomix.analysis.result import Fit, Result
from tempomix.analysis.settings import Settings
from tempomix.tables.writing import to_tsv, write_files


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """An analysis, seen at one of its fits: the recommended one, unless another was picked."""

    result: Result
    fit: Fit

    @cached_property
    def genes(self) -> pd.DataFrame:
        return result_tables.genes_table(self.result, self.fit)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return result_tables.clusters_table(self.result, self.fit)

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        return result_tables.trajectories_table(self.result, self.fit)

    @cached_property
    def bic(self) -> pd.DataFrame:
        return result_tables.bic_table(self.result)

    @property
    def parameters(self) -> pd.DataFrame:
        """Estimates with their standard errors. Cluster 0 holds those that all clusters share."""
        return self.fit.parameters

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
    def fits(self) -> list["Analysis"]:
        """One for each row of `bic`."""
        return [Analysis(self.result, fit) for fit in self.result.fits]

    def with_clusters(self, n_clusters: int, covariance: str | None = None) -> "Analysis":
        return Analysis(self.result, self.result.fit_with(n_clusters, covariance))

    def save(self, folder: str | Path) -> None:
        """Write the four tables as TSV, and analysis.json."""
        names = ("genes", "clusters", "trajectories", "bic")
        files = {f"{name}.tsv": to_tsv(getattr(self, name)) for name in names}
        files["analysis.json"] = record_of(self.result, self.fit).model_dump_json(indent=2).encode()
        write_files(Path(folder), files)

    def __repr__(self) -> str:
        result = self.result
        summary = (
            f"{(self.fit.labels > 0).sum():,} of {len(result.experiment.genes):,} genes in "
            f"{self.n_clusters} cluster{'s' * (self.n_clusters > 1)} ({self.settings.model} model)."
        )
        if self.fit is result.recommended:
            return f"{summary}\n{result.recommendation.reason}"
        return "\n".join([summary, *(f"Take care: {flaw}." for flaw in self.fit.score.flaws)])
