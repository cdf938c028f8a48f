"""Whether a gene changes, for values on a log-like scale: the moderated F test (Smyth 2004)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.gaps import Gaps, complete
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.testing.change import (
    Change,
    batches_stand_out,
    course_predictors,
    moderate,
)
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.stats.testing.nested import NestedTest, batch_contrasts
from tempomix.stats.testing.unreplicated import SharedCourses

_RIDGE = 1e-10


class _LeastSquares(NamedTuple):
    coefficients: FloatArray
    deviances: FloatArray
    """Sums of squared residuals."""
    residual_df: FloatArray


@dataclass
class ValueChangeTest:
    """In its `Change`, dispersions are variances and effects are added to the values."""

    values: FloatArray
    """(n_samples, n_genes), NaN where missing. No gene is constant."""
    design: Design

    def __post_init__(self) -> None:
        self.course = course_predictors(self.design)
        self.means = observed_mean(self.values, axis=0)
        centred = np.nan_to_num(self.values - self.means)
        self.unit = float(np.sqrt(np.median((centred**2).mean(axis=0))))
        self.scaled: FloatArray = centred / self.unit
        self.missing = np.isnan(self.values)

    def batches_matter(self, batches: IntArray) -> bool:
        contrasts = batch_contrasts(self.course, batches)
        if not contrasts.size or not self.design.is_replicated:
            return False
        without, within = (
            self._regress([self.course], contrasts[:, :0]),
            self._regress([self.course], contrasts),
        )
        return batches_stand_out(
            without.deviances, within.deviances, within.residual_df, contrasts.shape[1]
        )

    def run(self, batches: IntArray | None = None) -> Change:
        ones = np.ones((len(self.values), 1))
        contrasts = ones[:, :0] if batches is None else batch_contrasts(self.course, batches)
        courses, shared = [self.course], None
        if not self.design.is_replicated:
            shared = SharedCourses(self.values / self.unit, self.design, self.course, contrasts)
            courses = shared.predictors
        flat, full = self._regress([ones], contrasts), self._regress(courses, contrasts)
        least_df = shared.least_prior_df if shared else 0.0
        variances, df = moderate(full.deviances, full.residual_df, self.means, least_df)
        if shared:  # These values may be on any scale, so the median gene stands for the quirks.
            variances = np.maximum(variances, np.median(variances))
        test_df = np.maximum(flat.residual_df - full.residual_df, 1)
        f = np.maximum(flat.deviances - full.deviances, 0) / test_df / variances
        p_values = special.fdtrc(test_df, df, f)
        q_values = shared.q_values(p_values) if shared else benjamini_hochberg(p_values)
        effects = (contrasts - contrasts.mean(axis=0)) @ full.coefficients[courses[0].shape[1] :]
        effects = effects * self.unit if contrasts.size else None

        def refit(course: FloatArray, contrasts: FloatArray) -> _LeastSquares:
            return self._regress([course], contrasts)

        nested = NestedTest(self.design, batches, contrasts, refit, full, variances, df)
        return Change(variances * self.unit**2, p_values, q_values, effects, nested.terms())

    def _regress(self, courses: list[FloatArray], contrasts: FloatArray) -> _LeastSquares:
        """The genes are cut into one fold for each of the courses."""
        folds = (np.array_split(each, len(courses), axis=1) for each in (self.scaled, self.missing))
        fits = [
            _least_squares(np.hstack([course, contrasts]), values, missing)
            for course, values, missing in zip(courses, *folds, strict=True)
        ]
        return _LeastSquares(*(np.hstack(field) for field in zip(*fits, strict=True)))


def _least_squares(predictors: FloatArray, values: FloatArray, missing: BoolArray) -> _LeastSquares:
    """Filling each gap with the value that leaves it no residual is the same as dropping it."""
    solver, identity = np.linalg.pinv(predictors), np.eye(len(predictors))
    gaps, leftover = Gaps.of(values, missing), identity - predictors @ solver
    df = np.full(values.shape[1], np.trace(leftover).round())
    if len(gaps.genes):
        shifts, pivots, _ = complete(gaps, 0 * identity[0], leftover + _RIDGE * identity)
        values = gaps.shifted(values, shifts)
        # A gap that takes a coefficient with it, as the last of a group does, costs nothing.
        df[gaps.genes] -= gaps.per_gene(1.0 * (pivots > np.sqrt(_RIDGE)))
    return _LeastSquares(solver @ values, ((leftover @ values) ** 2).sum(axis=0), df)
