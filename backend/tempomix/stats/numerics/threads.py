"""The threads that fits and blocks of genes are spread over, and the limit on BLAS's own."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_GENES_PER_SPAN = 4096

T = TypeVar("T")
_this_thread = threading.local()


class _Executor(ThreadPoolExecutor):
    def __init__(self, size: int) -> None:
        super().__init__(size, initializer=setattr, initargs=(_this_thread, "executor", self))
        self._size, self._unfinished = size, set[Future[Any]]()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future = super().submit(fn, *args, **kwargs)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    @property
    def n_idle(self) -> int:
        return self._size - len(self._unfinished)


@cache
def _executor_for(purpose: str, size: int) -> _Executor:
    return _Executor(size)


# A forked child has none of its parent's threads, and would wait for them for ever.
os.register_at_fork(after_in_child=_executor_for.cache_clear)


def n_threads() -> int:
    return max(1, int(os.environ.get("TEMPOMIX_THREADS") or min(os.cpu_count() or 1, 8)))


def executor(is_worth_sharing: bool = True) -> _Executor:
    """The process's threads or, for work that would only queue for the interpreter, just one."""
    return _executor_for("fits", n_threads() if is_worth_sharing else 1)


def abandon(futures: Iterable[Future[Any]]) -> None:
    """Cancel those that have not begun, and wait for the rest to end."""
    wait([future for future in futures if not future.cancel()])


def parallel_map(work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """`work` of each item, in order. This thread takes part, so calls can be nested."""
    waiting, done = deque(enumerate(items)), dict[int, T]()

    def take_items() -> None:
        try:
            while waiting:
                try:
                    position, item = waiting.popleft()
                except IndexError:  # Another thread took the last one.
                    return
                done[position] = work(item)
        finally:
            waiting.clear()

    own: _Executor | None = getattr(_this_thread, "executor", None)
    threads = own or executor()
    n_helpers = min(threads.n_idle - (own is None), len(waiting) - 1)
    helpers = [threads.submit(take_items) for _ in range(n_helpers)]
    try:
        take_items()
    finally:
        abandon(helpers)
    for helper in helpers:
        if not helper.cancelled():
            helper.result()
    return [done[position] for position in range(len(done))]


def over_genes(work: Callable[[int, int], T], n_genes: int, span: int = _GENES_PER_SPAN) -> list[T]:
    """`work(start, stop)` for each span of genes.

    The spans are the same whichever thread does them, so that sums over them round alike.
    """
    if n_genes <= span:
        return [work(0, n_genes)]
    starts = range(0, n_genes, span)
    return parallel_map(lambda start: work(start, min(start + span, n_genes)), starts)


_blas = cache(ThreadpoolController)
_blas_limit = ExitStack()
_n_blas_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Makes sums round alike on any number of cores. The last user to leave lifts the limit."""
    _count_blas_users(+1)
    try:
        with _limit_blas():  # MKL keeps a limit for each thread.
            yield
    finally:
        _count_blas_users(-1)


def _limit_blas() -> Any:
    return _blas().limit(limits=1, user_api="blas")


def _count_blas_users(change: int) -> None:
    def count() -> None:
        global _n_blas_users
        _n_blas_users += change
        if _n_blas_users == change:
            _blas_limit.enter_context(_limit_blas())
        elif not _n_blas_users:
            _blas_limit.close()

    # OpenBLAS has one limit for the process, which only the thread that set it may lift.
    _executor_for("BLAS", 1).submit(count).result()
