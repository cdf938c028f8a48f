"""How close to normal each transform leaves the clusters of a Gaussian fit."""

from fastapi import APIRouter

from tempomix.server.api.dependencies import FitDep, ResultDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.studies.normality.checks import Normality, check_transforms
from tempomix.studies.normality.figure import normality_figure

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["transforms"])


@router.get("/normality")
def get_normality(result: ResultDep, fit: FitDep) -> list[Normality]:
    return [check.normality for check in check_transforms(result, fit)]


@router.get("/figures/normality")
def get_normality_figure(result: ResultDep, fit: FitDep) -> FigureResponse:
    return FigureResponse(normality_figure(check_transforms(result, fit)))
