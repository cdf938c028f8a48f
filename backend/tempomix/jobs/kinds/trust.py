"""Refits for stability, and merging or splitting clusters."""

from functools import partial

import numpy as np
from pydantic import BaseModel

from tempomix.analysis.exploring.editing import apply_edit
from tempomix.analysis.exploring.stability import refit_labels
from tempomix.analysis.reporting.record import FitName
from tempomix.analysis.result import Edit, Result
from tempomix.jobs.kind import Derivation, Study
from tempomix.jobs.repeats import count_parts, run_part
from tempomix.progress import Listener, Progress


class Resampling(BaseModel):
    fit: FitName
    n_resamples: int


def _refit(result: Result, resampling: Resampling, part: int, listener: Listener) -> np.ndarray:
    refit = partial(refit_labels, result, result.fit_with(**dict(resampling.fit)))
    return run_part(refit, "Refit", resampling.n_resamples, part, listener)


def _edit(result: Result, edit: Edit, listener: Listener) -> Result:
    return apply_edit(result, edit, partial(listener, Progress(0.5, "Fitting the edited clusters")))


STABILITY = Study(
    "stability", Resampling, np.ndarray, _refit, lambda asked: count_parts(asked.n_resamples)
)
EDIT = Derivation("edit", Edit, _edit)
