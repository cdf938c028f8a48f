"""A negative-binomial regression for every gene, fitted a block of genes at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.kernels import add_multiple, exp, log, solve_each
from tempomix.stats.numerics.threads import over_genes

_LANES = 64
_GENES_PER_TASK = 32 * _LANES
_MOST_STEPS = 25
_LONGEST_STEP = 2.0
_GAIN_THAT_IS_ENOUGH = 0.01
_RIDGE = 1e-6
_FITTED_ZERO = 0.03


class Regression(NamedTuple):
    """Genes are on the last axis."""

    coefficients: FloatArray
    deviances: FloatArray
    residual_df: FloatArray
    """Cells fitted as zero are fitted exactly, and add nothing."""
    moment_dispersions: FloatArray
    """Noisy, unbiased to first order, and at times negative."""


class _Model(NamedTuple):
    size_factors: FloatArray
    predictors: FloatArray
    linked: BoolArray
    penalties: FloatArray


def regress(
    counts: FloatArray,
    size_factors: FloatArray,
    predictors: FloatArray,
    dispersions: FloatArray,
    penalties: FloatArray | None = None,
) -> Regression:
    """`counts` is (n_samples, n_genes), NaN where missing; `predictors` has a row per sample.

    A coefficient's penalty is the precision of a normal prior that draws it towards 0.
    """
    n_genes, n_predictors = counts.shape[1], predictors.shape[1]
    linked = (predictors != 0).T @ (predictors != 0)
    for column in range(n_predictors):  # what elimination fills in
        later = np.flatnonzero(linked[column + 1 :, column]) + column + 1
        linked[later[:, None], later] = True
    penalties = np.zeros(n_predictors) if penalties is None else penalties
    model = _Model(size_factors, np.ascontiguousarray(predictors), linked, penalties)
    fitted = np.empty((n_predictors + 3, n_genes))

    over_genes(partial(_regress, counts, model, dispersions, fitted), n_genes, _GENES_PER_TASK)
    return Regression(fitted[:-3], fitted[-3], fitted[-2], fitted[-1])


@kernel
def _regress(
    all_counts: FloatArray,
    model: _Model,
    all_dispersions: FloatArray,
    fitted: FloatArray,
    start: int,
    stop: int,
) -> None:
    n_samples, n_predictors = model.predictors.shape
    counts, means = np.empty((n_samples, _LANES)), np.empty((n_samples, _LANES))
    curvatures = np.empty((n_predictors, n_predictors, _LANES))
    dispersions, summary = np.empty(_LANES), np.empty((3, _LANES))
    for first in range(start, stop, _LANES):
        # A short last block is padded with copies of its last gene.
        for j in range(_LANES):
            dispersions[j] = all_dispersions[min(first + j, stop - 1)]
        for s in range(n_samples):
            for j in range(_LANES):
                counts[s, j] = all_counts[s, min(first + j, stop - 1)]
        coefficients = _newton(counts, model, dispersions, means, curvatures)
        _summarize(counts, means, dispersions, curvatures, summary)
        for a in range(n_predictors + 3):
            source = coefficients[a] if a < n_predictors else summary[a - n_predictors]
            for j in range(min(_LANES, stop - first)):
                fitted[a, first + j] = source[j]


@kernel
def _newton(
    counts: FloatArray,
    model: _Model,
    dispersions: FloatArray,
    means: FloatArray,
    curvatures: FloatArray,
) -> FloatArray:
    """Returns the coefficients, and leaves the fitted means and the pivots in the last two."""
    size_factors, predictors, linked, penalties = model
    n_samples, n_predictors = predictors.shape
    coefficients, steps = np.zeros((n_predictors, _LANES)), np.empty((n_predictors, _LANES))
    slopes = np.empty((n_predictors, _LANES))
    scores, weights = np.empty(_LANES), np.empty(_LANES)
    gains, longest = np.empty(_LANES), np.empty(_LANES)
    for s in range(n_samples):
        for j in range(_LANES):
            means[s, j] = counts[s, j] + 0.2

    for step in range(_MOST_STEPS):
        slopes[:] = 0.0
        for a in range(n_predictors):
            add_multiple(slopes[a], -penalties[a], coefficients[a])
            for b in range(a + 1):
                if linked[a, b]:
                    curvatures[a, b, :] = _RIDGE + penalties[a] if a == b else 0.0
        for s in range(n_samples):
            factor = size_factors[s]
            for j in range(_LANES):
                count, mean = counts[s, j], means[s, j]
                damping = 1 / (1 + dispersions[j] * mean)
                # The greater of the observed and the expected curvature, so as not to overshoot.
                weight = mean * (1 + dispersions[j] * max(count, mean)) * damping * damping
                scores[j] = (count - mean) * damping if count >= 0 else 0.0
                weights[j] = weight if count >= 0 else 0.0
            if step == 0:  # regress the log counts themselves, for a start
                for j in range(_LANES):
                    scores[j] += weights[j] * log(means[s, j] / factor) if weights[j] > 0 else 0.0
            for a in range(n_predictors):
                if predictors[s, a] != 0:
                    add_multiple(slopes[a], predictors[s, a], scores)
                    for b in range(a + 1):
                        if predictors[s, b] != 0:
                            add_multiple(
                                curvatures[a, b], predictors[s, a] * predictors[s, b], weights
                            )

        steps[:] = 0.0
        for a in range(n_predictors):
            add_multiple(steps[a], 1.0, slopes[a])
        solve_each(curvatures, steps, linked)
        gains[:], longest[:] = 0.0, _LONGEST_STEP
        for a in range(n_predictors):
            for j in range(_LANES):
                gains[j] += steps[a, j] * slopes[a, j]
                longest[j] = max(longest[j], abs(steps[a, j]) if step else 0.0)
        for a in range(n_predictors):
            for j in range(_LANES):
                coefficients[a, j] += steps[a, j] * _LONGEST_STEP / longest[j]
        for s in range(n_samples):
            scores[:], factor = 0.0, size_factors[s]
            for a in range(n_predictors):
                if predictors[s, a] != 0:
                    add_multiple(scores, predictors[s, a], coefficients[a])
            for j in range(_LANES):
                means[s, j] = factor * exp(min(max(scores[j], -50.0), 50.0))
        if step and gains.max() < _GAIN_THAT_IS_ENOUGH:
            break
    return coefficients


@kernel
def _summarize(
    counts: FloatArray,
    means: FloatArray,
    dispersions: FloatArray,
    pivots: FloatArray,
    summary: FloatArray,
) -> None:
    deviances, seen, zeros = np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES)
    squares, poisson, scale = np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES)
    for s in range(len(counts)):
        for j in range(_LANES):
            count, mean, size = counts[s, j], means[s, j], 1 / dispersions[j]
            deviance = count * log(max(count, 1e-9) / mean)
            deviance -= (count + size) * log((count + size) / (mean + size))
            deviances[j] += 2 * deviance if count >= 0 else 0.0
            informative = count > 0 or (count == 0 and mean > _FITTED_ZERO)
            weight = (size / (size + mean)) ** 2 if informative else 0.0
            seen[j] += informative
            zeros[j] += count == 0 and not informative
            squares[j] += weight * (count - mean) ** 2 if informative else 0.0
            poisson[j] += weight * mean
            scale[j] += weight * mean * mean
    for j in range(_LANES):
        df = seen[j]
        for a in range(len(pivots)):
            # A coefficient that only fitted zeros speak for has used up no informative cell.
            df -= pivots[a, a, j] > (3 * _FITTED_ZERO if zeros[j] else 1000 * _RIDGE)
        summary[0, j], summary[1, j] = max(deviances[j], 0.0), max(df, 0.0)
        summary[2, j] = (squares[j] * seen[j] / df - poisson[j]) / scale[j] if df > 0 else np.nan
