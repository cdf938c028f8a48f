"""How the other conditions differ from the reference."""

from fastapi import APIRouter

from tempomix.figures.time_axis import Spacing
from tempomix.server.api.dependencies import FitDep, ResultDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.routes.clusters import NamesDep
from tempomix.studies.conditions.comparison import ConditionsSummary, compare_conditions
from tempomix.studies.conditions.figure import conditions_figure

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["conditions"])


@router.get("/conditions")
def get_conditions(result: ResultDep, fit: FitDep) -> ConditionsSummary:
    """It is refused for an analysis that has no reference."""
    return compare_conditions(result, fit).summary


@router.get("/figures/conditions")
def get_conditions_figure(
    result: ResultDep, fit: FitDep, names: NamesDep, spacing: Spacing = "real"
) -> FigureResponse:
    return FigureResponse(conditions_figure(compare_conditions(result, fit), spacing, names))
