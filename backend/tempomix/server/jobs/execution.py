"""Running jobs, inside a worker process."""

import logging
import time
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import Any

from sqlalchemy.exc import OperationalError
from tenacity import retry, retry_if_exception_type, wait_fixed

from tempomix.errors import InputError
from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.progress import Progress
from tempomix.results.result import Result
from tempomix.results.sweep import run_analysis
from tempomix.server.jobs.kinds import all_kinds
from tempomix.server.jobs.queue import Queue, is_attempt
from tempomix.server.store.errors import NotFound
from tempomix.server.store.format import from_plain, save, to_plain
from tempomix.server.store.results import ResultWriter
from tempomix.server.store.rows import JobRow, StudyRow
from tempomix.server.store.store import Store
from tempomix.stats.numerics.threads import single_threaded_blas

REPORT_SECONDS = 0.1

logger = logging.getLogger(__name__)
until_the_database_answers = retry(
    retry=retry_if_exception_type(OperationalError), wait=wait_fixed(0.5)
)


class Unwanted(BaseException):
    """The job was cancelled or taken back. No `except Exception` in the pipeline may catch it."""


def run_queued_jobs(store: Store, worker_id: str) -> None:
    claim = until_the_database_answers(Queue(store).claim)
    while job := claim(worker_id):
        Attempt(store, job).run()


class Attempt:
    def __init__(self, store: Store, job: JobRow) -> None:
        self._store, self._job, self._queue = store, job, Queue(store)
        self._reporting = Lock()
        self._reported_at = time.monotonic()
        self._unreported: Result | None = None

    def run(self) -> None:
        started = time.monotonic()
        self._log("job started")
        try:
            outline = self._compute()
            if not until_the_database_answers(self._queue.finish)(self._job, outline):
                raise Unwanted
            self._log("job done", seconds=round(time.monotonic() - started, 3))
        except Unwanted:
            self._store.discard_attempt(self._job)
            self._log("job dropped")
        except InputError as error:
            self._fail(str(error))
        except MemoryError:
            self._fail("The server ran out of memory. Try fewer genes or clusters.")
        except Exception as error:
            logger.exception("job raised", extra={"job": self._job.id})
            self._fail(
                f"Tempomix met an unexpected {type(error).__name__}. The server's log has the "
                f"details, under job {self._job.id}."
            )

    @until_the_database_answers
    def _compute(self) -> dict[str, Any] | None:
        if self._job.study_id is None:
            return to_plain(self._writer.write(self._analyse()))
        save(self._store.value_file(self._job), self._study_part(self._job.study_id))
        return None

    @cached_property
    def _writer(self) -> ResultWriter:
        dataset = self._store.dataset(self._store.analysis(self._job.id).dataset_id)
        return ResultWriter(self._store.attempt_folder(self._job), dataset)

    def _analyse(self) -> Result:
        store = self._store
        analysis = store.analysis(self._job.id)
        if analysis.derivation is None:
            settings = from_plain(Settings, analysis.settings)
            experiment = build_experiment(store.dataset(analysis.dataset_id), settings)
            return run_analysis(experiment, settings, self._listen)
        if analysis.parent_id is None:
            raise NotFound("The analysis that this one was to be made from has been deleted.")
        derivation = all_kinds()[analysis.derivation["kind"]]
        parameters = derivation.parameters(**analysis.derivation["parameters"])
        parent = store.result(store.analysis(analysis.parent_id))
        return derivation.run(parent, parameters, self._listen)

    @single_threaded_blas()
    def _study_part(self, study_id: str) -> object:
        store = self._store
        row = store.row(StudyRow, study_id, "study")
        study = all_kinds()[row.kind]
        subject = (
            store.result(store.analysis(row.analysis_id))
            if row.analysis_id
            else store.dataset(row.dataset_id)
        )
        return study.run(subject, study.parameters(**row.parameters), self._job.part, self._listen)

    def _listen(self, progress: Progress) -> None:
        values: dict[str, Any] = {"progress": float(progress.fraction), "message": progress.message}
        with self._reporting:
            self._unreported = progress.result or self._unreported
            if time.monotonic() - self._reported_at < REPORT_SECONDS:
                return
            if self._unreported and self._job.study_id is None:
                values["outline"] = to_plain(self._writer.write(self._unreported))
            # The fit goes on while the database is away. Only its end has to be recorded.
            with suppress(OperationalError):
                if not self._queue.report(self._job, **values):
                    raise Unwanted
                self._unreported = None
            self._reported_at = time.monotonic()

    def _fail(self, reason: str) -> None:
        self._store.discard_attempt(self._job)  # first, because a full disk may be the reason
        until_the_database_answers(self._queue.fail)(is_attempt(self._job), reason)
        self._log("job failed", reason=reason)

    def _log(self, event: str, **details: object) -> None:
        logger.info(event, extra={"job": self._job.id, "attempt": self._job.attempt, **details})
