"""Every uploaded gene, with its cluster or the reason that it has none."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from tempomix.export.findings import Findings
from tempomix.io.writing import TSV, to_tsv
from tempomix.results.gene_detail import GeneDetail, gene_detail
from tempomix.results.gene_search import GeneFilter, GeneIndex, GeneRow
from tempomix.results.result import Fit, Result
from tempomix.server.api.dependencies import FitDep, ResultDep
from tempomix.server.api.downloads import download

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["genes"])

_OTHER_FORMATS: dict[int | str, dict[str, Any]] = {200: {"content": {TSV: {}, "text/plain": {}}}}


class GeneQuery(GeneFilter):
    format: Literal["json", "tsv", "ids"] = Field(
        "json", description="tsv and ids (one to a line) give every match, without paging."
    )
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(100, ge=1, le=5000)


class GenePage(BaseModel):
    total: int
    genes: list[GeneRow]
    by_cluster: dict[int, int] = Field(description="Where the matches fall, whatever `cluster` is.")
    n_set_aside: int = Field(description="The matches that are not in `by_cluster`.")
    misses: list[str] = Field(description="The names in `genes` that the upload does not have.")
    has_symbols: bool


@router.get("/genes", response_model=GenePage, responses=_OTHER_FORMATS)
def list_genes(
    result: ResultDep, fit: FitDep, query: Annotated[GeneQuery, Query()]
) -> GenePage | Response:
    return _answer(result, fit, query)


@router.post("/genes/search", response_model=GenePage, responses=_OTHER_FORMATS)
def search_genes(result: ResultDep, fit: FitDep, query: GeneQuery) -> GenePage | Response:
    """The same, for a list of genes that is too long for an address."""
    return _answer(result, fit, query)


@router.get("/genes/{row}")
def get_gene(result: ResultDep, fit: FitDep, row: int) -> GeneDetail:
    return gene_detail(result, fit, row)


def _answer(result: Result, fit: Fit, query: GeneQuery) -> GenePage | Response:
    index = GeneIndex(result, fit)
    found = index.search(query)
    if query.format == "tsv":
        return download(to_tsv(Findings(result, fit).genes.iloc[found.rows]), "genes.tsv", TSV)
    if query.format == "ids":
        ids = result.experiment.genes[["gene"]].iloc[found.rows]
        return PlainTextResponse(to_tsv(ids).partition(b"\n")[2])
    return GenePage(
        total=len(found.rows),
        genes=index.describe(found.rows[query.offset : query.offset + query.limit]),
        by_cluster=found.by_cluster,
        n_set_aside=found.n_set_aside,
        misses=found.misses,
        has_symbols=result.experiment.symbol_column is not None,
    )
