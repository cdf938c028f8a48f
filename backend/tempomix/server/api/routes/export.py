"""What leaves the server: files, a methods paragraph, and the way to repeat an analysis."""

from dataclasses import replace
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from tempomix.export.files import file_named, listed_files
from tempomix.export.findings import Findings
from tempomix.export.methods import Methods, methods
from tempomix.export.recipes import Recipes, recipes
from tempomix.io.writing import TSV, XLSX
from tempomix.results.provenance import settings_as_fitted
from tempomix.server.api.dependencies import StoreDep
from tempomix.server.api.downloads import download
from tempomix.server.api.fit_studies import FitStudiesDep, RepeatsQuery
from tempomix.server.api.routes.gene_sets import OptionalEnrichmentDep
from tempomix.studies.enrichment.study import ENRICHMENT
from tempomix.studies.multiple_imputation.study import MULTIPLE_IMPUTATION
from tempomix.studies.stability.study import STABILITY

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["export"])

_MEDIA_TYPES = {
    ".html": "text/html",
    ".xlsx": XLSX,
    ".zip": "application/zip",
    ".json": "application/json",
    ".txt": "text/plain",
    ".tsv": TSV,
}


class ListedFile(BaseModel):
    name: str
    about: str


def _findings(
    studies: FitStudiesDep,
    enrichment: OptionalEnrichmentDep,
    resamples: RepeatsQuery = None,
    draws: RepeatsQuery = None,
) -> Findings:
    analysis, result, fit = studies.analysis, studies.result, studies.fit
    if analysis.job.status != "done":
        # To repeat what is here is to stop where this analysis has stopped.
        result = replace(result, settings=settings_as_fitted(result))
    named = studies.jobs.store.cluster_names(analysis.id, fit)
    names = {cluster: row.name for cluster, row in named.items()}
    notes = {cluster: row.note for cluster, row in named.items()}
    asked = studies.finished({STABILITY: resamples, MULTIPLE_IMPUTATION: draws})
    if enrichment:
        asked[ENRICHMENT] = enrichment
    return Findings(result, fit, analysis.title, names, notes, asked)


FindingsDep = Annotated[Findings, Depends(_findings)]


@router.get("/files")
def list_files(findings: FindingsDep) -> list[ListedFile]:
    """Every file that this fit has now."""
    return [ListedFile(name=name, about=about) for name, about in listed_files(findings).items()]


@router.get(
    "/files/{name}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}},
)
def download_file(name: str, findings: FindingsDep) -> Response:
    """With the clusters' names, the studies that are done, and any gene sets that are named."""
    content = file_named(findings, name)
    filename = f"{findings.title[:70]}_{findings.fit.n_clusters}_clusters_{name}"
    return download(content, filename, _MEDIA_TYPES[PurePath(name).suffix])


@router.get("/methods")
def get_methods(findings: FindingsDep) -> Methods:
    return methods(findings)


@router.get("/recipes")
def get_recipes(findings: FindingsDep, request: Request, store: StoreDep) -> Recipes:
    """The command, the Python and the curl calls that give this fit again."""
    return recipes(findings.result, findings.fit, str(store.config.public_url or request.base_url))
