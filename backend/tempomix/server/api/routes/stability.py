"""Whether a repeat of the experiment would find a cluster or a gene again."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.fit_studies import FitStudiesDep, RepeatsQuery
from tempomix.server.jobs.client import StudyState
from tempomix.server.store.errors import NotFound
from tempomix.studies.stability.figure import stability_figure
from tempomix.studies.stability.study import STABILITY

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["stability"])


class ClusterStability(BaseModel):
    cluster: int
    stability: float = Field(description="The mean Jaccard overlap with the refits, up to 1.")
    verdict: Literal["stable", "uncertain", "unstable"]
    mixes_with: int | None = Field(description="The cluster that refits most often join it with.")
    mixing: float | None = Field(description="How often a gene of each end up together.")
    n_core: int = Field(description="Its genes with a stability of 0.9 or more.")


class StabilityReport(BaseModel):
    study: StudyState | None = Field(description="Null until it has been started.")
    n_resamples: int
    basis: Literal["replicates", "noise", "half of the genes"] = Field(
        description="What the repeats are simulated from. The last is the measure of 0.1.0."
    )
    clusters: list[ClusterStability] = Field(
        description="The analysis's own scores, if they are of so many refits; else empty until "
        "the study is done."
    )


class GeneStability(BaseModel):
    stability: float | None = Field(description="The share of refits that keep it in its cluster.")


@router.post("/stability", status_code=202)
def start_stability(studies: FitStudiesDep, resamples: RepeatsQuery = None) -> StudyState:
    """Queue refits to simulated repeats. Asking again repeats nothing that is done."""
    return studies.start(STABILITY, resamples)


@router.get("/stability")
def get_stability(studies: FitStudiesDep, resamples: RepeatsQuery = None) -> StabilityReport:
    """The file genes.tsv has the stability of every gene."""
    state, stability = studies.look_up(STABILITY, resamples)
    clusters = stability.clusters.to_dict("records") if stability else []
    n_resamples = stability.n_resamples if stability else resamples or STABILITY.n_repeats
    basis = "replicates" if studies.result.prepared.layout.design.is_replicated else "noise"
    if stability and stability.is_former:
        basis = "half of the genes"
    return StabilityReport(study=state, n_resamples=n_resamples, basis=basis, clusters=clusters)


@router.get("/stability/genes/{row}")
def get_gene_stability(
    studies: FitStudiesDep, row: Annotated[int, Path(ge=0)], resamples: RepeatsQuery = None
) -> GeneStability:
    shares = studies.outcome(STABILITY, resamples).genes["stability"]
    if row >= len(shares):
        raise NotFound("The upload has no such row.")
    return GeneStability(stability=shares.iloc[row])


@router.get("/figures/stability")
def get_stability_figure(studies: FitStudiesDep, resamples: RepeatsQuery = None) -> FigureResponse:
    return FigureResponse(stability_figure(studies.outcome(STABILITY, resamples)))
