from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from tempomix.experiment.settings.analysis import Settings
from tempomix.server.api.analysis_view import AnalysisSummary, AnalysisView, summarize, view_of
from tempomix.server.api.dependencies import AnalysisDep, JobsDep, StoreDep, UserDep
from tempomix.server.store import trash
from tempomix.server.store.rows import now

router = APIRouter(tags=["analyses"])

Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class NewAnalysis(Settings):
    # Only with a limit does pydantic refuse text that is not Unicode, which JSON can spell.
    model_config = ConfigDict(str_max_length=10_000)

    dataset_id: Label
    title: Label = Field("", description="By default, the name of the dataset.")
    owner: Label = Field("", description="Behind a sign-on proxy, always the signed-in user.")
    parent_id: Label | None = Field(None, description="The analysis that this one varies.")


class AnalysisEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Annotated[Label, Field(min_length=1)] | None = None
    owner: Label | None = None


class AnalysisQuery(BaseModel):
    search: Label = Field("", description="Words to find in the title, owner or dataset name.")
    owner: Label | None = None
    parent_id: Label | None = None
    trashed: bool = False
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=500)


class AnalysisList(BaseModel):
    analyses: list[AnalysisSummary]
    total: int
    owners: list[str]
    trash_days: float = Field(description="How long the trash keeps an analysis.")


@router.post("/analyses", status_code=202)
def create_analysis(request: NewAnalysis, jobs: JobsDep, user: UserDep) -> AnalysisView:
    """Queue an analysis. A question that the settings leave open is answered with 422."""
    settings = Settings(**request.model_dump(include=set(Settings.model_fields)))
    owner = user or request.owner
    row = jobs.analyse(request.dataset_id, settings, request.title, owner, request.parent_id)
    return view_of(row, jobs)


@router.get("/analyses")
def list_analyses(query: Annotated[AnalysisQuery, Query()], jobs: JobsDep) -> AnalysisList:
    """Newest first."""
    rows, total = jobs.store.analyses(**dict(query))
    return AnalysisList(
        analyses=summarize(rows, jobs),
        total=total,
        owners=jobs.store.owners(),
        trash_days=jobs.store.config.trash_days,
    )


@router.get("/analyses/{analysis_id}")
def get_analysis(analysis: AnalysisDep, jobs: JobsDep) -> AnalysisView:
    """While it runs, `bic` lists the fits that are done, and each of them can be fetched."""
    return view_of(analysis, jobs)


@router.patch("/analyses/{analysis_id}")
def edit_analysis(
    analysis: AnalysisDep, edit: AnalysisEdit, jobs: JobsDep, user: UserDep
) -> AnalysisView:
    """Behind a sign-on proxy the owner stays as it is."""
    changes = edit.model_dump(exclude_none=True, exclude={"owner"} if user else None)
    return view_of(jobs.store.edit_analysis(analysis.id, **changes), jobs)


@router.post("/analyses/{analysis_id}/cancel")
def cancel_analysis(analysis: AnalysisDep, jobs: JobsDep) -> AnalysisView:
    """An analysis that has already ended is left as it is."""
    jobs.cancel(analysis.id)
    return view_of(jobs.store.analysis(analysis.id), jobs)


@router.delete("/analyses/{analysis_id}")
def trash_analysis(analysis: AnalysisDep, jobs: JobsDep) -> AnalysisView:
    """Move it to the trash. If it is unfinished it stops, and starts again when restored."""
    return view_of(jobs.trash(analysis), jobs)


@router.post("/analyses/{analysis_id}/restore")
def restore_analysis(analysis: AnalysisDep, jobs: JobsDep) -> AnalysisView:
    return view_of(jobs.restore(analysis), jobs)


@router.delete("/trash", status_code=204)
def empty_trash(store: StoreDep) -> None:
    """Delete everyone's trashed analyses for good, with the uploads that only they used."""
    trash.empty_trash(store, trashed_before=now())
