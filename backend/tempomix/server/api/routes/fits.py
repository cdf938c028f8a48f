from fastapi import APIRouter
from pydantic import BaseModel, Field

from tempomix.results.result import Score
from tempomix.results.tables import as_rows, trajectory_rows
from tempomix.server.api.dependencies import FitDep, ResultDep

router = APIRouter(tags=["fits"])


class TrajectoryPoint(BaseModel):
    cluster: int
    condition: str | None
    time: float
    fitted: float | None
    lower: float | None
    upper: float | None
    scale: str


class Parameter(BaseModel):
    cluster: int = Field(description="From 1, or 0 if all clusters share the parameter.")
    parameter: str
    estimate: float | None
    standard_error: float | None


class FitDetails(Score):
    recommended: bool
    proportions: list[float] = Field(description="The mixing proportions, from cluster 1 on.")
    trajectories: list[TrajectoryPoint]
    parameters: list[Parameter]


@router.get("/analyses/{analysis_id}/fits/{n_clusters}")
def get_fit(result: ResultDep, fit: FitDep) -> FitDetails:
    return FitDetails(
        **dict(fit.score),
        recommended=fit is result.recommended,
        proportions=fit.proportions.tolist(),
        trajectories=trajectory_rows(result, fit),
        parameters=as_rows(fit.parameter_records),
    )
