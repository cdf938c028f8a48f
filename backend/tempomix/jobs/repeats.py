"""A study that does the same many times: its parts spread over workers, and each over threads."""

from collections.abc import Callable

import numpy as np

from tempomix.progress import Listener, Progress
from tempomix.stats.threads import parallel_map, single_threaded_blas

_REPEATS_PER_PART = 4

Repeat = Callable[[int, Callable[[], None]], np.ndarray]
"""Given its number, from 0, and a checkpoint to call often."""


def count_parts(n_repeats: int) -> int:
    return -(-n_repeats // _REPEATS_PER_PART)


def run_part(
    repeat: Repeat, name: str, n_repeats: int, part: int, listener: Listener
) -> np.ndarray:
    numbers = range(n_repeats)[part * _REPEATS_PER_PART :][:_REPEATS_PER_PART]
    done: list[np.ndarray] = []

    def checkpoint() -> None:
        message = f"{name} {numbers[0] + len(done) + 1} of {n_repeats}"
        listener(Progress(len(done) / len(numbers), message))

    def run(number: int) -> np.ndarray:
        done.append(outcome := repeat(number, checkpoint))
        return outcome

    with single_threaded_blas():
        return np.array(parallel_map(run, numbers))
