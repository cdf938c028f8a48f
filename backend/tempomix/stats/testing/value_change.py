"""Whether a gene changes, for values on a log-like scale: the moderated F test (Smyth 2004)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.gaps import Gaps, complete
from tempomix.stats.numerics.profiles import directions, observed_mean
from tempomix.stats.testing.change import (
    Change,
    batch_contrasts,
    batches_stand_out,
    course_predictors,
    moderate,
)

_RIDGE = 1e-10
_GENES_FOR_PAIRS = 500
_CHANCE_OF_A_CLOSE_PAIR = 0.05
_MOST_EXCESS_OF_NOISE = 0.4


class _LeastSquares(NamedTuple):
    coefficients: FloatArray
    squares: FloatArray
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
        self.gaps = Gaps.of(self.scaled, np.isnan(self.values))

    def batches_matter(self, batches: IntArray) -> bool:
        contrasts = batch_contrasts(self.course, batches)
        if not contrasts.size or self.design.n_groups == len(batches):
            return False
        without, within = self._regress(self.course), self._regress(self.course, contrasts)
        return batches_stand_out(
            without.squares, within.squares, within.residual_df, contrasts.shape[1]
        )

    def run(self, batches: IntArray | None = None) -> Change:
        ones = np.ones((len(self.values), 1))
        contrasts = ones[:, :0] if batches is None else batch_contrasts(self.course, batches)
        flat, full = self._regress(ones, contrasts), self._regress(self.course, contrasts)
        variances, df = moderate(full.squares, full.residual_df, self.means)
        test_df = np.maximum(flat.residual_df - full.residual_df, 1)
        f = np.maximum(flat.squares - full.squares, 0) / test_df / variances
        effects = (contrasts - contrasts.mean(axis=0)) @ full.coefficients[self.course.shape[1] :]
        effects = effects * self.unit if contrasts.size else None
        return Change(variances * self.unit**2, special.fdtrc(test_df, df, f), effects)

    def _regress(self, *blocks: FloatArray) -> _LeastSquares:
        """Filling each gap with the value that leaves it no residual is the same as dropping it."""
        predictors = np.hstack(blocks)
        solver, identity = np.linalg.pinv(predictors), np.eye(len(predictors))
        values, leftover = self.scaled, identity - predictors @ solver
        df = np.full(values.shape[1], np.trace(leftover).round())
        if len(self.gaps.genes):
            shifts, pivots, _ = complete(self.gaps, 0 * identity[0], leftover + _RIDGE * identity)
            values = self.gaps.shifted(values, shifts)
            # A gap that takes a coefficient with it, as the last of a group does, costs nothing.
            df[self.gaps.genes] -= self.gaps.per_gene(1.0 * (pivots > np.sqrt(_RIDGE)))
        return _LeastSquares(solver @ values, ((leftover @ values) ** 2).sum(axis=0), df)


def resembles_noise(profiles: FloatArray) -> bool:
    """Whether hardly more pairs of these (n_genes, n_groups) are alike than chance would make."""
    n_groups = profiles.shape[1]
    rows = directions(profiles[:: -(-len(profiles) // _GENES_FOR_PAIRS)])
    # The correlation of two noise profiles, moved to run from 0 to 1, has a beta distribution.
    shape = (n_groups - 2) / 2
    close = 2 * special.betaincinv(shape, shape, 1 - _CHANCE_OF_A_CLOSE_PAIR) - 1
    found = (np.count_nonzero(rows @ rows.T > close) - len(rows)) / 2
    expected = _CHANCE_OF_A_CLOSE_PAIR * len(rows) * (len(rows) - 1) / 2
    return bool(found - expected <= max(_MOST_EXCESS_OF_NOISE * expected, 4 * np.sqrt(expected)))
