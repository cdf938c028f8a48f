"""Tests of time, of condition and of their interaction: one F test of nested designs.

Each hypothesis is a simpler design. Its loss of fit is held against the full design, which has a
mean for each group, on the scale of the variances that the test of change has already moderated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import SHARED, Design


class Residuals(Protocol):
    @property
    def deviances(self) -> FloatArray: ...

    @property
    def residual_df(self) -> FloatArray: ...


class Terms(NamedTuple):
    """P-values with genes on the last axis, NaN where the data cannot tell."""

    time: FloatArray | None
    """Against a flat curve in every condition. None if that is just the test of change."""
    condition: FloatArray
    """Against one curve for all conditions."""
    interaction: FloatArray
    """Against parallel curves. A shared start belongs to no condition, and has no say in this."""
    against_reference: FloatArray
    """(n_conditions - 1, n_genes) against having the curve of condition 0."""
    is_confounded: bool = False
    """Whether batches can explain some differences between conditions, which then do not count."""


@dataclass(frozen=True)
class NestedTest:
    design: Design
    batches: IntArray | None
    contrasts: FloatArray
    """The predictors for batches in the full design."""
    regress: Callable[[FloatArray, FloatArray], Residuals]
    """Fits every gene to the predictors of a course and those of batches."""
    full: Residuals
    variances: FloatArray
    df: FloatArray
    """Of the variances."""

    def terms(self) -> Terms:
        design, untested = self.design, np.full(len(self.variances), np.nan)
        conditions, n_others = design.group_conditions, design.n_conditions - 1
        # Flat curves that start from one point are one flat line, which was tested already.
        is_one_line = not n_others or SHARED in conditions
        if not n_others or not design.is_replicated:
            nothing = np.tile(untested, (n_others, 1))
            return Terms(None if is_one_line else untested, untested, untested, nothing)

        by_time, by_condition = self._indicators(design.group_times), self._indicators(conditions)
        time = None if is_one_line else self._against(by_condition, self.contrasts)
        condition = self._beyond_batches(by_time)
        interaction = self._beyond_batches(np.hstack([by_time, by_condition[:, -n_others:]]))
        pairs = [condition]
        if n_others > 1:
            pairs = [self._beyond_batches(self._as_reference(c)) for c in range(1, n_others + 1)]
        is_confounded = self._contrasts_for(by_time).shape[1] > self.contrasts.shape[1]
        return Terms(time, condition, interaction, np.array(pairs), is_confounded)

    def _indicators(self, label_of_group: np.ndarray) -> FloatArray:
        labels = label_of_group[self.design.group_of_sample]
        return (labels[:, None] == np.unique(labels)).astype(float)

    def _as_reference(self, condition: int) -> FloatArray:
        """The design in which this condition and the reference are one."""
        conditions = self.design.group_conditions
        merged = np.where(conditions == condition, 0, conditions)
        return self._indicators(Design.of_samples(self.design.group_times, merged).group_of_sample)

    def _beyond_batches(self, course: FloatArray) -> FloatArray:
        """Where each condition has its own donors, their levels are no evidence of a difference."""
        return self._against(course, self._contrasts_for(course))

    def _contrasts_for(self, course: FloatArray) -> FloatArray:
        return self.contrasts if self.batches is None else batch_contrasts(course, self.batches)

    def _against(self, course: FloatArray, contrasts: FloatArray) -> FloatArray:
        n_full = self.design.n_groups + self.contrasts.shape[1]
        n_dropped = n_full - np.linalg.matrix_rank(course.T @ course, hermitian=True)
        n_dropped -= contrasts.shape[1]
        if n_dropped < 1:
            return np.full(len(self.variances), np.nan)
        simpler = self.regress(course, contrasts)
        # A gene that lacks whole groups has fewer differences to test.
        test_df = np.minimum(simpler.residual_df - self.full.residual_df, n_dropped)
        test_df = np.where(test_df > 0, test_df, np.nan)
        f = np.maximum(simpler.deviances - self.full.deviances, 0) / test_df / self.variances
        return special.fdtrc(test_df, self.df, f)


def batch_contrasts(course: FloatArray, batches: IntArray) -> FloatArray:
    """Predictors for the differences between batches that the time course cannot explain."""
    indicators = (batches[:, None] == np.unique(batches)).astype(float)
    unexplained = indicators - course @ np.linalg.lstsq(course, indicators)[0]
    _, lengths, directions = np.linalg.svd(unexplained, full_matrices=False)
    return indicators @ directions[lengths > 1e-6].T
