"""Collections of gene sets, which everyone on the server shares, and tests against them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, UploadFile
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.io.gene_sets.sets import read_gene_sets
from tempomix.io.tables.uploads import Upload
from tempomix.server.api.dependencies import FitDep, ResultDep, StoreDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.store.rows import GeneSetsRow
from tempomix.studies.enrichment.figure import SETS_PER_CLUSTER, enrichment_figure
from tempomix.studies.enrichment.overlaps import (
    Background,
    Enrichment,
    EnrichmentOptions,
    EnrichmentSummary,
    enrich,
    match_collection,
)
from tempomix.wording import listed, shortened

router = APIRouter(tags=["gene sets"])

OF_FIT = "/analyses/{analysis_id}/fits/{n_clusters}"
_DEFAULTS = EnrichmentOptions()


class Collection(BaseModel):
    id: str
    name: str
    created_at: datetime
    n_sets: int
    n_ids: int = Field(description="The distinct genes that it names.")
    example: str = Field(description="Its first set with a few genes, to show how it was read.")

    @classmethod
    def of(cls, row: GeneSetsRow) -> "Collection":
        return cls(id=row.id, name=row.name, created_at=row.created_at, **row.summary)


class MatchedCollection(Collection):
    n_ids_matched: int


class Finding(BaseModel):
    cluster: int
    set: str
    name: str
    n_genes: int = Field(description="In both the cluster and the set.")
    expected: float
    fold_enrichment: float
    p_value: float
    q_value: float
    set_size: int = Field(description="Within the background, as is the cluster's size.")
    cluster_size: int
    subcluster: str | None = None


class EnrichmentReport(EnrichmentSummary):
    findings: list[Finding] = Field(description="Smallest p-value first.")


class SharedGenes(BaseModel):
    genes: list[str]


def _optional_enrichment(
    result: ResultDep,
    fit: FitDep,
    store: StoreDep,
    gene_sets: Annotated[str | None, Query(description="The id of a collection.")] = None,
    background: Background = _DEFAULTS.background,
    min_set_size: Annotated[int, Query(ge=1)] = _DEFAULTS.min_set_size,
    max_set_size: Annotated[int, Query(ge=1)] = _DEFAULTS.max_set_size,
    fdr: Annotated[float, Query(gt=0, le=1)] = _DEFAULTS.fdr,
    subclusters: bool = False,
    core: bool = False,
) -> Enrichment | None:
    if gene_sets is None:
        return None
    options = EnrichmentOptions(
        background=background,
        min_set_size=min_set_size,
        max_set_size=max_set_size,
        fdr=fdr,
        subclusters=subclusters,
        core=core,
    )
    return enrich(result, fit, store.gene_sets(gene_sets), options)


OptionalEnrichmentDep = Annotated[Enrichment | None, Depends(_optional_enrichment)]


async def _enrichment(enrichment: OptionalEnrichmentDep) -> Enrichment:
    if enrichment is None:
        raise InputError("Name a collection with gene_sets=ID. GET /gene-sets lists them.")
    return enrichment


EnrichmentDep = Annotated[Enrichment, Depends(_enrichment)]


@router.post("/gene-sets", status_code=201)
def add_gene_sets(
    file: UploadFile,
    store: StoreDep,
    gene_column: Annotated[
        int | None, Form(ge=1, le=2, description="Of a table, if it would be misread.")
    ] = None,
) -> Collection:
    """A GMT file, or a table with a gene and a set on each line."""
    sets = read_gene_sets(Upload(file.filename or "gene sets", file.file.read()), gene_column)
    first = sets.genes["gene"].iloc[sets.pairs[sets.pairs[:, 0] == 0, 1]]
    summary = {
        "n_sets": len(sets.sets),
        "n_ids": len(sets.genes),
        "example": f"{shortened(sets.sets['name'].iloc[0])}: {listed(first, 3)}",
    }
    return Collection.of(store.gene_sets_row(store.add_gene_sets(sets.name, sets, summary)))


@router.get("/gene-sets")
def list_gene_sets(store: StoreDep) -> list[Collection]:
    return [Collection.of(row) for row in store.gene_sets_rows()]


@router.delete("/gene-sets/{collection_id}", status_code=204)
def delete_gene_sets(collection_id: str, store: StoreDep) -> None:
    """For everyone on the server."""
    store.delete_gene_sets(collection_id)


@router.get("/analyses/{analysis_id}/gene-sets")
def match_gene_sets(result: ResultDep, store: StoreDep) -> list[MatchedCollection]:
    """Every collection, with how many of its ids are in this upload. The most come first."""
    matched = []
    for row in store.gene_sets_rows():
        n_matched = match_collection(result.experiment, store.gene_sets(row.id))["name"].nunique()
        matched.append(MatchedCollection(**dict(Collection.of(row)), n_ids_matched=n_matched))
    return sorted(matched, key=lambda collection: -collection.n_ids_matched)


@router.get(OF_FIT + "/enrichment")
def get_enrichment(
    enrichment: EnrichmentDep,
    cluster: int | None = None,
    subcluster: str | None = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 300,
) -> EnrichmentReport:
    """The best findings, of one cluster or of all. The file enrichment.tsv has every test."""
    table = enrichment.findings
    for column, wanted in (("cluster", cluster), ("subcluster", subcluster)):
        if wanted is not None and column in table:
            table = table[table[column] == wanted]
    return EnrichmentReport(**dict(enrichment.summary), findings=table[:limit].to_dict("records"))


@router.get(OF_FIT + "/enrichment/genes")
def get_shared_genes(
    result: ResultDep,
    enrichment: EnrichmentDep,
    cluster: int,
    gene_set: Annotated[str, Query(alias="set")],
    subcluster: str | None = None,
) -> SharedGenes:
    """The genes behind a dot: those in both a cluster and a set."""
    ids = result.experiment.genes["gene"].iloc[enrichment.rows(gene_set, subcluster or cluster)]
    return SharedGenes(genes=ids.tolist())


@router.get(OF_FIT + "/figures/enrichment")
def get_enrichment_figure(
    enrichment: EnrichmentDep, per_cluster: Annotated[int, Query(ge=1, le=30)] = SETS_PER_CLUSTER
) -> FigureResponse:
    return FigureResponse(enrichment_figure(enrichment, per_cluster))
