"""Filling a matrix, comparing the methods that can, and multiple imputation."""

from functools import partial

import numpy as np
from pydantic import BaseModel

from tempomix.analysis.imputation import compare_methods
from tempomix.analysis.imputation.comparison import Comparison
from tempomix.analysis.imputation.multiple import labels_of_draw
from tempomix.analysis.reading.build import build_experiment
from tempomix.analysis.reading.dataset import Dataset
from tempomix.analysis.reporting.record import FitName
from tempomix.analysis.result import Result
from tempomix.analysis.settings import Settings
from tempomix.jobs.kind import Study
from tempomix.jobs.repeats import count_parts, run_part
from tempomix.library.imputation import Imputation, impute_dataset
from tempomix.progress import Listener


class Drawing(BaseModel):
    fit: FitName
    n_draws: int


def _impute(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> Imputation:
    return impute_dataset(dataset, settings, listener)


def _compare(dataset: Dataset, settings: Settings, _: int, listener: Listener) -> Comparison:
    return compare_methods(build_experiment(dataset, settings), settings, listener)


def _draw(result: Result, drawing: Drawing, part: int, listener: Listener) -> np.ndarray:
    draw = partial(labels_of_draw, result, result.fit_with(**dict(drawing.fit)))
    return run_part(draw, "Draw", drawing.n_draws, part, listener)


IMPUTATION = Study("imputation", Settings, Imputation, _impute)
METHOD_COMPARISON = Study("method comparison", Settings, Comparison, _compare)
DRAWS = Study(
    "multiple imputation", Drawing, np.ndarray, _draw, lambda asked: count_parts(asked.n_draws)
)
