"""Keeps one worker process alive and within its limits, and recovers the jobs of dead ones.

It beats the worker's heartbeat from outside, so no computation, however long, can look dead.
"""

import logging
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event

import psutil
from sqlalchemy.exc import SQLAlchemyError

from tempomix.server.jobs.queue import IS_ANALYSIS, IS_QUEUED, Queue, is_attempt
from tempomix.server.store.rows import new_id
from tempomix.server.store.store import Store
from tempomix.server.store.trash import delete_expired

TICK_SECONDS = 0.25
BEAT_SECONDS = 1.5
TIDY_SECONDS = 3600
GRACE_SECONDS = 4
"""How long a job may take to notice that it is unwanted, before its process is killed."""
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
"""Keeps glibc from returning large arrays to the system, which costs a tenth of a job's time."""

logger = logging.getLogger(__name__)


def is_working_here(store: Store) -> bool:
    return any(name.startswith(f"{socket.gethostname()}/") for name in Queue(store).workers())


class WorkerProcess:
    def __init__(self, store: Store) -> None:
        self.id = f"{socket.gethostname()}/{new_id()}"
        self.was_killed = self.was_ready = False
        self.process = psutil.Popen(
            # -P: a file in the current folder must not stand in for a module.
            [sys.executable, "-P", "-m", "tempomix.server.jobs.worker", self.id],
            stdin=subprocess.PIPE,
            bufsize=0,
            env=KEEP_FREED_MEMORY | dict(os.environ),
            process_group=0,  # Ctrl-C is for the supervisor, which hands the job back
        )
        self._send(store.config.model_dump_json().encode() + b"\n")
        os.set_blocking(self.process.stdin.fileno(), False)
        logger.info("worker started", extra={"worker": self.id})

    def _send(self, message: bytes) -> None:
        with suppress(OSError, ValueError):  # it has ended, and is about to be replaced
            self.process.stdin.write(message)

    def notify(self) -> None:
        self._send(b"\n")

    def kill(self) -> None:
        self.was_killed = True
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class Supervisor:
    def __init__(self, store: Store) -> None:
        self._store, self._queue = store, Queue(store)
        self._worker = WorkerProcess(store)
        self._woken, self._stopping, self._last_start_failed = Event(), False, False
        self._due: dict[str, float] = {}
        self._state: tuple[object, float] = (None, 0.0)

    def notify(self) -> None:
        """Wakes an embedded worker, which has no broker in common with the server."""
        self._woken.set()

    def answers(self) -> bool:
        return not self._stopping

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            try:
                self._tick()
            except Exception as error:  # mostly the database, but nothing may end this loop
                logger.warning("supervision interrupted", extra={"reason": repr(error)})
                time.sleep(1)
            self._woken.wait(TICK_SECONDS)
        self._worker.kill()
        with suppress(SQLAlchemyError):  # then the job is recovered as after a crash
            self._queue.retire(self._worker.id, crashed=False)

    def _tick(self) -> None:
        if self._is_due("beat", BEAT_SECONDS):
            if self._worker.was_killed or self._worker.process.poll() is not None:
                self._replace_worker()
            # A worker that keeps dying as it starts must not pass for a live one.
            if self._worker.was_ready or not self._last_start_failed:
                self._queue.beat(self._worker.id)
            for job in self._queue.reconcile():
                logger.warning("job lost its worker", extra={"job": job.id, "status": job.status})
                self._store.discard_attempt(job)
        self._watch_worker()
        if self._is_due("tidy", TIDY_SECONDS):
            self._queue.forget_dead_workers()
            delete_expired(self._store)

    def _is_due(self, chore: str, seconds: float) -> bool:
        is_due = time.monotonic() >= self._due.get(chore, 0)
        if is_due:
            self._due[chore] = time.monotonic() + seconds
        return is_due

    def _seconds_in(self, state: object) -> float:
        if state != self._state[0]:
            self._state = (state, time.monotonic())
        return time.monotonic() - self._state[1]

    def _replace_worker(self) -> None:
        crashed = not self._worker.was_killed
        if crashed:
            logger.warning("worker died", extra={"exit_code": self._worker.process.returncode})
        self._last_start_failed = crashed and not self._worker.was_ready
        self._queue.retire(self._worker.id, crashed)
        self._worker.kill()
        self._worker = WorkerProcess(self._store)

    def _watch_worker(self) -> None:
        workers = self._queue.workers()
        if self._worker.id not in workers or self._worker.was_killed:
            return
        worker, job = workers[self._worker.id]
        self._worker.was_ready = worker.is_ready
        seconds = self._seconds_in((worker.id, worker.job_id, job and job.attempt))
        n_free = sum(other.is_ready and held is None for other, held in workers.values())
        if job is None and worker.job_id is not None:
            if seconds > GRACE_SECONDS:
                self._worker.kill()
        elif job is None:
            if worker.is_ready and self._queue.count(IS_QUEUED):
                self._worker.notify()
        elif reason := self._limit_passed(seconds):
            if self._queue.fail(is_attempt(job), reason):
                self._worker.kill()
                self._store.discard_attempt(job)
        elif job.study_id and self._queue.count(IS_QUEUED, IS_ANALYSIS) > n_free:
            self._queue.put_back(is_attempt(job))

    def _limit_passed(self, seconds: float) -> str | None:
        config = self._store.config
        if seconds > config.max_job_seconds:
            limit = f"{config.max_job_seconds:g} seconds (TEMPOMIX_MAX_JOB_SECONDS)"
        elif self._worker.process.poll() is None and (
            self._worker.process.memory_info().rss > config.max_job_memory
        ):
            limit = f"{config.max_job_memory.human_readable()} of memory (TEMPOMIX_MAX_JOB_MEMORY)"
        else:
            return None
        return f"The job passed this server's limit of {limit}. Try fewer genes or clusters."
