"""A fit against known classes or another analysis, and against the other methods."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response, UploadFile
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Covariance
from tempomix.io.gene_sets.classes import read_classes
from tempomix.io.tables.uploads import Upload
from tempomix.io.writing import TSV, to_tsv
from tempomix.server.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep, StoreDep
from tempomix.server.api.downloads import download
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.jobs.client import StudyState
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
from tempomix.studies.comparison.rivals import BaselineRequest
from tempomix.studies.comparison.study import RIVALS
from tempomix.wording import shortened

router = APIRouter(prefix="/analyses/{analysis_id}", tags=["compare"])

OF_FIT = "/fits/{n_clusters}"


class ClassTable(BaseModel):
    id: str
    name: str


class RivalReport(BaseModel):
    study: StudyState | None = Field(description="Null until it has been started.")
    scores: list[RivalScore] = Field(description="Of the methods that are done so far.")
    notes: list[str]


def _reference(
    analysis: AnalysisDep,
    result: ResultDep,
    store: StoreDep,
    classes: Annotated[str | None, Query(description="The id of a table of classes.")] = None,
    column: Annotated[str | None, Query(description="One of that table's columns.")] = None,
    other: Annotated[str | None, Query(description="Or else the id of an analysis.")] = None,
    other_clusters: Annotated[int | None, Query(description="By default, as recommended.")] = None,
    other_covariance: Covariance | None = None,
) -> Reference:
    if classes and not other:
        table = store.class_table(analysis.dataset_id, classes)[1]
    elif other and not classes:
        theirs = store.result(store.analysis(other))
        table = clusters_as_classes(theirs, theirs.fit_with(other_clusters, other_covariance))
    else:
        raise InputError("Say what to compare with: either classes or other.")
    return reference_for(result.experiment, table, column)


ReferenceDep = Annotated[Reference, Depends(_reference)]


@router.post("/classes", status_code=201)
def upload_classes(
    analysis: AnalysisDep, result: ResultDep, file: UploadFile, store: StoreDep
) -> ClassTable:
    """A table of genes and their classes. Every analysis of the same dataset can then use it."""
    experiment, name = result.experiment, shortened(file.filename or "classes")
    upload = Upload(name, file.file.read())
    table = read_classes(upload, experiment.genes["gene"], symbols_of(experiment))
    return ClassTable(id=store.add_class_table(analysis.dataset_id, name, table), name=name)


@router.get("/classes")
def list_classes(analysis: AnalysisDep, store: StoreDep) -> list[ClassTable]:
    return [ClassTable(id=row.id, name=row.name) for row in store.class_tables(analysis.dataset_id)]


@router.delete("/classes/{table_id}", status_code=204)
def delete_classes(analysis: AnalysisDep, table_id: str, store: StoreDep) -> None:
    store.delete_class_table(analysis.dataset_id, table_id)


@router.get(OF_FIT + "/cross-table")
def get_cross_table(result: ResultDep, fit: FitDep, reference: ReferenceDep) -> CrossTable:
    return cross(result, fit, reference)


CrossTableDep = Annotated[CrossTable, Depends(get_cross_table)]


@router.get(
    OF_FIT + "/cross-table.tsv", response_class=Response, responses={200: {"content": {TSV: {}}}}
)
def download_cross_table(table: CrossTableDep) -> Response:
    return download(to_tsv(table.as_frame().reset_index()), "cross_table.tsv", TSV)


@router.get(OF_FIT + "/cross-table/genes")
def get_cross_table_genes(
    result: ResultDep,
    fit: FitDep,
    reference: ReferenceDep,
    class_name: str,
    cluster: Annotated[int, Query(ge=0, le=1000)],
) -> list[str]:
    """The ids in one cell of the cross-table."""
    return genes_in_cell(result, fit, reference, class_name, cluster)


@router.get(OF_FIT + "/figures/cross-table")
def get_cross_table_figure(table: CrossTableDep) -> FigureResponse:
    return FigureResponse(cross_table_figure(table))


@router.post("/rivals", status_code=202)
def start_rivals(
    analysis: AnalysisDep, result: ResultDep, reference: ReferenceDep, jobs: JobsDep
) -> StudyState:
    """Queue every model and baseline on these genes. Asking again repeats nothing that is done."""
    return jobs.start(RIVALS, analysis, BaselineRequest.of(result, reference))


@router.get("/rivals")
def get_rivals(
    analysis: AnalysisDep, result: ResultDep, reference: ReferenceDep, jobs: JobsDep
) -> RivalReport:
    """How far each method agrees with the reference, at each number of clusters."""
    study = jobs.state(RIVALS, analysis, BaselineRequest.of(result, reference))
    sweeps = list(jobs.results_of(RIVALS, study.id).values()) if study else []
    notes = [sweep.refusal for sweep in sweeps if sweep.refusal]
    return RivalReport(study=study, scores=score_rivals(sweeps, reference), notes=notes)


@router.get(OF_FIT + "/figures/ari")
def get_ari_figure(
    table: CrossTableDep, rivals: Annotated[RivalReport, Depends(get_rivals)]
) -> FigureResponse:
    return FigureResponse(ari_figure(rivals.scores, table))
