import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.sweep import run_analysis
from tempomix.stats.numerics.threads import executor, over_genes, parallel_map
from tempomix.stats.simulation.counts import realistic_experiment


@pytest.mark.parametrize("n_genes", [1, 4096, 4097, 30_000])
@pytest.mark.parametrize("n_threads", ["1", "3"])
def test_every_gene_is_in_one_span_whoever_does_it(monkeypatch, n_genes, n_threads):
    monkeypatch.setenv("TEMPOMIX_THREADS", n_threads)
    alone = over_genes(range, n_genes)
    assert [gene for span in alone for gene in span] == list(range(n_genes))
    assert parallel_map(lambda n: over_genes(range, n), [n_genes] * 20) == [alone] * 20


def test_an_idle_thread_helps(monkeypatch):
    monkeypatch.setenv("TEMPOMIX_THREADS", "2")
    both = threading.Barrier(2, timeout=30)
    arrivals = executor().submit(over_genes, lambda *_: both.wait(), 8192).result()
    assert sorted(arrivals) == [0, 1]


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_either_thread_reaches_the_caller(monkeypatch, failing):
    monkeypatch.setenv("TEMPOMIX_THREADS", "2")
    both = threading.Barrier(2, timeout=30)
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: (both.wait(), 1 / (item - failing)), [0, 1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_threads_of_its_own():
    executor().submit(int).result()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: executor().submit(int).result(timeout=10)
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_overlapping_fits_give_the_process_its_blas_threads_back():
    experiment = as_experiment(realistic_experiment(300, 2))
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))
    meanwhile = []

    def fit(began, awaited):
        def listen(progress):
            if progress.result:
                began.set()
                assert awaited.wait(60)
                meanwhile.append(min(blas_threads()))

        run_analysis(experiment, Settings(clusters="2"), listen)

    before = blas_threads()
    with ThreadPoolExecutor(2) as users:
        first = users.submit(fit, first_began, second_began)
        assert first_began.wait(60)
        second = users.submit(fit, second_began, first_ended)
        first.result()
        first_ended.set()
        second.result()
        assert (meanwhile, set(blas_threads())) == ([1, 1], set(before))
