"""Finding genes: the rows of the gene table that a search, a filter or a pasted list leaves."""

import math
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from tempomix.io.gene_names import lookup_keys
from tempomix.preparation.prepared import Status
from tempomix.results.agreement import agreement
from tempomix.results.response_filter import Response, ResponseFilter
from tempomix.results.responses import gene_responses
from tempomix.results.result import Fit, Result
from tempomix.results.subclusters import gene_subclusters
from tempomix.results.tables import UNASSIGNED
from tempomix.stats.arrays import IntArray

_SET_ASIDE = -1

SortKey = Literal[
    "gene", "symbol", "cluster", "posterior", "correlation", "log2_range", "q_value",
    "q_time", "q_condition", "q_interaction", "log2_fold_change", "peak_time", "half_time",
    "peak_condition", "response", "flag", "stability", "subcluster",
]  # fmt: skip


class GeneFilter(ResponseFilter):
    search: str = Field("", max_length=200, description="Part of an id or a symbol.")
    genes: list[str] | None = Field(None, description="Only these ids or symbols.")
    cluster: int | None = Field(None, ge=0, description="0 is the noise component.")
    subcluster: str | None = Field(None, max_length=10, description="Such as 3a.")
    show: Literal["all", "clustered", "set-aside", "misfit"] = "all"
    min_posterior: float = Field(0, ge=0, le=1)
    min_stability: float = Field(0, ge=0, le=1, description="0.9 leaves the core genes.")
    sort: SortKey | None = Field(
        None, description="By default, the order of the upload, with exact matches first."
    )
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
    q_time: float | None = Field(description="Whether it changes over time in some condition.")
    q_condition: float | None = Field(description="Whether the conditions differ at some time.")
    q_interaction: float | None = Field(description="Whether that difference changes over time.")
    log2_fold_change: float | None = Field(description="The largest from the first time, signed.")
    peak_time: float | None = Field(description="When it reaches that peak or trough.")
    half_time: float | None = Field(description="When it first reaches half of that.")
    peak_condition: str | None = Field(description="Where it does, if there are several.")
    response: Response | None = Field(description="Null unless it was found to change over time.")
    flag: str | None
    stability: float | None = Field(description="How often it returns to its cluster in repeats.")
    subcluster: str | None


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
        prepared = result.prepared
        self._positions = np.full(len(prepared.status), _SET_ASIDE)
        self._positions[prepared.rows] = np.arange(len(prepared.rows))

    def search(self, wanted: GeneFilter) -> Matches:
        rows: IntArray = np.arange(len(self._positions))
        misses: list[str] = []
        if wanted.genes is not None:
            rows, misses = self.result.experiment.rows_of(wanted.genes)
        if wanted.show == "misfit":
            rows = rows[self._column("fits_no_cluster", rows) == 1]
        elif wanted.show != "all":
            rows = rows[(self._positions[rows] == _SET_ASIDE) == (wanted.show == "set-aside")]
        if wanted.min_posterior:
            rows = rows[self._column("posterior", rows) >= wanted.min_posterior]
        rows = rows[wanted.passes(gene_responses(self.result, self.fit))[rows]]
        if wanted.min_stability:
            rows = rows[self._column("stability", rows) >= wanted.min_stability]
        if wanted.search.strip():
            rows = self._searched(rows, wanted.search)
        clusters = self._column("cluster", rows)
        sizes = np.bincount(clusters[~np.isnan(clusters)].astype(int))
        if wanted.cluster is not None:
            rows = rows[clusters == wanted.cluster]
        if wanted.subcluster:
            rows = rows[self._column("subcluster", rows) == wanted.subcluster.lower()]
        if wanted.sort:
            rows = self._sorted(rows, wanted.sort, wanted.descending)
        by_cluster = {cluster: size for cluster, size in enumerate(sizes.tolist()) if size}
        return Matches(rows, by_cluster, len(clusters) - int(sizes.sum()), misses)

    def describe(self, rows: IntArray) -> list[GeneRow]:
        names = get_args(SortKey)
        columns = [self._column(name, rows).tolist() for name in [*names, "fits_no_cluster"]]
        positions, statuses = self._positions[rows], self.result.prepared.status[rows]
        genes = []
        for row, position, status, *cells, misfit in zip(
            rows.tolist(), positions.tolist(), statuses.tolist(), *columns, strict=True
        ):
            known = {name: None if _is_nan(c) else c for name, c in zip(names, cells, strict=True)}
            posteriors = None if position == _SET_ASIDE else self.fit.posteriors[position].tolist()
            label = UNASSIGNED if known["cluster"] == 0 else Status(status).label
            genes.append(
                GeneRow(
                    row=row,
                    status=label,
                    posteriors=posteriors,
                    fits_no_cluster=misfit == 1,
                    **known,
                )
            )
        return genes

    def _column(self, name: str, rows: IntArray) -> Any:
        """A field of `GeneRow` for these genes, NaN where they have none."""
        experiment, prepared, fit = self.result.experiment, self.result.prepared, self.fit
        match name:
            case "gene" | "symbol":
                header = experiment.symbol_column if name == "symbol" else name
                return experiment.genes[header].take(rows) if header else np.full(len(rows), np.nan)
            case "q_value":
                return prepared.q_values[rows]
            case "subcluster":
                return gene_subclusters(self.result, fit).take(rows)
            case "log2_range":
                by_group = prepared.profiles[rows].T.copy()  # the long axis reduces faster
                return np.fmax.reduce(by_group) - np.fmin.reduce(by_group)
            case "cluster" | "posterior":
                of_clustered = fit.labels if name == "cluster" else fit.top_posteriors
            case "stability":
                if fit.stability is None:
                    return np.full(len(rows), np.nan)
                of_clustered = fit.stability.gene_shares
            case "correlation" | "fits_no_cluster":
                of_clustered = getattr(agreement(self.result, fit), name)
            case _:
                return gene_responses(self.result, fit)[name].take(rows)
        positions = self._positions[rows]
        return np.where(positions == _SET_ASIDE, np.nan, of_clustered[positions])

    def _searched(self, rows: IntArray, search: str) -> IntArray:
        text = lookup_keys(pd.Series([search])).item()
        names = ["gene", "symbol"] if self.result.experiment.symbol_column else ["gene"]
        upper = [self._column(name, rows).str.upper() for name in names]
        rows = rows[np.any([texts.str.contains(text, regex=False) for texts in upper], axis=0)]
        exact = np.any([lookup_keys(self._column(name, rows)) == text for name in names], axis=0)
        return rows[np.argsort(~exact, kind="stable")]

    def _sorted(self, rows: IntArray, name: str, descending: bool) -> IntArray:
        keys = pd.Series(self._column(name, rows))
        table = pd.DataFrame(
            {
                "key": (keys.str.upper() if keys.dtype == "str" else keys).array,
                "posterior": self._column("posterior", rows),
            }
        )
        return rows[
            table.sort_values(["key", "posterior"], ascending=[not descending, False]).index
        ]


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
