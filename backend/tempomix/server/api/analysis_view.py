"""An analysis as the REST interface shows it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from tempomix.experiment.settings.analysis import Covariance, Settings
from tempomix.models.model import Capability
from tempomix.models.registry import ModelName, model_named
from tempomix.results.result import Score
from tempomix.server.jobs.client import Jobs
from tempomix.server.store.format import from_plain
from tempomix.server.store.outline import Outline
from tempomix.server.store.rows import AnalysisRow, JobStatus

NO_FINDINGS: dict[str, Any] = {
    "model": None, "n_genes": None, "n_clustered": None, "n_missing": 0, "no_change": False,
    "bic": [], "recommended": None, "recommended_covariance": None, "best_bic": None,
    "reason": None, "notes": [], "warnings": [], "software_version": None, "format_version": None,
    "capabilities": [], "reference": None,
}  # fmt: skip


class AnalysisSummary(BaseModel):
    """What comes from the result is null until the first fit is done, and final when all are."""

    id: str
    title: str
    owner: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    trashed_at: datetime | None
    dataset_id: str
    dataset_name: str
    parent_id: str | None
    status: JobStatus
    progress: float = Field(description="From 0 to 1.")
    message: str
    queue_position: int | None = Field(description="From 1, while the analysis is queued.")
    error: str | None
    model: ModelName | None
    n_genes: int | None
    n_clustered: int | None = Field(description="Genes in a cluster of the recommended fit.")
    recommended: int | None = Field(description="The recommended number of clusters.")
    recommended_covariance: Covariance | None
    no_change: bool


class BicRow(Score):
    recommended: bool


class AnalysisView(AnalysisSummary):
    settings: Settings
    derivation: dict[str, Any] | None = Field(description="The edit that made it from its parent.")
    capabilities: list[Capability] = Field(description="What its model offers.")
    reference: str | None = Field(description="The condition that others are compared with.")
    bic: list[BicRow]
    best_bic: int | None = Field(description="The position in `bic` of the plain BIC winner.")
    reason: str | None
    n_missing: int = Field(description="Cells of the upload that are missing or were filled in.")
    notes: list[str]
    warnings: list[str] = Field(description="The notes that must not be missed.")
    checksum: str
    software_version: str | None
    format_version: int | None


def summarize(rows: Sequence[AnalysisRow], jobs: Jobs) -> list[AnalysisSummary]:
    return [AnalysisSummary(**fields) for fields in _fields_of(rows, jobs)]


def view_of(row: AnalysisRow, jobs: Jobs) -> AnalysisView:
    (fields,) = _fields_of([row], jobs)
    settings = from_plain(Settings, row.settings)
    if settings.cluster_on == "difference":
        # The other capabilities check a model against the genes' own values.
        fields["capabilities"] = [c for c in fields["capabilities"] if c == "quasi-newton"]
    return AnalysisView(**fields | {"settings": settings})


def _fields_of(rows: Sequence[AnalysisRow], jobs: Jobs) -> list[dict[str, Any]]:
    any_queued = any(row.job.status == "queued" for row in rows)
    positions, waiting = (jobs.queue.positions(), jobs.why_waiting()) if any_queued else ({}, "")
    return [
        vars(row.job)
        | vars(row)
        | _findings(row.job.outline)
        | {
            "dataset_name": row.dataset.name,
            "checksum": row.dataset.checksum,
            "queue_position": positions.get(row.id) if row.job.status == "queued" else None,
            "message": waiting if row.job.status == "queued" else row.job.message,
        }
        for row in rows
    ]


def _findings(stored: dict[str, Any] | None) -> dict[str, Any]:
    if stored is None:
        return NO_FINDINGS
    outline = from_plain(Outline, stored)
    chosen = outline.scores[outline.recommendation.fit]
    return {
        **dict(outline),
        **dict(outline.recommendation),
        "capabilities": model_named(outline.model).capabilities,
        "recommended": chosen.n_clusters,
        "recommended_covariance": chosen.covariance,
        "bic": [{**dict(score), "recommended": score is chosen} for score in outline.scores],
    }
