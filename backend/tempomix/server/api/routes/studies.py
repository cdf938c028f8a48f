"""What all studies have in common. Some have further routes of their own."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, Field

from tempomix.server.api.dependencies import JobsDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.fit_studies import FitStudiesDep, RepeatsQuery
from tempomix.server.jobs.client import StudyState
from tempomix.server.store.errors import NotFound
from tempomix.studies.kinds import RepeatedStudy
from tempomix.studies.registry import study_named

router = APIRouter(tags=["studies"])
OF_FIT = "/analyses/{analysis_id}/fits/{n_clusters}"


class StudyReport(BaseModel):
    obstacle: str | None = Field(description="Why it cannot be run on this analysis.")
    study: StudyState | None = Field(description="Null until it has been started.")
    text: str = Field("", description="This and the rest are empty until it is done.")
    caption: str = Field("", description="Of its figure.")
    table: list[dict[str, Any]] = []


def _study(study: Annotated[str, Path(description="Such as stability.")]) -> RepeatedStudy[Any]:
    return study_named(study, RepeatedStudy)


StudyDep = Annotated[RepeatedStudy[Any], Depends(_study)]


@router.get("/studies/{study_id}")
def get_study(study_id: str, jobs: JobsDep) -> StudyState:
    return jobs.state_of(study_id)


@router.post("/studies/{study_id}/cancel")
def cancel_study(study_id: str, jobs: JobsDep) -> StudyState:
    """Parts that are done are kept, and starting the study again runs only the others."""
    jobs.cancel(jobs.state_of(study_id).id)
    return jobs.state_of(study_id)


@router.post(OF_FIT + "/studies/{study}", status_code=202)
def start_study(
    study: StudyDep, studies: FitStudiesDep, repeats: RepeatsQuery = None
) -> StudyState:
    """Queue any repeated study. Once it is done it joins the fit's files, report and methods."""
    return studies.start(study, repeats)


@router.get(OF_FIT + "/studies/{study}")
def get_study_report(
    study: StudyDep, studies: FitStudiesDep, repeats: RepeatsQuery = None
) -> StudyReport:
    state, outcome = studies.look_up(study, repeats)
    report = StudyReport(obstacle=study.obstacle_in(studies.result), study=state)
    if outcome is not None:
        section = study.section(outcome)
        report.caption, report.text, table = section.caption, section.text, section.table
        report.table = [] if table is None else table.to_dict("records")
    return report


@router.get(OF_FIT + "/figures/studies/{study}")
def get_study_figure(
    study: StudyDep, studies: FitStudiesDep, repeats: RepeatsQuery = None
) -> FigureResponse:
    if figure := study.section(studies.outcome(study, repeats)).figure:
        return FigureResponse(figure)
    raise NotFound("This study has no figure.")
