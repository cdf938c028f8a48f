"""The published studies and our own, rerun. Each module here lists its own in `STUDIES`."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import pandas as pd

from tempomix.errors import InputError
from tempomix.stats.numerics.threads import n_threads

_FEWEST_ITEMS_WORTH_PROCESSES = 100


class MissingDataError(InputError):
    """A study needs a public data set that was not given."""


@dataclass(frozen=True)
class Setting:
    """What a study is run with."""

    data: Path | None = None
    """A folder with a folder for each public data set."""
    n_datasets: int | None = None
    """How many data sets to simulate, in place of the published number."""

    def seeds(self, published: int) -> range:
        return range(self.n_datasets or published)

    def folder_of(self, name: str) -> Path:
        if not (self.data and (self.data / name).is_dir()):
            raise MissingDataError(f"This study needs --data, a folder that holds {name}.")
        return self.data / name


Reproduction = Callable[[Setting], pd.DataFrame]
"""Its docstring's first line is its title."""


def all_studies() -> dict[str, Reproduction]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return {name: study for module in modules for name, study in module.STUDIES.items()}


def tabulate(work: Callable[..., list[dict[str, Any]]], items: Iterable[tuple]) -> pd.DataFrame:
    """The rows that a module-level function gives for each tuple of arguments.

    Small fits spend much of their time in Python, so they are spread over processes.
    """
    items = list(items)
    if len(items) < _FEWEST_ITEMS_WORTH_PROCESSES:
        return pd.DataFrame([row for item in items for row in work(*item)])
    with ProcessPoolExecutor(n_threads(), get_context("spawn"), _use_one_thread) as processes:
        batches = processes.map(work, *zip(*items, strict=True), chunksize=5)
        return pd.DataFrame([row for batch in batches for row in batch])


def _use_one_thread() -> None:
    os.environ["TEMPOMIX_THREADS"] = "1"
