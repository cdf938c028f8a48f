"""The threads that fits and blocks of genes are spread over."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_GENES_PER_SPAN = 4096

T = TypeVar("T")

_blas = cache(ThreadpoolController)
_this_thread = threading.local()


class _Pool(ThreadPoolExecutor):
    def __init__(self, size: int) -> None:
        super().__init__(size, initializer=setattr, initargs=(_this_thread, "pool", self))
        self._size, self._unfinished = size, set[Future[Any]]()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future = super().submit(fn, *args, **kwargs)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    @property
    def has_idle_thread(self) -> bool:
        return len(self._unfinished) < self._size


def n_threads() -> int:
    return max(1, int(os.environ.get("TEMPOMIX_THREADS") or min(os.cpu_count() or 1, 8)))


@contextmanager
def thread_pool(is_worth_sharing: bool = True) -> Iterator[Executor]:
    """BLAS is held to one thread meanwhile, so that sums round alike on any number of cores."""
    pool = _Pool(n_threads() if is_worth_sharing else 1)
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
    pool: _Pool | None = getattr(_this_thread, "pool", None)
    if len(tasks) == 1 or not (pool and pool.has_idle_thread):
        return [task() for task in tasks]
    offers = {pool.submit(task): task for task in tasks}
    # Helpers take offers from the front, and this thread takes them back from the end.
    own = {offer: task() for offer, task in reversed(offers.items()) if offer.cancel()}
    return [own[offer] if offer in own else offer.result() for offer in offers]
