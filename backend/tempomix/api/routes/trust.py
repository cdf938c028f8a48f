"""Whether a cluster can be trusted, and what to do if not."""

from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from tempomix.analysis.exploring.editing import edit_in_words, edit_of
from tempomix.analysis.exploring.flow import flow_table, series_of
from tempomix.analysis.exploring.stability import (
    MOST_RESAMPLES,
    RESAMPLES,
    Stability,
    summarize_refits,
)
from tempomix.analysis.reporting.record import FitName
from tempomix.api.analysis_view import Analysis, view_of
from tempomix.api.dependencies import AnalysisDep, FitDep, JobsDep, ResultDep, UserDep
from tempomix.api.figure_response import FigureResponse
from tempomix.figures.flow import flow_figure
from tempomix.figures.stability import stability_figure
from tempomix.jobs.client import StudyState
from tempomix.jobs.kinds.trust import EDIT, STABILITY, Resampling
from tempomix.store.errors import Conflict, NotFound
from tempomix.tables.wording import shortened

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["trust"])


class FlowLink(BaseModel):
    from_n_clusters: int
    from_cluster: int
    to_n_clusters: int
    to_cluster: int
    n_genes: int


class ClusterStability(BaseModel):
    cluster: int
    stability: float = Field(description="The mean Jaccard overlap with the refits, up to 1.")
    verdict: Literal["stable", "uncertain", "unstable"]
    mixes_with: int | None = Field(description="The cluster that refits most often join it with.")
    mixing: float | None = Field(description="How often a gene of each end up together.")


class StabilityReport(BaseModel):
    study: StudyState | None = Field(description="Null until it has been started.")
    n_resamples: int
    clusters: list[ClusterStability] = Field(description="Empty until the study is done.")


class GeneStability(BaseModel):
    stability: float | None = Field(description="The share of refits that keep it in its cluster.")


class NewEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    merge: list[int] = Field([], description="Two or more clusters to make one of.")
    split: int | None = Field(None, description="Or else a cluster to make two of.")


def _resampling(
    fit: FitDep, resamples: Annotated[int, Query(ge=1, le=MOST_RESAMPLES)] = RESAMPLES
) -> Resampling:
    return Resampling(fit=FitName.of(fit), n_resamples=resamples)


ResamplingDep = Annotated[Resampling, Depends(_resampling)]


def _study(analysis: AnalysisDep, resampling: ResamplingDep, jobs: JobsDep) -> StudyState | None:
    return jobs.state(STABILITY, analysis, resampling)


StudyDep = Annotated[StudyState | None, Depends(_study)]


def _stability(result: ResultDep, fit: FitDep, study: StudyDep, jobs: JobsDep) -> Stability | None:
    if study is None or study.status != "done":
        return None
    refits = np.vstack(list(jobs.outcomes(STABILITY, study.id).values()))
    return summarize_refits(result, fit, list(refits))


StabilityDep = Annotated[Stability | None, Depends(_stability)]
"""None unless the fit's study is done."""


def _finished(stability: Stability | None) -> Stability:
    if stability is None:
        raise Conflict("The stability of this fit has not been assessed yet.")
    return stability


@router.get("/flow")
def get_flow(result: ResultDep, fit: FitDep) -> list[FlowLink]:
    """How many genes go from each cluster to each of the fit with one more. 0 is unassigned."""
    return [FlowLink(**link) for link in flow_table(series_of(result, fit)).to_dict("records")]


@router.get("/figures/flow")
def get_flow_figure(result: ResultDep, fit: FitDep) -> FigureResponse:
    return FigureResponse(flow_figure(result, fit))


@router.post("/stability", status_code=202)
def start_stability(analysis: AnalysisDep, resampling: ResamplingDep, jobs: JobsDep) -> StudyState:
    """Queue refits to resampled data. Asking again repeats nothing that is done."""
    return jobs.start(STABILITY, analysis, resampling)


@router.get("/stability")
def get_stability(
    study: StudyDep, resampling: ResamplingDep, stability: StabilityDep
) -> StabilityReport:
    """Once it is done, the file genes.tsv has the stability of every gene."""
    clusters = stability.clusters.to_dict("records") if stability else []
    return StabilityReport(study=study, n_resamples=resampling.n_resamples, clusters=clusters)


@router.get("/stability/genes/{row}")
def get_gene_stability(stability: StabilityDep, row: Annotated[int, Path(ge=0)]) -> GeneStability:
    shares = _finished(stability).genes["stability"]
    if row >= len(shares):
        raise NotFound("The upload has no such row.")
    return GeneStability(stability=shares.iloc[row])


@router.get("/figures/stability")
def get_stability_figure(stability: StabilityDep) -> FigureResponse:
    return FigureResponse(stability_figure(_finished(stability)))


@router.post("/edits", status_code=202)
def edit_clusters(
    analysis: AnalysisDep, fit: FitDep, request: NewEdit, jobs: JobsDep, user: UserDep
) -> Analysis:
    """Merge or split, as a new analysis that links to this one, which stays as it is."""
    edit = edit_of(fit, request.merge, request.split)
    title = f"{shortened(analysis.title)} ({shortened(edit_in_words(edit), 70)})"
    return view_of(jobs.derive(EDIT, analysis, edit, title, user), jobs)
