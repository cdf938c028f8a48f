"""Asking the workers for something, and seeing how far they are."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from tempomix.experiment.reading.build import build_experiment, require_answers
from tempomix.experiment.settings.analysis import Settings
from tempomix.server.jobs.kinds import Derivation
from tempomix.server.jobs.queue import IS_ANALYSIS, IS_QUEUED, Queue
from tempomix.server.store.errors import DISK_FULL, Conflict, NotFound, QueueFull
from tempomix.server.store.format import load
from tempomix.server.store.rows import (
    AnalysisRow,
    DatasetRow,
    JobRow,
    JobStatus,
    StudyRow,
    new_id,
    now,
)
from tempomix.server.store.store import Store
from tempomix.studies.kinds import Parameters, Part, Work

Source = AnalysisRow | DatasetRow
"""A study of an analysis is given its `Result`, and one of a dataset its `Dataset`."""


class WorkerNotifier(Protocol):
    def notify(self) -> None: ...

    def answers(self) -> bool: ...


class StudyState(BaseModel):
    id: str
    status: JobStatus
    progress: float
    message: str
    error: str | None
    n_parts: int
    n_done: int


class Jobs:
    def __init__(self, store: Store, notifier: WorkerNotifier) -> None:
        self.store, self.notifier, self.queue = store, notifier, Queue(store)

    def why_waiting(self) -> str:
        """What a user whose job is queued should be told."""
        workers = [worker for worker, _ in self.queue.workers().values()]
        if not self.store.has_room():
            return DISK_FULL
        if not workers:
            return "No worker is alive. The job is safe, and will run when one is started."
        if not any(worker.is_ready for worker in workers):
            return "The worker is starting. Its first start compiles the models, which is slow."
        return "Waiting for a free worker."

    def _require_room(self, n_jobs: int, is_analysis: bool) -> None:
        self.store.require_room()
        most = self.store.config.max_queued_jobs
        n_queued = self.queue.count(IS_QUEUED, IS_ANALYSIS if is_analysis else ~IS_ANALYSIS)
        if n_queued + n_jobs > most:
            raise QueueFull(f"The queue is full, at {most} jobs. Try again when some are done.")

    # Analyses

    def analyse(
        self,
        dataset_id: str,
        settings: Settings,
        title: str = "",
        owner: str = "",
        parent_id: str | None = None,
    ) -> AnalysisRow:
        require_answers(build_experiment(self.store.dataset(dataset_id), settings))
        return self._add(
            dataset_id=dataset_id,
            parent_id=None if parent_id is None else self.store.analysis(parent_id).id,
            title=title or self.store.dataset_row(dataset_id).name,
            owner=owner,
            settings=settings.model_dump(mode="json"),
        )

    def derive(
        self,
        derivation: Derivation[Parameters],
        parent: AnalysisRow,
        parameters: Parameters,
        title: str,
        owner: str = "",
    ) -> AnalysisRow:
        _require_done(parent)
        derived = self._add(
            dataset_id=parent.dataset_id,
            parent_id=parent.id,
            derivation={"kind": derivation.name, "parameters": parameters.model_dump(mode="json")},
            title=title,
            owner=owner or parent.owner,
            settings=parent.settings,
        )
        self.store.copy_cluster_names(parent.id, derived.id)
        return derived

    def _add(self, **columns: Any) -> AnalysisRow:
        self._require_room(1, is_analysis=True)
        job = JobRow(id=new_id())
        with self.store.transaction() as session:
            session.add(AnalysisRow(job=job, **columns))
        self.notifier.notify()
        return self.store.analysis(job.id)

    def cancel(self, job_or_study_id: str) -> None:
        self.queue.cancel((JobRow.id == job_or_study_id) | (JobRow.study_id == job_or_study_id))

    def trash(self, analysis: AnalysisRow) -> AnalysisRow:
        self.store.edit_analysis(analysis.id, trashed_at=analysis.trashed_at or now())
        self.cancel(analysis.id)
        return self.store.analysis(analysis.id)

    def restore(self, analysis: AnalysisRow) -> AnalysisRow:
        if analysis.trashed_at:
            is_cancelled = (JobRow.id == analysis.id) & (JobRow.status == "cancelled")
            by_trashing = JobRow.finished_at >= analysis.trashed_at
            self.queue.put_back(is_cancelled & by_trashing, finished_at=None)
            self.notifier.notify()
        return self.store.edit_analysis(analysis.id, trashed_at=None)

    # Studies

    def start(
        self, study: Work[Any, Parameters, Any], source: Source, parameters: Parameters
    ) -> StudyState:
        """Asking again repeats nothing, but for parts that failed or were cancelled."""
        if row := self._find(study, source, parameters):
            stopped = JobRow.status.in_(("failed", "cancelled"))
            self.queue.put_back((JobRow.study_id == row.id) & stopped, crashes=0, error=None)
        else:
            if isinstance(source, AnalysisRow):
                _require_done(source)
            row = self._add_study(study, source, parameters)
        self.notifier.notify()
        return self.state_of(row.id)

    def _add_study(
        self, study: Work[Any, Parameters, Any], source: Source, parameters: Parameters
    ) -> StudyRow:
        """Its id follows from what was asked, so that two who ask at once cannot both start it."""
        values, n_parts = parameters.model_dump(mode="json"), study.n_parts(parameters)
        self._require_room(n_parts, is_analysis=False)
        request = json.dumps([study.name, source.id, values], sort_keys=True)
        study_id = hashlib.sha256(request.encode()).hexdigest()[:20]
        row = StudyRow(id=study_id, kind=study.name, parameters=values, **_ids_of(source))
        # The insert fails if another request started the same study a moment ago.
        with suppress(IntegrityError), self.store.transaction() as session:
            session.add_all([row, *(JobRow(study_id=study_id, part=i) for i in range(n_parts))])
        return row

    def state(
        self, study: Work[Any, Parameters, Any], source: Source, parameters: Parameters
    ) -> StudyState | None:
        """None if the study was never started."""
        row = self._find(study, source, parameters)
        return self.state_of(row.id) if row else None

    def requests(self, study: Work[Any, Any, Any], source: Source) -> Sequence[StudyRow]:
        """Each time that it was started for this source with other parameters, newest first."""
        query = select(StudyRow).filter_by(kind=study.name, **_ids_of(source))
        return self.store.scalars(query.order_by(StudyRow.created_at.desc()))

    def _find(
        self, study: Work[Any, Any, Any], source: Source, parameters: BaseModel
    ) -> StudyRow | None:
        wanted = parameters.model_dump(mode="json")
        return next((row for row in self.requests(study, source) if row.parameters == wanted), None)

    def state_of(self, study_id: str) -> StudyState:
        if not (parts := self._parts(study_id)):
            raise NotFound("There is no such study. It may have been deleted.")
        urgency = ["running", "queued", "failed", "cancelled", "done"]
        telling = min(parts, key=lambda part: urgency.index(part.status))
        n_done = sum(part.status == "done" for part in parts)
        return StudyState(
            id=str(telling.study_id),
            status="running" if telling.status == "queued" and n_done else telling.status,
            progress=sum(part.progress for part in parts) / len(parts),
            message=self.why_waiting() if telling.status == "queued" else telling.message,
            error=next((part.error for part in parts if part.error), None),
            n_parts=len(parts),
            n_done=n_done,
        )

    def results_of(self, study: Work[Any, Any, Part], study_id: str) -> dict[int, Part]:
        """What each part that is done returned, by its number and in that order."""
        if self.store.row(StudyRow, study_id, "study").kind != study.name:
            raise NotFound(f"That is not a study of the kind {study.name}.")
        done = [part for part in self._parts(study_id) if part.status == "done"]
        files, read = list(map(self.store.value_file, done)), partial(load, kind=study.part)
        values = self.store.files.read(files[0], files, read) if files else []
        return {part.part: value for part, value in zip(done, values, strict=True)}

    def _parts(self, study_id: str) -> Sequence[JobRow]:
        return self.store.scalars(select(JobRow).filter_by(study_id=study_id).order_by(JobRow.part))


def _require_done(analysis: AnalysisRow) -> None:
    if analysis.job.status != "done":
        raise Conflict(f"This needs a finished analysis, and this one is {analysis.job.status}.")


def _ids_of(source: Source) -> dict[str, str | None]:
    if isinstance(source, AnalysisRow):
        return {"dataset_id": source.dataset_id, "analysis_id": source.id}
    return {"dataset_id": source.id, "analysis_id": None}
