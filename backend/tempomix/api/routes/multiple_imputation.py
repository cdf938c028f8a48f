"""How often each gene keeps its cluster when its missing cells are drawn from the model."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from tempomix.analysis.imputation import multiple
from tempomix.analysis.imputation.multiple import MultipleImputation
from tempomix.analysis.reporting.record import FitName
from tempomix.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep
from tempomix.api.downloads import download
from tempomix.api.figure_response import FigureResponse
from tempomix.errors import InputError
from tempomix.figures.missing import multiple_imputation_figure
from tempomix.jobs.client import StudyState
from tempomix.jobs.kinds.missing import DRAWS, Drawing
from tempomix.store.errors import Conflict
from tempomix.tables.writing import TSV, to_tsv

router = APIRouter(
    prefix="/analyses/{analysis_id}/fits/{n_clusters}/multiple-imputation", tags=["missing values"]
)

_MOST_GENES_LISTED = 200


class ClusterKeeping(BaseModel):
    cluster: int
    n_genes: int
    n_incomplete: int
    n_insecure: int = Field(description="Genes that kept the cluster in under 90% of the draws.")
    kept: float = Field(description="How often its incomplete genes kept it.")


class GeneKeeping(BaseModel):
    row: int
    gene: str
    cluster: int
    n_missing: int
    kept: float = Field(description="The share of draws in which it kept its cluster.")
    moves_to: int | None = Field(description="The other cluster that it joined most often.")


class MultipleImputationReport(BaseModel):
    obstacle: str | None = Field(description="Why it cannot be run on this analysis.")
    study: StudyState | None = Field(description="Null until it has been started.")
    n_draws: int
    summary: str | None = Field(description="This and the rest are empty until it is done.")
    clusters: list[ClusterKeeping]
    least_secure: list[GeneKeeping] = Field(description="At most 200. genes.tsv has every gene.")


def _drawing(
    fit: FitDep, draws: Annotated[int, Query(ge=1, le=multiple.MOST_DRAWS)] = multiple.DRAWS
) -> Drawing:
    return Drawing(fit=FitName.of(fit), n_draws=draws)


DrawingDep = Annotated[Drawing, Depends(_drawing)]


def _draws_if_done(
    analysis: AnalysisDep, result: ResultDep, fit: FitDep, drawing: DrawingDep, jobs: JobsDep
) -> MultipleImputation | None:
    study = jobs.state(DRAWS, analysis, drawing)
    if not study or study.status != "done":
        return None
    parts = jobs.outcomes(DRAWS, study.id).values()
    return multiple.summarize_draws(result, fit, np.concatenate(list(parts)))


def _draws(
    done: Annotated[MultipleImputation | None, Depends(_draws_if_done)],
) -> MultipleImputation:
    if done is None:
        raise Conflict("The multiple imputation of this fit is not done yet.")
    return done


DrawsDep = Annotated[MultipleImputation, Depends(_draws)]


@router.post("", status_code=202)
def start_multiple_imputation(
    analysis: AnalysisDep, result: ResultDep, drawing: DrawingDep, jobs: JobsDep
) -> StudyState:
    if reason := multiple.obstacle(result):
        raise InputError(reason)
    return jobs.start(DRAWS, analysis, drawing)


@router.get("")
def get_multiple_imputation(
    analysis: AnalysisDep, result: ResultDep, fit: FitDep, drawing: DrawingDep, jobs: JobsDep
) -> MultipleImputationReport:
    # The state is read first, so that one that says "done" always comes with its tables.
    study = jobs.state(DRAWS, analysis, drawing)
    done = _draws_if_done(analysis, result, fit, drawing, jobs)
    genes = done and done.least_secure(_MOST_GENES_LISTED).reset_index().to_dict("records")
    return MultipleImputationReport(
        obstacle=multiple.obstacle(result),
        study=study,
        n_draws=drawing.n_draws,
        summary=done and repr(done),
        clusters=done.clusters.to_dict("records") if done else [],
        least_secure=genes or [],
    )


@router.get("/genes.tsv", response_class=Response)
def download_multiple_imputation(done: DrawsDep) -> Response:
    return download(to_tsv(done.genes), "multiple_imputation.tsv", TSV)


@router.get("/figures/kept")
def get_multiple_imputation_figure(done: DrawsDep) -> FigureResponse:
    return FigureResponse(multiple_imputation_figure(done))
