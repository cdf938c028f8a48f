"""Merging and splitting clusters, and how genes move between fits."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from tempomix.figures.flow import flow_figure
from tempomix.results.editing import edit_in_words, edit_of
from tempomix.results.flow import flow_table, series_of
from tempomix.server.api.analysis_view import AnalysisView, view_of
from tempomix.server.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep, UserDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.jobs.kinds import EDIT
from tempomix.wording import shortened

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["edits"])


class FlowLink(BaseModel):
    from_n_clusters: int
    from_cluster: int
    to_n_clusters: int
    to_cluster: int
    n_genes: int


class NewEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    merge: list[int] = Field([], description="Two or more clusters to make one of.")
    split: int | None = Field(None, description="Or else a cluster to make two of.")


@router.get("/flow")
def get_flow(result: ResultDep, fit: FitDep) -> list[FlowLink]:
    """How many genes go from each cluster to each of the fit with one more. 0 is unassigned."""
    return [FlowLink(**link) for link in flow_table(series_of(result, fit)).to_dict("records")]


@router.get("/figures/flow")
def get_flow_figure(result: ResultDep, fit: FitDep) -> FigureResponse:
    return FigureResponse(flow_figure(result, fit))


@router.post("/edits", status_code=202)
def edit_clusters(
    analysis: AnalysisDep, fit: FitDep, request: NewEdit, jobs: JobsDep, user: UserDep
) -> AnalysisView:
    """Merge or split, as a new analysis that links to this one, which stays as it is."""
    edit = edit_of(fit, request.merge, request.split)
    title = f"{shortened(analysis.title)} ({shortened(edit_in_words(edit), 70)})"
    return view_of(jobs.derive(EDIT, analysis, edit, title, user), jobs)
