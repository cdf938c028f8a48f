"""The life of a job. The database row is the truth, and each step is one guarded update."""

from typing import Any

from sqlalchemy import ColumnElement, delete, extract, func, select, update
from sqlalchemy.orm import Session

from tempomix.server.store.database import insert_for
from tempomix.server.store.rows import UNFINISHED, JobRow, WorkerRow, now
from tempomix.server.store.store import Store

MOST_CRASHES = 3
STALE_SECONDS = 7

CLOCK = extract("epoch", func.now())
IS_ALIVE = WorkerRow.heartbeat >= CLOCK - STALE_SECONDS
IS_QUEUED = JobRow.status == "queued"
IS_RUNNING = JobRow.status == "running"
IS_ANALYSIS = JobRow.study_id.is_(None)
# Analyses come first. Studies take turns, part by part, so that a long one blocks no other.
TURN = (JobRow.study_id.is_not(None), JobRow.part, JobRow.created_at)
NO_PROGRESS = {"progress": 0.0, "message": "", "outline": None}


def is_attempt(job: JobRow) -> ColumnElement[bool]:
    """Matches the job's row for as long as this attempt is the one that counts."""
    return (JobRow.id == job.id) & (JobRow.attempt == job.attempt) & IS_RUNNING


class Queue:
    def __init__(self, store: Store) -> None:
        self._store = store

    def _update(self, which: ColumnElement[bool], **values: Any) -> list[JobRow]:
        with self._store.statement() as session:
            return _update(session, which, **values)

    def count(self, *which: ColumnElement[bool]) -> int:
        return self._store.scalars(select(func.count(JobRow.id)).where(*which))[0]

    def positions(self) -> dict[str, int]:
        """The place in line, from 1, of each queued analysis."""
        line = select(JobRow.id).where(IS_QUEUED, IS_ANALYSIS).order_by(*TURN)
        return {job_id: place for place, job_id in enumerate(self._store.scalars(line), 1)}

    def claim(self, worker_id: str) -> JobRow | None:
        waiting = select(JobRow.id).where(IS_QUEUED).order_by(*TURN).limit(1)
        is_next = JobRow.id == waiting.with_for_update(skip_locked=True).scalar_subquery()
        with self._store.transaction() as session:
            # The worker holds a job already if the answer to its last claim was lost.
            jobs = list(session.scalars(select(JobRow).where(_held_by(worker_id)))) or _update(
                session,
                is_next,
                status="running",
                worker_id=worker_id,
                attempt=JobRow.attempt + 1,
                started_at=now(),
            )
            state = {"is_ready": True, "job_id": jobs[0].id if jobs else None}
            insert = insert_for(self._store.engine)(WorkerRow)
            insert = insert.values(id=worker_id, heartbeat=CLOCK, **state)
            session.execute(insert.on_conflict_do_update(index_elements=["id"], set_=state))
        return jobs[0] if jobs else None

    def report(self, job: JobRow, **values: Any) -> bool:
        """Record progress, and return whether the attempt is still wanted."""
        return bool(self._update(is_attempt(job), **values))

    def finish(self, job: JobRow, outline: dict[str, Any] | None) -> bool:
        # A finished job matches too, so that a commit can be retried if its reply was lost.
        is_own = (JobRow.id == job.id) & (JobRow.attempt == job.attempt)
        is_own &= JobRow.status.in_(("running", "done"))
        ending = {"status": "done", "progress": 1.0, "message": "", "finished_at": now()}
        return bool(self._update(is_own, outline=outline, **ending))

    def fail(self, which: ColumnElement[bool], reason: str) -> list[JobRow]:
        return self._update(which, status="failed", error=reason, finished_at=now(), **NO_PROGRESS)

    def cancel(self, which: ColumnElement[bool]) -> None:
        unfinished = which & JobRow.status.in_(UNFINISHED)
        self._update(unfinished, status="cancelled", finished_at=now(), **NO_PROGRESS)

    def put_back(self, which: ColumnElement[bool], **values: Any) -> list[JobRow]:
        return self._update(which, status="queued", worker_id=None, **NO_PROGRESS, **values)

    def beat(self, worker_id: str) -> None:
        insert = insert_for(self._store.engine)(WorkerRow).values(id=worker_id, heartbeat=CLOCK)
        upsert = insert.on_conflict_do_update(index_elements=["id"], set_={"heartbeat": CLOCK})
        self._store.execute(upsert)

    def workers(self) -> dict[str, tuple[WorkerRow, JobRow | None]]:
        """Each live worker, with the job that it holds."""
        query = select(WorkerRow, JobRow).outerjoin(JobRow, _held_by(WorkerRow.id)).where(IS_ALIVE)
        with self._store.statement() as session:
            return {worker.id: (worker, job) for worker, job in session.execute(query)}

    def retire(self, worker_id: str, crashed: bool) -> None:
        if not crashed:
            for job in self.put_back(_held_by(worker_id)):
                self._store.discard_attempt(job)
        self._store.execute(delete(WorkerRow).filter_by(id=worker_id))

    def reconcile(self) -> list[JobRow]:
        """Queue again the jobs of workers that died, or give up on them. Returns those jobs."""
        orphaned = IS_RUNNING & JobRow.worker_id.not_in(select(WorkerRow.id).where(IS_ALIVE))
        if not self.count(orphaned):
            return []
        is_last = JobRow.crashes >= MOST_CRASHES - 1
        reason = (
            f"The worker died {MOST_CRASHES} times while running this job. It may need more "
            "memory than the server has: try fewer genes or clusters."
        )
        failed = self.fail(orphaned & is_last, reason)
        return failed + self.put_back(orphaned & ~is_last, crashes=JobRow.crashes + 1)

    def forget_dead_workers(self) -> None:
        self._store.execute(delete(WorkerRow).where(WorkerRow.heartbeat < CLOCK - 86_400))


def _held_by(worker_id: Any) -> ColumnElement[bool]:
    return IS_RUNNING & (JobRow.worker_id == worker_id)


def _update(session: Session, which: ColumnElement[bool], **values: Any) -> list[JobRow]:
    statement = update(JobRow).where(which).values(values).returning(JobRow)
    return list(session.scalars(statement, execution_options={"synchronize_session": False}))
