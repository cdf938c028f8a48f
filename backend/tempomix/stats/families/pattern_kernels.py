"""The compiled loops of the `pattern` family. `size` is one over the dispersion."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.numerics.compilation import inlined, kernel
from tempomix.stats.numerics.kernels import BLOCK, digamma, exp, log, log_gamma, trigamma
from tempomix.stats.pooling import Pooled

_FIXED_POINT_STEPS = 2
_LARGEST_EXPONENT = 40.0


class Genes(NamedTuple):
    counts: FloatArray
    exposures: FloatArray
    dispersions: FloatArray
    amplitudes: FloatArray
    """(n_genes,)"""
    constants: FloatArray
    """(n_genes,) the part of the log density that no parameter changes."""


@kernel
def constants(pooled: Pooled) -> FloatArray:
    counts, exposures, _ = pooled
    totals = np.zeros(counts.shape[1])
    for c in range(len(counts)):
        for j in range(len(totals)):
            term = counts[c, j] * log(exposures[c, j]) - log_gamma(counts[c, j] + 1)
            totals[j] += term if counts[c, j] > 0 else 0.0
    return totals


@kernel
def log_densities(
    genes: Genes, curves: FloatArray, spread: float, out: FloatArray, start: int, stop: int
) -> float:
    """Fills these genes of `out`, which is (3, n_clusters, n_genes): log densities, exp(level) and
    the slope in the spread. Returns their approximate information about the spread."""
    n_clusters, n_groups = curves.shape
    densities, levels, spread_scores, spread_information = out[0], out[1], out[2], 0.0
    counts, exposures = np.empty((n_groups, BLOCK)), np.empty((n_groups, BLOCK))
    sizes, rates = np.empty((n_groups, BLOCK)), np.empty((n_groups, BLOCK))
    common, common_slope, slope = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    density, level, top, bottom = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    amplitudes, extra, growth = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    totals = np.empty(BLOCK)

    for first in range(start, stop, BLOCK):
        n = min(BLOCK, stop - first)
        own_amplitudes, own_constants = genes.amplitudes[first:], genes.constants[first:]
        for j in range(n):
            amplitudes[j], common[j], common_slope[j] = own_amplitudes[j], own_constants[j], 0.0
            extra[j], growth[j] = _stray(spread, amplitudes[j])
            totals[j] = 0.0
        for c in range(n_groups):
            own_counts, own_exposures = genes.counts[c, first:], genes.exposures[c, first:]
            dispersions = genes.dispersions[c, first:]
            for j in range(n):
                counts[c, j], exposures[c, j] = own_counts[j], own_exposures[j]
                sizes[c, j] = 1 / (dispersions[j] + extra[j])
                totals[j] += own_counts[j]
            for j in range(n):
                count, size = counts[c, j], sizes[c, j]
                common[j] += log_gamma(count + size) - log_gamma(size) + size * log(size)
                common_slope[j] += size**2 * (digamma(count + size) - digamma(size) + log(size) + 1)
                spread_information += (growth[j] * size * count / (size + count)) ** 2 / 2

        for k in range(n_clusters):
            for j in range(n):
                top[j], bottom[j] = totals[j], 0.0
            for c in range(n_groups):
                value = curves[k, c]
                for j in range(n):
                    rates[c, j] = exposures[c, j] * _response(amplitudes[j], value)
                    bottom[j] += rates[c, j]
            for step in range(_FIXED_POINT_STEPS + 1):
                for j in range(n):
                    level[j], top[j], bottom[j] = top[j] / bottom[j], 0.0, 0.0
                for c in range(n_groups if step < _FIXED_POINT_STEPS else 0):
                    for j in range(n):
                        damping = sizes[c, j] / (sizes[c, j] + level[j] * rates[c, j])
                        top[j] += damping * counts[c, j]
                        bottom[j] += damping * rates[c, j]

            for j in range(n):
                density[j], slope[j] = totals[j] * log(level[j]), 0.0
            for c in range(n_groups):
                value = curves[k, c]
                for j in range(n):
                    count, size, mean = counts[c, j], sizes[c, j], level[j] * rates[c, j]
                    log_total = log(size + mean)
                    density[j] += count * amplitudes[j] * value - (count + size) * log_total
                    slope[j] += size**2 * (log_total + (count + size) / (size + mean))
                    score, weight = _score_and_weight(count, mean, size)
                    top[j] += score
                    bottom[j] += weight
            # A last Newton step on the level, whose gain is added without another pass.
            out_densities, out_levels = densities[k, first:], levels[k, first:]
            out_scores = spread_scores[k, first:]
            for j in range(n):
                step_size = min(max(top[j] / bottom[j], -1.0), 1.0)
                out_densities[j] = common[j] + density[j] + top[j] * step_size / 2
                out_levels[j] = level[j] * exp(step_size)
                out_scores[j] = growth[j] * (slope[j] - common_slope[j])
    return spread_information


@kernel
def curve_sums(
    genes: Genes,
    curves: FloatArray,
    spread: float,
    levels: FloatArray,
    posteriors: FloatArray,
    start: int,
    stop: int,
) -> FloatArray:
    """Posterior-weighted slope and curvature in each curve's values, (2, n_clusters, n_groups)."""
    n_clusters, n_groups = curves.shape
    sums = np.zeros((2, n_clusters, n_groups))
    extra, sizes = np.empty(BLOCK), np.empty(BLOCK)
    for first in range(start, stop, BLOCK):
        n, amplitudes = min(BLOCK, stop - first), genes.amplitudes[first:]
        for j in range(n):
            extra[j] = _stray(spread, amplitudes[j])[0]
        for c in range(n_groups):
            counts, exposures = genes.counts[c, first:], genes.exposures[c, first:]
            dispersions = genes.dispersions[c, first:]
            for j in range(n):
                sizes[j] = 1 / (dispersions[j] + extra[j])
            for k in range(n_clusters):
                value, level, posterior = curves[k, c], levels[k, first:], posteriors[k, first:]
                total_score = total_weight = 0.0
                for j in range(n):
                    mean = level[j] * exposures[j] * _response(amplitudes[j], value)
                    score, weight = _score_and_weight(counts[j], mean, sizes[j])
                    total_score += posterior[j] * amplitudes[j] * score
                    total_weight += posterior[j] * amplitudes[j] ** 2 * weight
                sums[0, k, c] += total_score
                sums[1, k, c] += total_weight
    return sums


@kernel
def gene_derivatives(
    genes: Genes, curve: FloatArray, spread: float, levels: FloatArray, posteriors: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Derivatives in one curve's values and, in a last row, the spread.

    Returns each gene's slopes in the curve; couplings to the genes' levels, whose outer product
    is the information that profiling loses; and the information at fixed levels.
    """
    counts, exposures, dispersions, amplitudes, _ = genes
    n_groups, n_genes = counts.shape
    scores, couplings = np.empty((n_groups + 1, n_genes)), np.empty((n_groups + 1, n_genes))
    information = np.zeros((n_groups + 1, n_groups + 1))
    extra, growth = np.empty(n_genes), np.empty(n_genes)
    level_weights, level_crosses = np.zeros(n_genes), np.zeros(n_genes)
    for j in range(n_genes):
        extra[j], growth[j] = _stray(spread, amplitudes[j])
    for c in range(n_groups):
        value, own, cross, of_spread = curve[c], 0.0, 0.0, 0.0
        for j in range(n_genes):
            count, amplitude, size = counts[c, j], amplitudes[j], 1 / (dispersions[c, j] + extra[j])
            mean = levels[j] * exposures[c, j] * _response(amplitude, value)
            score, weight = _score_and_weight(count, mean, size)
            size_slope = -size * size * growth[j]
            size_bend = size_slope * (2 * size_slope / size + amplitude**2)
            mixed = -size_slope * score * mean / (size * (size + mean))
            first = digamma(count + size) - digamma(size) + log(size / (size + mean)) - score / size
            second = (
                trigamma(count + size) - trigamma(size) + (mean + score) / (size * (size + mean))
            )
            scores[c, j], couplings[c, j] = amplitude * score, amplitude * weight
            level_weights[j] += weight
            level_crosses[j] += mixed
            own += posteriors[j] * amplitude**2 * weight
            cross += posteriors[j] * amplitude * mixed
            of_spread -= posteriors[j] * (second * size_slope**2 + first * size_bend)
        information[c, c], information[c, -1], information[-1, c] = own, cross, cross
        information[-1, -1] += of_spread
    for j in range(n_genes):
        couplings[n_groups, j] = level_crosses[j]
        level_weights[j] = np.sqrt(posteriors[j] / level_weights[j])
    for c in range(n_groups + 1):
        for j in range(n_genes):
            couplings[c, j] *= level_weights[j]
    return scores, couplings, information


@inlined
def _response(amplitude: float, value: float) -> float:
    return exp(min(amplitude * value, 5 * _LARGEST_EXPONENT))


@inlined
def _stray(spread: float, amplitude: float) -> tuple[float, float]:
    """The dispersion that straying from the curve adds, and its slope in the spread."""
    factor = exp(min(spread * amplitude**2, _LARGEST_EXPONENT))
    return max(factor - 1, 0.0), factor * amplitude**2


@inlined
def _score_and_weight(count: float, mean: float, size: float) -> tuple[float, float]:
    """The slope of the log probability in the log mean, and minus its second derivative."""
    inverse = 1 / (size + mean)
    return size * (count - mean) * inverse, size * mean * (size + count) * inverse * inverse
