"""The two ways to give the workers something new to do. Each is one file in `kinds`.

Both should call their listener often: it raises when the job is cancelled or has to make way.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from tempomix.analysis.reading.dataset import Dataset
from tempomix.analysis.result import Result
from tempomix.jobs import kinds
from tempomix.progress import Listener

Parameters = TypeVar("Parameters", bound=BaseModel)
Subject = TypeVar("Subject", Dataset, Result)
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Study(Generic[Subject, Parameters, Outcome]):
    """Background work on a dataset or a result, in parts that spread over the workers."""

    name: str
    parameters: type[Parameters]
    outcome: type[Outcome]
    """What a part returns: anything that `store.archive` can write."""
    run: Callable[[Subject, Parameters, int, Listener], Outcome]
    """Given the part's number, from 0. It may be run again, so seed it from that number."""
    n_parts: Callable[[Parameters], int] = lambda _: 1


@dataclass(frozen=True)
class Derivation(Generic[Parameters]):
    """Makes a new analysis out of its parent's result."""

    name: str
    parameters: type[Parameters]
    run: Callable[[Result, Parameters, Listener], Result]


@cache
def all_kinds() -> dict[str, Any]:
    names = [module.name for module in pkgutil.iter_modules(kinds.__path__, f"{kinds.__name__}.")]
    values = [value for name in names for value in vars(import_module(name)).values()]
    return {value.name: value for value in values if isinstance(value, Study | Derivation)}
