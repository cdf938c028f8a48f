"""What all studies have in common. Each kind has its own routes to start it and read it."""

from fastapi import APIRouter

from tempomix.api.dependencies import JobsDep
from tempomix.jobs.client import StudyState

router = APIRouter(tags=["studies"])


@router.get("/studies/{study_id}")
def get_study(study_id: str, jobs: JobsDep) -> StudyState:
    return jobs.state_of(study_id)


@router.post("/studies/{study_id}/cancel")
def cancel_study(study_id: str, jobs: JobsDep) -> StudyState:
    """Parts that are done are kept, and starting the study again runs only the others."""
    jobs.cancel(jobs.state_of(study_id).id)
    return jobs.state_of(study_id)
