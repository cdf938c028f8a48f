"""Finding genes: the rows of the gene table that a search, a filter or a pasted list leaves."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from tempomix.analysis.exploring.agreement import agreement
from tempomix.analysis.result import Fit, Result, Status
from tempomix.analysis.result_tables import UNASSIGNED
from tempomix.stats.arrays import IntArray
from tempomix.tables.gene_names import lookup_keys


class GeneFilter(BaseModel):
    search: str = Field("", max_length=200, description="Part of an id or a symbol.")
    genes: list[str] | None = Field(None, description="Only these ids or symbols.")
    cluster: int | None = Field(None, ge=0, description="0 is the noise component.")
    show: Literal["all", "clustered", "set-aside", "misfit"] = "all"
    min_posterior: float = Field(0, ge=0, le=1)
    sort: (
        Literal["gene", "symbol", "cluster", "posterior", "correlation", "log2_range", "q_value"]
        | None
    ) = Field(None, description="By default, the order of the upload, with exact matches first.")
    descending: bool = False


class GeneRow(BaseModel):
    row: int = Field(description="Its row in the upload, from 0. Ids may repeat.")
    gene: str
    symbol: str | None
    cluster: int | None = Field(description="Null if set aside, 0 if left to the noise component.")
    status: str
    posterior: float | None
    posteriors: list[float] | None = Field(description="For each cluster in turn.")
    correlation: float | None = Field(description="With the curve of its likeliest cluster.")
    fits_no_cluster: bool
    log2_range: float | None = Field(description="From its lowest time point to its highest.")
    q_value: float | None = Field(description="From the test of change.")


class Matches(NamedTuple):
    rows: IntArray
    by_cluster: dict[int, int]
    """This and `n_set_aside` count the matches before the filter on cluster."""
    n_set_aside: int
    misses: list[str]


class GeneIndex:
    """Every uploaded gene with its place in one fit."""

    def __init__(self, result: Result, fit: Fit) -> None:
        self.result, self.fit = result, fit
        experiment, prepared = result.experiment, result.prepared
        correlation, fits_no_cluster = agreement(result, fit)
        placed = pd.DataFrame(
            {
                "position": np.arange(len(prepared.rows)),
                "cluster": fit.labels,
                "posterior": fit.top_posteriors,
                "correlation": correlation,
                "fits_no_cluster": fits_no_cluster.astype(float),
            },
            index=prepared.rows,
        )
        # Reducing along the long axis is several times faster.
        by_cell = np.ascontiguousarray(prepared.profiles.T)
        self.table = placed.reindex(range(len(prepared.status))).assign(
            gene=experiment.genes["gene"].array,
            symbol=experiment.genes[name].array if (name := experiment.symbol_column) else None,
            status=prepared.status,
            log2_range=np.fmax.reduce(by_cell) - np.fmin.reduce(by_cell),
            q_value=prepared.q_values,
        )

    def search(self, wanted: GeneFilter) -> Matches:
        table, misses = self.table, list[str]()
        if wanted.genes is not None:
            rows, misses = self.result.experiment.rows_of(wanted.genes)
            table = table.iloc[rows]
        if wanted.show == "misfit":
            table = table[table["fits_no_cluster"] == 1]
        elif wanted.show != "all":
            table = table[table["cluster"].isna() == (wanted.show == "set-aside")]
        if wanted.min_posterior:
            table = table[table["posterior"] >= wanted.min_posterior]
        if wanted.search.strip():
            table = self._searched(table, wanted.search)
        clusters = table["cluster"]
        if wanted.cluster is not None:
            table = table[clusters == wanted.cluster]
        if wanted.sort:
            table = table.sort_values(
                [wanted.sort, "posterior"], ascending=[not wanted.descending, False], key=_caseless
            )
        by_cluster = clusters.dropna().astype(int).value_counts().sort_index().to_dict()
        return Matches(table.index.to_numpy(), by_cluster, int(clusters.isna().sum()), misses)

    def _searched(self, table: pd.DataFrame, search: str) -> pd.DataFrame:
        text = lookup_keys(pd.Series([search])).item()
        names = ["gene", "symbol"] if self.result.experiment.symbol_column else ["gene"]
        found = table[
            np.any([table[name].str.upper().str.contains(text, regex=False) for name in names], 0)
        ]
        exact = np.any([lookup_keys(found[name]) == text for name in names], axis=0)
        return found.iloc[np.argsort(~exact, kind="stable")]

    def describe(self, rows: IntArray) -> list[GeneRow]:
        table = self.table.iloc[rows]
        genes = []
        for row, values in zip(rows, table.to_numpy(object, na_value=None), strict=True):
            gene: dict[str, Any] = {"row": row, "posteriors": None}
            gene.update(zip(table.columns, values, strict=True))
            if gene["position"] is not None:
                gene["posteriors"] = self.fit.posteriors[int(gene["position"])].tolist()
            gene["status"] = UNASSIGNED if gene["cluster"] == 0 else Status(gene["status"]).label
            gene["fits_no_cluster"] = bool(gene["fits_no_cluster"])
            genes.append(GeneRow.model_validate(gene))
        return genes


def _caseless(column: pd.Series) -> pd.Series:
    return column.str.upper() if column.dtype == "str" else column
