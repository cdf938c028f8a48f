"""The compiled loops of the `level` family. A size of infinity stands for the Poisson."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.numerics.compilation import inlined, kernel
from tempomix.stats.numerics.kernels import digamma, exp, log, log_gamma, solve_each, trigamma

_NEGLIGIBLE_POSTERIOR = 1e-10
_LARGEST_LOG_MEAN = 60.0
_LONGEST_STEP = 2.0
_NEWTON_STEPS = 30
_GAIN_PER_COUNT_THAT_IS_ENOUGH = 1e-4


class CountTable(NamedTuple):
    codes: IntArray
    """(n_genes, n_samples) positions in `values`."""
    values: FloatArray
    """The distinct counts. Position 0 stands for a missing cell, and holds 0."""
    log_factorials: FloatArray
    """(n_genes,)"""
    log_size_factors: FloatArray
    basis: FloatArray


class Sums(NamedTuple):
    """Posterior-weighted, with a row for each cluster."""

    observed: FloatArray
    """(n_clusters, n_samples)"""
    counts: FloatArray
    """(n_clusters, n_samples)"""
    histograms: FloatArray
    """(n_clusters, n_values)"""


@kernel
def tabulate(counts: FloatArray, log_size_factors: FloatArray, basis: FloatArray) -> CountTable:
    """`counts` is (n_samples, n_genes)."""
    n_samples, n_genes = counts.shape
    codes = np.zeros((n_genes, n_samples), np.uint32)
    values, log_factorials = np.zeros(counts.size + 1), np.zeros(n_genes)
    # A direct look-up serves all but the rare huge counts, which each get a position of their own.
    known, n_values = np.zeros(min(16 * counts.size, 1 << 20), np.uint32), 1
    for j in range(n_genes):
        for s in range(n_samples):
            count = counts[s, j]
            if count >= 0:
                listed = count < len(known) and count == int(count)
                code = known[int(count)] if listed else 0
                if code == 0:
                    code, values[n_values] = n_values, count
                    n_values += 1
                    if listed:
                        known[int(count)] = code
                codes[j, s] = code
    for s in range(n_samples):
        for j in range(n_genes):
            log_factorials[j] += log_gamma(counts[s, j] + 1) if counts[s, j] > 1 else 0.0
    return CountTable(codes, values[:n_values].copy(), log_factorials, log_size_factors, basis)


@kernel
def log_densities(table: CountTable, components: FloatArray) -> FloatArray:
    codes, values = table.codes, table.values
    n_genes, n_samples = codes.shape
    n_clusters = len(components)
    slopes, intercepts = np.empty((n_clusters, n_samples)), np.empty((n_clusters, n_samples))
    gammas = np.zeros((n_clusters, len(values)))
    for k in range(n_clusters):
        means, size = _means_and_size(table, components[k])
        for s in range(n_samples):
            slopes[k, s], intercepts[k, s] = _linear_terms(means[s], size)
        if size < np.inf:
            for v in range(len(values)):
                gammas[k, v] = log_gamma(values[v] + size) - log_gamma(size)

    densities = np.empty((n_clusters, n_genes))
    counts, observed = np.empty(n_samples), np.empty(n_samples)
    for j in range(n_genes):
        _look_up(codes, values, j, counts, observed)
        for k in range(n_clusters):
            total = -table.log_factorials[j]
            for s in range(n_samples):
                total += counts[s] * slopes[k, s] + observed[s] * intercepts[k, s]
                total += gammas[k, codes[j, s]]
            densities[k, j] = total
    return densities


@kernel
def weighted_sums(table: CountTable, posteriors: FloatArray) -> Sums:
    codes, values = table.codes, table.values
    n_genes, n_samples = codes.shape
    n_clusters = len(posteriors)
    seen, totals = np.zeros((n_clusters, n_samples)), np.zeros((n_clusters, n_samples))
    histograms = np.zeros((n_clusters, len(values)))
    for k in range(n_clusters):
        for j in range(n_genes):
            weight = posteriors[k, j]
            if weight > _NEGLIGIBLE_POSTERIOR:
                for s in range(n_samples):
                    code = codes[j, s]
                    seen[k, s] += weight * (code > 0)
                    totals[k, s] += weight * values[code]
                    histograms[k, code] += weight
    return Sums(seen, totals, histograms)


@kernel
def objective(
    table: CountTable, sums: Sums, cluster: int, parameters: FloatArray
) -> tuple[float, FloatArray, FloatArray]:
    """A cluster's weighted log density up to a constant, its gradient, and minus its Hessian."""
    basis, values, histogram = table.basis, table.values, sums.histograms[cluster]
    means, size = _means_and_size(table, parameters)
    n_coefficients = basis.shape[1]
    value = size_slope = size_bend = 0.0
    gradient, information = np.zeros(len(parameters)), np.zeros((len(parameters), len(parameters)))
    for s in range(len(means)):
        mean, seen, total = means[s], sums.observed[cluster, s], sums.counts[cluster, s]
        slope, intercept = _linear_terms(mean, size)
        value += total * slope + seen * intercept
        damping = 1 / (1 + mean / size)
        score = (total - seen * mean) * damping
        for a in range(n_coefficients):
            gradient[a] += basis[s, a] * score
            for b in range(n_coefficients):
                weight = mean * (seen + total / size) * damping**2
                information[a, b] += basis[s, a] * basis[s, b] * weight
        if size < np.inf:
            size_slope += (seen * intercept - score) / size
            size_bend += (seen * mean + score) / (size * (mean + size))
            for a in range(n_coefficients):
                information[a, -1] -= basis[s, a] * score * (1 - damping)
                information[-1, a] = information[a, -1]
    if size < np.inf:
        for v in range(1, len(values)):
            value += histogram[v] * (log_gamma(values[v] + size) - log_gamma(size))
            size_slope += histogram[v] * (digamma(values[v] + size) - digamma(size))
            size_bend += histogram[v] * (trigamma(values[v] + size) - trigamma(size))
        gradient[-1] = size * size_slope
        information[-1, -1] = -size * (size * size_bend + size_slope)
    return value, gradient, information


@kernel
def maximize(
    table: CountTable, sums: Sums, components: FloatArray, bounds: FloatArray
) -> FloatArray:
    """The M-step: damped Newton steps for each cluster, within the bounds."""
    components = components.copy()
    for k in range(len(components)):
        parameters, trial = components[k], components[k].copy()
        enough = _GAIN_PER_COUNT_THAT_IS_ENOUGH * sums.observed[k].sum()
        best, length, step = -np.inf, 1.0, np.zeros(len(parameters))
        for _ in range(_NEWTON_STEPS):
            value, gradient, information = objective(table, sums, k, trial)
            gain = np.inf
            if value >= best:
                for a in range(len(trial)):
                    parameters[a] = trial[a]
                best, length = value, 1.0
                step, gain = _newton_step(table.basis, gradient, information)
            else:
                length /= 3
            for a in range(len(trial)):
                trial[a] = min(max(parameters[a] + length * step[a], bounds[0, a]), bounds[1, a])
            if gain <= enough:  # so close that the last step needs no check
                for a in range(len(trial)):
                    parameters[a] = trial[a]
                break
    return components


@kernel
def gene_scores(table: CountTable, parameters: FloatArray, genes: IntArray) -> FloatArray:
    """(n_parameters, len(genes)) the gradient of each gene's log density."""
    codes, values, basis = table.codes, table.values, table.basis
    means, size = _means_and_size(table, parameters)
    n_samples = len(means)
    dampings, intercepts = np.empty(n_samples), np.empty(n_samples)
    for s in range(n_samples):
        dampings[s], intercepts[s] = 1 / (1 + means[s] / size), _linear_terms(means[s], size)[1]
    digammas = np.empty(len(values))
    for v in range(len(values)):
        digammas[v] = size * (digamma(values[v] + size) - digamma(size))

    scores = np.zeros((len(genes), len(parameters)))
    counts, observed = np.empty(n_samples), np.empty(n_samples)
    for i, j in enumerate(genes):
        _look_up(codes, values, j, counts, observed)
        for s in range(n_samples):
            counts[s] = (counts[s] - observed[s] * means[s]) * dampings[s]
        for a in range(len(parameters)):
            total = 0.0
            if a < basis.shape[1]:
                for s in range(n_samples):
                    total += basis[s, a] * counts[s]
            else:
                for s in range(n_samples):
                    total += digammas[codes[j, s]] + observed[s] * intercepts[s] - counts[s]
            scores[i, a] = total
    return scores.T


@kernel
def _newton_step(
    basis: FloatArray, gradient: FloatArray, information: FloatArray
) -> tuple[FloatArray, float]:
    """A step and the gain that it promises.

    Curve and size are stepped apart: they are nearly orthogonal, and the log density is always
    concave in the curve but not in the size.
    """
    n_coefficients = basis.shape[1]
    matrix, step = np.zeros((len(gradient), len(gradient), 1)), np.empty((len(gradient), 1))
    for a in range(len(gradient)):
        step[a, 0] = gradient[a]
        if a < n_coefficients:
            for b in range(a + 1):
                matrix[a, b, 0] = information[a, b]
        else:
            matrix[a, a, 0] = max(information[a, a], abs(gradient[a]) / _LONGEST_STEP)
        matrix[a, a, 0] += 1e-9 * (1 + matrix[a, a, 0])
    solve_each(matrix, step, np.ones((len(gradient), len(gradient)), np.bool_))
    longest, gain = _LONGEST_STEP, 0.0
    for a in range(n_coefficients):
        longest = max(longest, abs(step[a, 0]))
    for a in range(len(gradient)):
        gain += step[a, 0] * gradient[a] / 2
        step[a, 0] *= _LONGEST_STEP / longest if a < n_coefficients else 1.0
    return step.ravel(), gain


@kernel
def _means_and_size(table: CountTable, parameters: FloatArray) -> tuple[FloatArray, float]:
    n_samples, n_coefficients = table.basis.shape
    means = np.empty(n_samples)
    for s in range(n_samples):
        log_mean = table.log_size_factors[s]
        for a in range(n_coefficients):
            log_mean += table.basis[s, a] * parameters[a]
        means[s] = exp(min(log_mean, _LARGEST_LOG_MEAN))
    return means, exp(parameters[-1]) if len(parameters) > n_coefficients else np.inf


@inlined
def _linear_terms(mean: float, size: float) -> tuple[float, float]:
    """The slope and intercept of the log probability in the count, without log-gamma terms."""
    if size == np.inf:
        return log(mean), -mean
    return log(mean) - log(mean + size), -size * np.log1p(mean / size)


@inlined
def _look_up(
    codes: IntArray, values: FloatArray, gene: int, counts: FloatArray, observed: FloatArray
) -> None:
    for s in range(len(counts)):
        counts[s], observed[s] = values[codes[gene, s]], codes[gene, s] > 0
