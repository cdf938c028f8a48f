"""What a study declares. Every interface, download and report goes by these declarations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.theme import Figure
from tempomix.io.dataset import Dataset
from tempomix.notes import Note
from tempomix.progress import Listener, Progress
from tempomix.results.result import Fit, Result
from tempomix.stats.numerics.threads import parallel_map, single_threaded_blas

Parameters = TypeVar("Parameters", bound=BaseModel)
Subject = TypeVar("Subject", Dataset, Result)
Part = TypeVar("Part")
Outcome = TypeVar("Outcome")

MOST_REPEATS = 200
_REPEATS_PER_PART = 4


@dataclass(frozen=True)
class Work(Generic[Subject, Parameters, Part]):
    """Long work on a dataset or a result, in parts that a server spreads over its workers."""

    name: str
    parameters: type[Parameters]
    part: type[Part]
    """What a part returns: an array, or a type that the store lists."""
    run: Callable[[Subject, Parameters, int, Listener], Part]
    """Given the part's number, from 0. It may be run again, so it takes its seed from that number.
    It should call the listener often, which raises when the work is no longer wanted."""
    n_parts: Callable[[Parameters], int] = lambda _: 1

    @single_threaded_blas()
    def run_here(
        self, subject: Subject, parameters: Parameters, in_parallel: bool = False
    ) -> list[Part]:
        def run(part: int) -> Part:
            return self.run(subject, parameters, part, lambda _: None)

        parts = range(self.n_parts(parameters))
        return parallel_map(run, parts) if in_parallel else list(map(run, parts))


class Table(NamedTuple):
    about: str
    """What it holds, for a list of downloads."""
    make: Callable[[Any], pd.DataFrame]
    """From the study's outcome."""


class Section(NamedTuple):
    """A study's part of the report."""

    title: str
    figure: Figure | None = None
    caption: str = ""
    text: str = ""
    table: pd.DataFrame | None = None
    """As it is to be shown. A column named Cluster gets the clusters' colours."""
    lead: str = ""
    """The finding, which stands before the figure."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Generic[Outcome]):
    """How what was found about a fit joins its tables, its report and its methods."""

    name: str
    order: int
    """Its place in the report and the methods."""
    section: Callable[[Outcome], Section]
    tables: Mapping[str, Table] = field(default_factory=dict)
    columns: Mapping[str, Callable[[Outcome], pd.DataFrame]] = field(default_factory=dict)
    """What it adds to the tables `genes` and `clusters`, row for row."""
    methods: Callable[[Outcome], list[Note]] = lambda _: []
    obstacle: Callable[[Experiment, Settings], str | None] = lambda *_: None
    """Why it will be of no use, as far as can be told before the fit."""
    advice: str = "Run it first, and wait until it is done."
    """For one who wants its table or figure from a fit that has none."""
    built_in: Callable[[Result, Fit], Outcome | None] = lambda *_: None
    """The outcome that a fit brings with it, which stands until the study is asked for."""


@dataclass(frozen=True, kw_only=True, eq=False)
class InstantStudy(Study[Outcome]):
    """It is quick and needs no input, so every fit that allows it has it."""

    compute: Callable[[Result, Fit], Outcome]
    """Raises `InputError` if the fit does not allow it."""


class Repeats(BaseModel):
    model_config = ConfigDict(extra="forbid")

    fit_id: str
    n_repeats: int


@dataclass(frozen=True)
class Former(Generic[Outcome]):
    """A repeated study as an earlier release ran it, stored under a name of its own."""

    work: Work[Result, Repeats, np.ndarray]
    summarize: Callable[[Result, Fit, np.ndarray], Outcome]


@dataclass(frozen=True, kw_only=True, eq=False)
class RepeatedStudy(Study[Outcome]):
    """It does the same many times over, when it is asked for."""

    noun: str
    """What one repeat is called."""
    n_repeats: int = 20
    repeat: Callable[[Result, Fit, int, Callable[[], None]], np.ndarray]
    """Given its number, from 0, and a checkpoint to call often."""
    summarize: Callable[[Result, Fit, np.ndarray], Outcome]
    """Given a row for each repeat."""
    obstacle_in: Callable[[Result], str | None] = lambda _: None
    """Why it is of no use for a finished result."""
    former: Former[Outcome] | None = None
    """Its finished runs are shown until the study is asked for anew."""

    @cached_property
    def work(self) -> Work[Result, Repeats, np.ndarray]:
        def n_parts(asked: Repeats) -> int:
            return -(-asked.n_repeats // _REPEATS_PER_PART)

        return Work(self.name, Repeats, np.ndarray, self._run_part, n_parts)

    def repeats_of(self, fit: Fit, n_repeats: int | None) -> Repeats:
        n_repeats = self.n_repeats if n_repeats is None else n_repeats
        if not 1 <= n_repeats <= MOST_REPEATS:
            raise InputError(f"The number of {self.noun}s must be from 1 to {MOST_REPEATS}.")
        return Repeats(fit_id=fit.score.id, n_repeats=n_repeats)

    def require_possible(self, result: Result) -> None:
        if reason := self.obstacle_in(result):
            raise InputError(reason)

    def run_here(self, result: Result, fit: Fit, n_repeats: int | None = None) -> Outcome:
        self.require_possible(result)
        parts = self.work.run_here(result, self.repeats_of(fit, n_repeats), in_parallel=True)
        return self.summarize(result, fit, np.concatenate(parts))

    def _run_part(self, result: Result, asked: Repeats, part: int, listen: Listener) -> np.ndarray:
        numbers = range(asked.n_repeats)[part * _REPEATS_PER_PART :][:_REPEATS_PER_PART]
        fit, done = result.fit_by_id(asked.fit_id), list[int]()

        def checkpoint() -> None:
            message = f"{self.noun.capitalize()} {numbers[0] + len(done) + 1} of {asked.n_repeats}"
            listen(Progress(len(done) / len(numbers), message))

        def repeat(number: int) -> np.ndarray:
            row = self.repeat(result, fit, number, checkpoint)
            done.append(number)
            return row

        return np.array(parallel_map(repeat, numbers))
