from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from sqlalchemy.exc import OperationalError

from tempomix import __version__
from tempomix.server.api.dependencies import JobsDep
from tempomix.server.store.errors import DISK_FULL

router = APIRouter(tags=["server"])


class Health(BaseModel):
    status: Literal["ok", "starting", "degraded"]
    store: bool
    broker: bool
    worker: bool = Field(description="Whether a worker is ready for jobs.")
    disk: bool = Field(description="Whether the data folder has room.")
    n_workers: int
    problems: list[str]
    version: str


@router.get("/health", responses={503: {"model": Health}})
def get_health(jobs: JobsDep, response: Response) -> Health:
    """Whether the store, the broker and a worker answer. The status is 503 if one does not."""
    try:
        store, workers = True, [worker for worker, _ in jobs.queue.workers().values()]
    except OperationalError:
        store, workers = False, []
    broker, disk = jobs.notifier.answers(), jobs.store.has_room()
    n_ready = sum(worker.is_ready for worker in workers)
    checks = {
        "The database does not answer.": store,
        "The broker does not answer. Analyses are accepted, and wait for it.": broker,
        "No worker is alive. Analyses are accepted, and wait for one.": workers or not store,
        DISK_FULL: disk,
    }
    problems = [problem for problem, passed in checks.items() if not passed]
    response.status_code = 503 if problems else 200
    return Health(
        status="degraded" if problems else "ok" if n_ready else "starting",
        store=store,
        broker=broker,
        worker=n_ready > 0,
        disk=disk,
        n_workers=n_ready,
        problems=problems,
        version=__version__,
    )
