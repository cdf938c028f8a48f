"""What is missing in a dataset, which method fills it best, and the completed matrix."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import ImputeMethod
from tempomix.imputation import require_answers_for
from tempomix.imputation.comparison import MethodComparison
from tempomix.imputation.gaps import GapSummary, Missingness
from tempomix.imputation.methods import DESCRIPTIONS
from tempomix.io.writing import TSV, XLSX, to_file_named
from tempomix.server.api.dependencies import DatasetDep, JobsDep
from tempomix.server.api.downloads import download
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.routes.datasets import SettingsBody
from tempomix.server.jobs.client import Jobs, StudyState
from tempomix.server.store.errors import Conflict
from tempomix.studies.imputation.completed import Imputation
from tempomix.studies.imputation.figures import GeneOrder, comparison_figure, missing_map_figure
from tempomix.studies.imputation.study import IMPUTATION, METHOD_COMPARISON
from tempomix.studies.kinds import Part, Work

router = APIRouter(tags=["missing values"])

_MEDIA_TYPES = {"tsv": TSV, "csv": "text/csv", "xlsx": XLSX}


class MissingValues(GapSummary):
    methods: dict[str, str] = Field(description="What each method fills a cell with.")


class ImputationReport(BaseModel):
    method: ImputeMethod | None = Field(description="Null if no cell needed one.")
    n_filled: int
    notes: list[str]
    comparison: MethodComparison | None = Field(description="How auto chose the method.")


def _outcome(study: Work[Any, Any, Part], study_id: str, jobs: Jobs) -> Part:
    if done := jobs.results_of(study, study_id):
        return done[0]
    state = jobs.state_of(study_id)
    raise Conflict(state.error or f"The {study.name} is {state.status}, and has no result yet.")


def _imputation(study_id: str, jobs: JobsDep) -> Imputation:
    return _outcome(IMPUTATION, study_id, jobs)


ImputationDep = Annotated[Imputation, Depends(_imputation)]


@router.post("/datasets/{dataset_id}/missing")
def describe_missing(dataset: DatasetDep, settings: SettingsBody) -> MissingValues:
    summary = Missingness(build_experiment(dataset, settings)).summary()
    return MissingValues(**dict(summary), methods=dict(DESCRIPTIONS.items()))


@router.post("/datasets/{dataset_id}/missing/figures/map")
def draw_missing_map(
    dataset: DatasetDep, settings: SettingsBody, order: GeneOrder = "missing"
) -> FigureResponse:
    return FigureResponse(missing_map_figure(build_experiment(dataset, settings), order))


@router.post("/datasets/{dataset_id}/imputation-comparisons", status_code=202)
def start_imputation_comparison(
    dataset_id: str, dataset: DatasetDep, settings: SettingsBody, jobs: JobsDep
) -> StudyState:
    """Score every method on observed cells that are hidden from it. Follow it at /studies/{id}."""
    require_answers_for(build_experiment(dataset, settings), "auto")
    return jobs.start(METHOD_COMPARISON, jobs.store.dataset_row(dataset_id), settings)


@router.get("/imputation-comparisons/{study_id}")
def get_imputation_comparison(study_id: str, jobs: JobsDep) -> MethodComparison:
    return _outcome(METHOD_COMPARISON, study_id, jobs)


@router.get("/imputation-comparisons/{study_id}/figures/errors")
def get_imputation_errors_figure(study_id: str, jobs: JobsDep) -> FigureResponse:
    return FigureResponse(comparison_figure(_outcome(METHOD_COMPARISON, study_id, jobs)))


@router.post("/datasets/{dataset_id}/imputations", status_code=202)
def start_imputation(
    dataset_id: str, dataset: DatasetDep, settings: SettingsBody, jobs: JobsDep
) -> StudyState:
    """Fill the matrix by the method that `impute` names, or auto. Follow it at /studies/{id}."""
    require_answers_for(build_experiment(dataset, settings), settings.impute or "auto")
    return jobs.start(IMPUTATION, jobs.store.dataset_row(dataset_id), settings)


@router.get("/imputations/{study_id}")
def get_imputation(imputation: ImputationDep) -> ImputationReport:
    return ImputationReport(
        method=imputation.method,
        n_filled=imputation.mask.to_numpy().sum(),
        notes=list(imputation.notes),
        comparison=imputation.comparison,
    )


@router.get("/imputations/{study_id}/{part}", response_class=Response)
def download_imputation(
    imputation: ImputationDep,
    part: Literal["matrix", "mask"],
    format: Literal["tsv", "csv", "xlsx"] = "tsv",
    rounded: Annotated[bool, Query(description="Round the filled cells.")] = False,
) -> Response:
    """The completed matrix, or a mask with 1 in each cell that was filled."""
    name = f"completed{'.mask' * (part == 'mask')}.{format}"
    table = (imputation.rounded() if rounded else imputation).table(part)
    return download(to_file_named(table, name), name, _MEDIA_TYPES[format])
