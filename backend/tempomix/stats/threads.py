"""The threads that fits and blocks of genes are spread over."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_GENES_PER_SPAN = 4096

T = TypeVar("T")

_blas = cache(ThreadpoolController)
_this_thread = threading.local()


def n_threads() -> int:
    return max(1, int(os.environ.get("TEMPOMIX_THREADS") or min(os.cpu_count() or 1, 8)))


@contextmanager
def thread_pool(is_worth_sharing: bool = True) -> Iterator[Executor]:
    """BLAS is held to one thread meanwhile, so that sums round alike on any number of cores."""
    pool: Executor = ThreadPoolExecutor(
        n_threads() if is_worth_sharing else 1,
        initializer=lambda: setattr(_this_thread, "pool", pool),
    )
    with _blas().limit(limits=1, user_api="blas"):
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def over_genes(work: Callable[[int, int], T], n_genes: int) -> list[T]:
    """`work(start, stop)` for each span of genes. On a pool's thread, its idle threads help.

    The spans are the same whoever does them, so that sums over them round alike.
    """
    starts = range(0, n_genes, _GENES_PER_SPAN)
    tasks = [partial(work, start, min(start + _GENES_PER_SPAN, n_genes)) for start in starts]
    if len(tasks) == 1 or not hasattr(_this_thread, "pool"):
        return [task() for task in tasks]
    offers = [_this_thread.pool.submit(lambda i: tasks[i](), i) for i in range(len(tasks))]
    # Helpers take offers from the front, and this thread takes them back from the end.
    own = {i: tasks[i]() for i in reversed(range(len(tasks))) if offers[i].cancel()}
    results = [own[i] if i in own else offer.result() for i, offer in enumerate(offers)]
    tasks.clear()  # a cancelled offer may stay queued for long, and must hold on to no array
    return results
