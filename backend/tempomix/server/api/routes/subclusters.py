"""The sub-clusters into which a fit's clusters open."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tempomix.figures.panel import PanelOptions
from tempomix.figures.panels import subclusters_figure
from tempomix.server.api.dependencies import FitDep, ResultDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.studies.subclusters.tables import Division

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["clusters"])


class Subcluster(BaseModel):
    subcluster: str
    cluster: int
    n_genes: int
    stability: float = Field(description="Its predicted overlap with a repeat, up to 1.")
    kind: Literal["slice", "distinct", "whole"]
    log2_fold_change: float | None
    half_time: float | None


class SubclusterList(BaseModel):
    subclusters: list[Subcluster]
    sentences: list[str] = Field(description="How each cluster divides.")


@router.get("/subclusters")
def list_subclusters(result: ResultDep, fit: FitDep) -> SubclusterList:
    division = Division.of(result, fit)
    rows = division.table.to_dict("records")
    return SubclusterList(subclusters=rows, sentences=division.sentences)


@router.post("/figures/subclusters/{cluster}")
def draw_subclusters(
    result: ResultDep, fit: FitDep, cluster: int, options: PanelOptions | None = None
) -> FigureResponse:
    return FigureResponse(subclusters_figure(result, fit, cluster, options))
