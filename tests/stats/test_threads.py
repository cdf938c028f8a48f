import threading

import pytest

from tempomix.stats.threads import over_genes, thread_pool


@pytest.mark.parametrize("n_genes", [1, 4096, 4097, 30_000])
@pytest.mark.parametrize("n_threads", ["1", "3"])
def test_every_gene_is_in_one_span_whoever_does_it(monkeypatch, n_genes, n_threads):
    monkeypatch.setenv("TEMPOMIX_THREADS", n_threads)
    alone = over_genes(range, n_genes)
    assert [gene for span in alone for gene in span] == list(range(n_genes))
    with thread_pool() as threads:
        assert list(threads.map(over_genes, [range] * 20, [n_genes] * 20)) == [alone] * 20


def test_an_idle_thread_helps(monkeypatch):
    monkeypatch.setenv("TEMPOMIX_THREADS", "2")
    both = threading.Barrier(2, timeout=30)
    with thread_pool() as threads:
        arrivals = threads.submit(over_genes, lambda *_: both.wait(), 8192).result()
    assert sorted(arrivals) == [0, 1]
