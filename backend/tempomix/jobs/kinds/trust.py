"""Refits for stability, and merging or splitting clusters."""

from functools import partial

import numpy as np
from pydantic import BaseModel

from tempomix.analysis.exploring.editing import apply_edit
from tempomix.analysis.exploring.stability import refit_labels
from tempomix.analysis.reporting.record import FitName
from tempomix.analysis.result import Edit, Listener, Progress, Result
from tempomix.jobs.kind import Derivation, Study
from tempomix.stats.threads import thread_pool

_REFITS_PER_PART = 4


class Resampling(BaseModel):
    fit: FitName
    n_resamples: int

    @property
    def n_parts(self) -> int:
        return -(-self.n_resamples // _REFITS_PER_PART)


def _refit(result: Result, resampling: Resampling, part: int, listener: Listener) -> np.ndarray:
    fit = result.fit_with(resampling.fit.n_clusters, resampling.fit.covariance)
    numbers = range(resampling.n_resamples)[part * _REFITS_PER_PART :][:_REFITS_PER_PART]
    refits: list[np.ndarray] = []

    def checkpoint() -> None:
        message = f"Refit {numbers[0] + len(refits) + 1} of {resampling.n_resamples}"
        listener(Progress(len(refits) / len(numbers), message))

    with thread_pool() as threads:
        for labels in threads.map(lambda n: refit_labels(result, fit, n, checkpoint), numbers):
            refits.append(labels)  # one by one, for the checkpoint to count
    return np.array(refits)


def _edit(result: Result, edit: Edit, listener: Listener) -> Result:
    return apply_edit(result, edit, partial(listener, Progress(0.5, "Fitting the edited clusters")))


STABILITY = Study("stability", Resampling, np.ndarray, _refit, lambda asked: asked.n_parts)
EDIT = Derivation("edit", Edit, _edit)
