"""Each gene's dispersion and batch effects, and a quasi-likelihood F test of whether it changes.

The test follows Lund et al. (2012): deviances at a dispersion trend, whose gene-by-gene excess
is shrunk by empirical Bayes (Smyth 2004).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.curves import curve_basis
from tempomix.stats.design import Design
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.stats.testing.nested import NestedTest, Terms, batch_contrasts
from tempomix.stats.testing.regression import Regression, regress
from tempomix.stats.testing.unreplicated import QUIRK, SharedCourses

_FIRST_DISPERSION = 0.05
_DISPERSION_RANGE = (1e-4, 5.0)
_GENES_FOR_A_TREND = 4000
_MOST_PRIOR_DF = 100.0
PRIOR_COUNT = 5
"""Added before a log, so that the counting noise of low genes does not pass for movement."""
_BATCH_PRECISION = 0.3
_LEAST_F_OF_A_REAL_BATCH = 1.3


class Change(NamedTuple):
    dispersions: FloatArray
    p_values: FloatArray
    q_values: FloatArray
    """All NaN if the data cannot tell change from noise."""
    effects: FloatArray | None
    """(n_samples, n_genes) of each sample's batch, if there were any to tell apart."""
    terms: Terms


def offsets_of(size_factors: FloatArray, effects: FloatArray | None) -> FloatArray:
    """From a rate to a count: (n_samples, 1) or, with batch effects, (n_samples, n_genes)."""
    offsets = size_factors[:, None]
    return offsets if effects is None else offsets * effects / effects.mean(axis=0)


class Tester(Protocol):
    def batches_matter(self, batches: IntArray) -> bool: ...

    def run(self, batches: IntArray | None = None) -> Change: ...


@dataclass
class ChangeTest:
    counts: FloatArray
    """(n_samples, n_genes), NaN where missing. Every gene has a count above 0."""
    means: FloatArray
    """(n_genes,) mean normalised counts."""
    size_factors: FloatArray
    design: Design

    def __post_init__(self) -> None:
        self.course = course_predictors(self.design)
        self.no_batches = np.empty((len(self.counts), 0))
        every = -(-len(self.means) // _GENES_FOR_A_TREND)
        self.sample = np.ascontiguousarray(self.counts[:, ::every])
        self.sample_means = self.means[::every]

    def batches_matter(self, batches: IntArray) -> bool:
        """Whether the typical gene differs between these batches by more than its noise."""
        contrasts = batch_contrasts(self.course, batches)
        if not contrasts.size or not self.design.is_replicated:
            return False
        dispersions = self._trend(self.sample_means, [self.course], contrasts)
        without = self._regress(self.sample, [self.course], self.no_batches, dispersions)
        within = self._regress(self.sample, [self.course], contrasts, dispersions)
        return batches_stand_out(
            without.deviances, within.deviances, within.residual_df, contrasts.shape[1]
        )

    def run(self, batches: IntArray | None = None) -> Change:
        contrasts = self.no_batches if batches is None else batch_contrasts(self.course, batches)
        courses, shared = [self.course], None
        if not self.design.is_replicated:
            logs = np.log(self.counts / self.size_factors[:, None] + PRIOR_COUNT)
            shared = SharedCourses(logs, self.design, self.course, contrasts)
            courses = shared.predictors
        n_predictors = courses[0].shape[1]
        trend = self._trend(self.means, courses, contrasts)
        flat = self._regress(self.counts, [np.ones((len(self.counts), 1))], contrasts, trend)
        full = self._regress(self.counts, courses, contrasts, trend)

        least_df = shared.least_prior_df if shared else 0.0
        excess, df = moderate(full.deviances, full.residual_df, np.log(self.means), least_df)
        # No gene is steadier than counting allows.
        variances = np.maximum(excess, 1 / (1 + trend * self.means))
        if shared:
            variances += QUIRK**2 / (trend + 1 / self.means)
        test_df = np.minimum(self._groups_observed(), n_predictors) - 1
        explained = np.maximum(flat.deviances - full.deviances, 0)
        f = explained / np.maximum(test_df, 1) / variances
        p_values = np.where(test_df > 0, special.fdtrc(np.maximum(test_df, 1), df, f), 1.0)
        q_values = shared.q_values(p_values) if shared else benjamini_hochberg(p_values)

        effects = None
        if contrasts.size:
            effects = np.exp(np.clip(contrasts @ full.coefficients[n_predictors:], -10, 10))

        def refit(course: FloatArray, contrasts: FloatArray) -> Regression:
            return self._regress(self.counts, [course], contrasts, trend)

        nested = NestedTest(self.design, batches, contrasts, refit, full, variances, df)
        dispersions = np.clip(trend * excess, *_DISPERSION_RANGE)
        return Change(dispersions, p_values, q_values, effects, nested.terms())

    def _trend(
        self, means: FloatArray, courses: list[FloatArray], contrasts: FloatArray
    ) -> FloatArray:
        """The typical dispersion of a gene with each of these means."""
        first = np.full(len(self.sample_means), _FIRST_DISPERSION)
        moments = self._regress(self.sample, courses, contrasts, first).moment_dispersions
        known = np.isfinite(moments)
        if not known.any():
            return np.full(len(means), _FIRST_DISPERSION)
        trend = _running_mean(np.log(self.sample_means[known]), moments[known], np.log(means), 0.02)
        return np.clip(trend, *_DISPERSION_RANGE)

    def _regress(
        self,
        counts: FloatArray,
        courses: list[FloatArray],
        contrasts: FloatArray,
        dispersions: FloatArray,
    ) -> Regression:
        """The genes are cut into one fold for each of the courses."""
        # Where gaps leave a batch only its zeros, an unpenalised effect would run off to infinity.
        penalties = np.repeat([0, _BATCH_PRECISION], [courses[0].shape[1], contrasts.shape[1]])
        folds = (np.array_split(each, len(courses), axis=-1) for each in (counts, dispersions))
        fits = [
            regress(
                np.ascontiguousarray(fold),
                self.size_factors,
                np.hstack([course, contrasts]),
                own,
                penalties,
            )
            for course, fold, own in zip(courses, *folds, strict=True)
        ]
        return Regression(*(np.hstack(field) for field in zip(*fits, strict=True)))

    def _groups_observed(self) -> IntArray:
        observed, groups = ~np.isnan(self.counts), self.design.group_of_sample
        return np.sum(
            [observed[groups == c].any(axis=0) for c in range(self.design.n_groups)], axis=0
        )


def course_predictors(design: Design) -> FloatArray:
    """A mean for each group or, with no replicates, a smooth curve from which to tell batches."""
    if design.is_replicated:
        return np.eye(design.n_groups)[design.group_of_sample]
    # People sample densely where change is fast, so the curve is smooth in the rank of time.
    ranks = np.unique(design.group_times, return_inverse=True)[1].astype(float)
    basis = curve_basis(replace(design, group_times=ranks), "spline", design.n_times // 2)
    return basis.at_groups[design.group_of_sample]


def batches_stand_out(
    without: FloatArray, within: FloatArray, residual_df: FloatArray, n_contrasts: int
) -> bool:
    """From each gene's deviance without and with the batches: is the median F above chance's?"""
    usable = (residual_df > 0) & (within > 0)
    df = residual_df[usable]
    if len(df) < 50:
        return False
    f = (without - within)[usable] / n_contrasts / (within[usable] / df)
    by_chance = special.fdtri(n_contrasts, np.median(df), 0.5)
    return bool(np.median(f) > _LEAST_F_OF_A_REAL_BATCH * by_chance)


def moderate(
    deviances: FloatArray, residual_df: FloatArray, covariate: FloatArray, least_prior_df: float
) -> tuple[FloatArray, FloatArray]:
    """Each gene's variance, shrunk to a trend in the covariate, and its degrees of freedom."""
    known = residual_df > 0
    if np.count_nonzero(known) < 2:
        return np.ones(len(known)), np.full(len(known), _MOST_PRIOR_DF / 10)
    df = residual_df[known]
    distinct_halves, position = np.arange(1, df.max() + 1) / 2, df.astype(int) - 1
    bias = (special.digamma(distinct_halves) - np.log(distinct_halves))[position]
    logs = np.log(np.maximum(deviances[known] / df, 1e-4)) - bias
    expected = _running_mean(covariate[known], logs, covariate, 0)

    # The log variance of a gene with few degrees of freedom is too noisy to say much about this.
    by_chance = special.polygamma(1, distinct_halves)[position]
    unexplained = np.average((logs - expected[known]) ** 2 - by_chance, weights=df**2)
    halves = np.geomspace(min(_MOST_PRIOR_DF, df.sum()) / 2, 0.25, 100)
    half = max(np.interp(unexplained, special.polygamma(1, halves), halves), least_prior_df / 2)
    prior = np.exp(expected + special.digamma(half) - np.log(half))
    total_df = 2 * half + residual_df
    return (2 * half * prior + np.where(known, deviances, 0)) / total_df, total_df


def _running_mean(x: FloatArray, y: FloatArray, at: FloatArray, trimmed: float) -> FloatArray:
    """Interpolate the means of bins of x, each with a share of its extremes pulled in."""
    n_bins = np.clip(len(x) // 150, 1, 20)
    size = len(x) // n_bins
    bins = np.argsort(x)[len(x) - n_bins * size :].reshape(n_bins, size)
    values, cut = np.sort(y[bins], axis=1), int(trimmed * size)
    values = np.clip(values, values[:, [cut]], values[:, [-1 - cut]])
    return np.interp(at, x[bins].mean(axis=1), values.mean(axis=1))
