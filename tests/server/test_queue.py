"""The rules of the queue, one step at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from pydantic import BaseModel

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.progress import Progress
from tempomix.server.jobs.execution import Attempt, run_queued_jobs
from tempomix.server.jobs.kinds import Derivation, all_kinds
from tempomix.server.store.errors import Conflict, QueueFull
from tempomix.studies.kinds import Work
from tests.support.jobs import QUICK


class Columns(BaseModel):
    n_columns: int = 3


def column_total(dataset, parameters, part, listener):
    listener(Progress(0.5, "Adding up"))
    if part == 4:
        raise InputError("No fifth column, please.")
    return float(dataset.values[:, part].sum()) / (5 - part) * (5 - part)


def first_fit_only(result, parameters, listener):
    advice = result.recommendation.model_copy(update={"fit": 0, "best_bic": 0})
    return replace(result, fits=result.fits[:1], recommendation=advice)


TOTALS = Work("totals", Columns, float, column_total, lambda asked: asked.n_columns)
FIRST_FIT = Derivation("first fit", Columns, first_fit_only)


@pytest.fixture(autouse=True)
def kinds(monkeypatch):
    for kind in (TOTALS, FIRST_FIT):
        monkeypatch.setitem(all_kinds(), kind.name, kind)


@pytest.fixture
def submit(jobs, dataset_id):
    return lambda: jobs.analyse(dataset_id, Settings(**QUICK)).id


@pytest.fixture
def start(jobs, dataset_id):
    return lambda n: jobs.start(TOTALS, jobs.store.dataset_row(dataset_id), Columns(n_columns=n))


def test_no_job_is_claimed_twice(jobs, start):
    start(30)
    with ThreadPoolExecutor(8) as threads:
        claims = list(threads.map(jobs.queue.claim, map(str, range(40))))
    assert sorted(job.part for job in claims if job) == list(range(30))


def test_analyses_go_first_and_studies_take_turns(jobs, submit, start):
    long, short = start(3).id, start(2).id
    first, second = submit(), submit()
    assert jobs.queue.positions() == {first: 1, second: 2}
    claims = [jobs.queue.claim(str(worker)) for worker in range(7)]
    order = [job.study_id or job.id for job in claims]
    assert order == [first, second, long, short, long, short, long]


def test_a_worker_that_was_given_up_for_dead_cannot_commit(jobs, submit):
    analysis_id = submit()
    late = jobs.queue.claim("slow")
    assert jobs.queue.reconcile() == []
    jobs.queue.retire("slow", crashed=True)
    jobs.queue.reconcile()
    current = jobs.queue.claim("other")

    Attempt(jobs.store, late).run()
    assert not jobs.queue.finish(late, None)
    assert jobs.store.analysis(analysis_id).job.status == "running"
    assert not jobs.store.attempt_folder(late).exists()
    Attempt(jobs.store, current).run()
    assert jobs.store.analysis(analysis_id).job.status == "done"


def test_orderly_stops_do_not_count_as_crashes(jobs, submit):
    analysis_id = submit()
    for _ in range(5):
        jobs.queue.claim("worker")
        jobs.queue.retire("worker", crashed=False)
        jobs.queue.reconcile()
    assert jobs.store.analysis(analysis_id).job.status == "queued"


def test_a_study_runs_once_and_resumes_where_it_was_cancelled(jobs, start, dataset):
    study = start(3)
    Attempt(jobs.store, jobs.queue.claim("worker")).run()
    jobs.cancel(study.id)
    state = jobs.state_of(study.id)
    assert (state.status, state.n_done) == ("cancelled", 1)

    assert start(3).id == study.id
    assert jobs.queue.claim("worker").part == 1
    run_queued_jobs(jobs.store, "worker")
    assert start(3).status == "done"
    totals = jobs.results_of(TOTALS, study.id)
    assert totals == pytest.approx(dict(enumerate(dataset.values.sum(axis=0)[:3])))


def test_a_part_that_fails_gives_its_reason(jobs, start):
    study = start(5)
    run_queued_jobs(jobs.store, "worker")
    state = jobs.state_of(study.id)
    assert (state.status, state.n_done, state.error) == ("failed", 4, "No fifth column, please.")


def test_a_bug_fails_its_job_and_not_the_worker(jobs, start, submit):
    study, analysis_id = start(6), submit()  # the sixth part divides by zero
    run_queued_jobs(jobs.store, "worker")
    assert list(jobs.results_of(TOTALS, study.id)) == [0, 1, 2, 3]
    assert "ZeroDivisionError" in jobs._parts(study.id)[5].error
    assert jobs.store.analysis(analysis_id).job.status == "done"


def test_a_derived_analysis_leaves_its_parent_whole(jobs, submit):
    store, parent_id = jobs.store, submit()
    with pytest.raises(Conflict, match="queued"):
        jobs.derive(FIRST_FIT, store.analysis(parent_id), Columns(), "Too soon")
    run_queued_jobs(store, "worker")
    child = jobs.derive(FIRST_FIT, store.analysis(parent_id), Columns(), "Edited")
    run_queued_jobs(store, "worker")
    assert child.parent_id == parent_id
    assert len(store.result(store.analysis(child.id)).fits) == 1
    assert len(store.result(store.analysis(parent_id)).fits) == 2


def test_studies_that_fill_the_queue_leave_room_for_analyses(jobs, submit, start):
    jobs.store.config.max_queued_jobs = 2
    start(2)
    with pytest.raises(QueueFull):
        start(1)
    submit(), submit()
    with pytest.raises(QueueFull):
        submit()
