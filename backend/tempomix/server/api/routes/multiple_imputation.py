"""How often each gene keeps its cluster when its missing cells are drawn from the model."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from tempomix.io.writing import TSV, to_tsv
from tempomix.server.api.downloads import download
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.fit_studies import FitStudiesDep, RepeatsQuery
from tempomix.server.jobs.client import StudyState
from tempomix.studies.multiple_imputation.figure import multiple_imputation_figure
from tempomix.studies.multiple_imputation.study import MULTIPLE_IMPUTATION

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


@router.post("", status_code=202)
def start_multiple_imputation(studies: FitStudiesDep, draws: RepeatsQuery = None) -> StudyState:
    return studies.start(MULTIPLE_IMPUTATION, draws)


@router.get("")
def get_multiple_imputation(
    studies: FitStudiesDep, draws: RepeatsQuery = None
) -> MultipleImputationReport:
    state, done = studies.look_up(MULTIPLE_IMPUTATION, draws)
    genes = done and done.least_secure(_MOST_GENES_LISTED).reset_index().to_dict("records")
    return MultipleImputationReport(
        obstacle=MULTIPLE_IMPUTATION.obstacle_in(studies.result),
        study=state,
        n_draws=draws or MULTIPLE_IMPUTATION.n_repeats,
        summary=done and repr(done),
        clusters=done.clusters.to_dict("records") if done else [],
        least_secure=genes or [],
    )


@router.get("/genes.tsv", response_class=Response)
def download_multiple_imputation(studies: FitStudiesDep, draws: RepeatsQuery = None) -> Response:
    genes = studies.outcome(MULTIPLE_IMPUTATION, draws).genes
    return download(to_tsv(genes), "multiple_imputation.tsv", TSV)


@router.get("/figures/kept")
def get_multiple_imputation_figure(
    studies: FitStudiesDep, draws: RepeatsQuery = None
) -> FigureResponse:
    return FigureResponse(multiple_imputation_figure(studies.outcome(MULTIPLE_IMPUTATION, draws)))
