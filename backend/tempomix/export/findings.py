"""A fit together with what the user has made of it: all that goes into tables and the report."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.results import tables as result_tables
from tempomix.results.contrasts import contrasts_table
from tempomix.results.descriptions import describe_clusters
from tempomix.results.fold_changes import fold_changes_table
from tempomix.results.responses import cluster_responses
from tempomix.results.result import Fit, Result
from tempomix.studies.kinds import InstantStudy, Outcome, Study
from tempomix.studies.registry import declared
from tempomix.wording import shortened

USUAL_TABLES = {
    "genes": "Every uploaded gene: its cluster, posteriors and stability, or why it has none",
    "clusters": "Each cluster's size, proportion, description and name",
    "trajectories": "The fitted curves with their 95% bands",
    "bic": "Every fit's likelihood, BIC, stability and flaws",
    "parameters": "Estimates with their standard errors",
    "samples": "Each sample's time, condition and size factor",
    "fold_changes": "Each gene's log2 fold changes, from the first time and against the reference",
    "contrasts": "How each cluster differs from the reference: a verdict, size ratio and delay",
}
_GENE_COLUMNS_BEFORE_STUDIES = 4


@dataclass(frozen=True, eq=False)
class Findings:
    result: Result
    fit: Fit
    title: str = ""
    names: Mapping[int, str] = field(default_factory=dict)
    """The user's names for clusters, by number from 1."""
    cluster_notes: Mapping[int, str] = field(default_factory=dict)
    asked: Mapping[Study[Any], Any] = field(default_factory=dict)
    """The outcome of each study that the user has asked for."""

    @cached_property
    def outcomes(self) -> dict[Study[Any], Any]:
        """Those, and the outcomes of the instant and built-in studies that this fit allows."""
        found = dict(self.asked)
        for study in declared(Study):
            if study not in found and (outcome := study.built_in(self.result, self.fit)):
                found[study] = outcome
        for study in declared(InstantStudy):
            with suppress(InputError):
                found[study] = study.compute(self.result, self.fit)
        return dict(sorted(found.items(), key=lambda pair: pair[0].order))

    @cached_property
    def genes(self) -> pd.DataFrame:
        table = result_tables.genes_table(self.result, self.fit)
        for study, added in self._columns_for("genes").items():
            table = table.rename(columns={name: f"{name} (uploaded)" for name in added})
            # What nobody asked for goes last, where it moves no column that a script counts on.
            first = _GENE_COLUMNS_BEFORE_STUDIES if study in self.asked else table.shape[1]
            table = pd.concat([table.iloc[:, :first], added, table.iloc[:, first:]], axis=1)
        return table

    @cached_property
    def clusters(self) -> pd.DataFrame:
        table = result_tables.clusters_table(self.result, self.fit)
        table["description"] = describe_clusters(self.result, self.fit)
        for column, texts in (("name", self.names), ("note", self.cluster_notes)):
            if any(texts.values()):
                table[column] = [texts.get(cluster, "") for cluster in table["cluster"]]
        responses = pd.DataFrame(cluster_responses(self.result, self.fit))
        return pd.concat([table, responses, *self._columns_for("clusters").values()], axis=1)

    @property
    def fold_changes(self) -> pd.DataFrame:
        """It is as large as the upload, and so is made afresh and not kept."""
        return fold_changes_table(self.result)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """How each cluster differs from the reference. It is empty if there is none."""
        return contrasts_table(self.result, self.fit)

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

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Each sample as it was used. One that was left out has no size factor."""
        samples, prepared = self.result.experiment.samples, self.result.prepared
        factors = np.full(len(samples), np.nan)
        factors[prepared.layout.columns] = prepared.size_factors
        table = pd.DataFrame(
            [(s.name, s.time, s.condition, s.replicate, s.batch) for s in samples],
            columns=["sample", "time", "condition", "replicate", "batch"],
        )
        return table.dropna(axis=1, how="all").assign(
            size_factor=factors,
            used=~np.isnan(factors),
            verdict=pd.array(self.result.experiment.verdict_kinds, dtype="str"),
        )

    @property
    def tables(self) -> dict[str, str]:
        """The name of every table that it has, with what that holds."""
        theirs = {name: t.about for study in self.outcomes for name, t in study.tables.items()}
        tables = USUAL_TABLES | theirs
        if self.result.prepared.layout.reference is None:
            del tables["contrasts"]
        return tables

    def table(self, name: str) -> pd.DataFrame:
        if name in USUAL_TABLES:
            return getattr(self, name)
        for study in declared(Study):
            if name in study.tables:
                return study.tables[name].make(self.outcome_of(study))
        raise InputError(
            f"There is no table {shortened(name)}. There are: {', '.join(self.tables)}."
        )

    def outcome_of(self, study: Study[Outcome]) -> Outcome:
        if isinstance(study, InstantStudy):
            return self.outcomes.get(study) or study.compute(self.result, self.fit)  # says why not
        if study not in self.outcomes:
            raise InputError(f"This fit has no {study.name} study. {study.advice}")
        return self.outcomes[study]

    def _columns_for(self, table: str) -> dict[Study[Any], pd.DataFrame]:
        return {
            study: study.columns[table](self.outcomes[study]).reset_index(drop=True)
            for study in (*self.asked, *self.outcomes)
            if table in study.columns
        }
