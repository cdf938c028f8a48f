"""How a fit was reached, how well it describes the noise, and whether other algorithms agree."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tempomix.experiment.settings.analysis import Settings
from tempomix.server.api.analysis_view import AnalysisView, view_of
from tempomix.server.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep, UserDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.jobs.client import Jobs
from tempomix.server.store.errors import Conflict
from tempomix.server.store.rows import AnalysisRow
from tempomix.studies.diagnostics.checks import mean_variance_table, settings_to_compare
from tempomix.studies.diagnostics.figures import mean_variance_figure, starts_figure, trace_figure
from tempomix.wording import shortened

router = APIRouter(prefix="/analyses/{analysis_id}", tags=["diagnostics"])

OF_FIT = "/fits/{n_clusters}"


class Iteration(BaseModel):
    log_likelihood: float | None
    phase: str


class StartTried(BaseModel):
    start: str
    log_likelihood: float | None
    n_genes: int = Field(description="On which the log-likelihood was measured.")
    chosen: bool


class VarianceBin(BaseModel):
    mean: float
    observed: float
    fitted: float
    poisson: float
    n_values: int


class Diagnostics(BaseModel):
    trace: list[Iteration]
    starts: list[StartTried]


@router.get(OF_FIT + "/diagnostics")
def get_diagnostics(fit: FitDep) -> Diagnostics:
    best = max(fit.starts, key=lambda start: start.log_likelihood)
    return Diagnostics(
        trace=[Iteration(**step._asdict()) for step in fit.trace],
        starts=[
            StartTried(start=start.name, **start._asdict(), chosen=start is best)
            for start in fit.starts
        ],
    )


@router.get(OF_FIT + "/mean-variance")
def get_mean_variance(result: ResultDep, fit: FitDep) -> list[VarianceBin]:
    """The variance of counts about their fitted means, in bins of that mean."""
    return [VarianceBin(**row) for row in mean_variance_table(result, fit).to_dict("records")]


@router.get(OF_FIT + "/figures/trace")
def get_trace_figure(fit: FitDep) -> FigureResponse:
    return FigureResponse(trace_figure(fit))


@router.get(OF_FIT + "/figures/starts")
def get_starts_figure(fit: FitDep) -> FigureResponse:
    return FigureResponse(starts_figure(fit))


@router.get(OF_FIT + "/figures/mean-variance")
def get_mean_variance_figure(result: ResultDep, fit: FitDep) -> FigureResponse:
    return FigureResponse(mean_variance_figure(result, fit))


@router.post("/comparison", status_code=202)
def compare_algorithms(
    analysis: AnalysisDep, result: ResultDep, jobs: JobsDep, user: UserDep
) -> list[AnalysisView]:
    """Queue this analysis by em, emqn5 and emqn10, as linked analyses, unless they exist."""
    if analysis.job.status in ("queued", "running"):
        raise Conflict("Compare the algorithms when this analysis has finished.")
    rows = []
    for name, settings in settings_to_compare(result).items():
        row = _variant(analysis, settings, jobs)
        if row is None or row.job.status in ("failed", "cancelled"):
            title, owner = f"{shortened(analysis.title, 180)} ({name})", user or analysis.owner
            row = jobs.analyse(analysis.dataset_id, settings, title, owner, analysis.id)
        rows.append(row)
    return [view_of(row, jobs) for row in rows]


@router.get("/comparison")
def get_comparison(analysis: AnalysisDep, result: ResultDep, jobs: JobsDep) -> list[AnalysisView]:
    """Those of the three that exist, each with its own `bic` table and fits."""
    rows = [_variant(analysis, one, jobs) for one in settings_to_compare(result).values()]
    return [view_of(row, jobs) for row in rows if row]


def _variant(parent: AnalysisRow, settings: Settings, jobs: Jobs) -> AnalysisRow | None:
    """The newest analysis that was made from this one with just these settings."""
    children, _ = jobs.store.analyses(parent_id=parent.id)
    wanted = (parent.dataset_id, None, settings)
    matches = (
        c for c in children if (c.dataset_id, c.derivation, Settings(**c.settings)) == wanted
    )
    return next(matches, None)
