"""The compiled parts of the Gaussian families.

A full covariance passes over all genes, a cached block at a time. The rest have only a few numbers
to work on, for which NumPy's calls would cost more than that pass does.
"""

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.compilation import kernel
from tempomix.stats.numerics.kernels import BLOCK, add_multiple

LOG_2_PI = np.log(2 * np.pi)
TINY = 1e-100


@kernel
def diagonal_factors(
    means: FloatArray, spreads: FloatArray, varying: BoolArray, n_powers: int
) -> tuple[FloatArray, FloatArray]:
    """What each of `Points.powers` adds to a cluster's log density, and its precisions."""
    n_clusters, n_dims = means.shape
    factors, precisions = np.zeros((n_clusters, n_powers)), np.zeros((n_clusters, n_dims))
    for k in range(n_clusters):
        for c in range(n_dims):
            if varying[c]:
                spread = spreads[k % spreads.shape[0], c % spreads.shape[1]]
                precisions[k, c] = precision = np.exp(-spread)
                factors[k, c], factors[k, n_dims + c] = precision * means[k, c], -precision / 2
                constant = precision * means[k, c] ** 2 + spread + LOG_2_PI
                factors[k, min(2 * n_dims + c, n_powers - 1)] -= constant / 2
    return factors, precisions


@kernel
def diagonal_spreads(
    totals: FloatArray,
    means: FloatArray,
    varying: BoolArray,
    equal: bool,
    is_round: bool,
    fewest_genes: int,
    least_variance: float,
    usual_variance: float,
) -> tuple[FloatArray, BoolArray]:
    """Log variances and which rows collapsed, from each cluster's totals of `Points.powers`."""
    n_clusters, n_dims = means.shape
    n_rows, n_columns = 1 if equal else n_clusters, 1 if is_round else n_dims
    # A last row pools the clusters.
    scatters, sizes = np.zeros((n_rows + 1, n_columns)), np.zeros((n_rows + 1, n_columns))
    cells_in_column = np.zeros(n_columns)
    for c in range(n_dims):
        if varying[c]:
            cells_in_column[c % n_columns] += 1
            for k in range(n_clusters):
                size, mean = totals[k, min(2 * n_dims + c, totals.shape[1] - 1)], means[k, c]
                scatter = totals[k, n_dims + c] - mean * (2 * totals[k, c] - size * mean)
                for row in (k % n_rows, n_rows):
                    scatters[row, c % n_columns] += scatter
                    sizes[row, c % n_columns] += size

    spreads, collapsed = np.empty((n_rows, n_columns)), np.zeros(n_rows, np.bool_)
    for row in range(n_rows):
        for c in range(n_columns):
            collapsed[row] |= sizes[row, c] < fewest_genes * cells_in_column[c]
            collapsed[row] |= scatters[row, c] < least_variance * sizes[row, c]
        source = n_rows if collapsed[row] else row
        for c in range(n_columns):
            variance = scatters[source, c] / (sizes[source, c] + TINY)
            spreads[row, c] = np.log(variance if variance >= least_variance else usual_variance)
    return spreads, collapsed


@kernel
def as_whiteners(spreads: FloatArray, rank: int) -> tuple[FloatArray, FloatArray]:
    """Lower triangular matrices, and their log determinants."""
    whiteners, log_determinants = np.zeros((len(spreads), rank, rank)), np.zeros(len(spreads))
    for k in range(len(spreads)):
        for a in range(rank):
            first = a * (a + 1) // 2
            for b in range(a):
                whiteners[k, a, b] = spreads[k, first + b]
            whiteners[k, a, a] = np.exp(spreads[k, first + a])
            log_determinants[k] += spreads[k, first + a]
    return whiteners, log_determinants


@kernel
def as_spreads(whiteners: FloatArray) -> FloatArray:
    n_clusters, rank, _ = whiteners.shape
    spreads = np.empty((n_clusters, rank * (rank + 1) // 2))
    for k in range(n_clusters):
        for a in range(rank):
            first = a * (a + 1) // 2
            for b in range(a):
                spreads[k, first + b] = whiteners[k, a, b]
            spreads[k, first + a] = np.log(whiteners[k, a, a])
    return spreads


@kernel
def covariances_about(
    means: FloatArray,
    sums: FloatArray,
    products: FloatArray,
    sizes: FloatArray,
    axes: FloatArray,
    equal: bool,
) -> tuple[FloatArray, FloatArray]:
    """Along `axes`, for each cluster or, if `equal`, for all; and the size behind each."""
    n_rows, (n_dims, rank) = 1 if equal else len(means), axes.shape
    scatters, pooled_sizes = np.zeros((n_rows, n_dims, n_dims)), np.zeros(n_rows)
    for k in range(len(means)):
        scatter, mean, total = scatters[k % n_rows], means[k], sums[k]
        pooled_sizes[k % n_rows] += sizes[k]
        for a in range(n_dims):
            if k < len(products):
                add_multiple(scatter[a], 1.0, products[k, a])
            add_multiple(scatter[a], -mean[a], total)
            add_multiple(scatter[a], sizes[k] * mean[a] - total[a], mean)
    covariances = np.empty((n_rows, rank, rank))
    for row in range(n_rows):
        np.dot(axes.T, np.dot(scatters[row], axes / pooled_sizes[row]), covariances[row])
    return covariances, pooled_sizes


@kernel
def whitened_log_densities(
    values: FloatArray,
    means: FloatArray,
    whiteners: FloatArray,
    constants: FloatArray,
    out: FloatArray,
) -> None:
    """`whiteners` is (n_clusters or 1, rank, n_dims), and `constants` is as long."""
    n_genes, rank = values.shape[1], whiteners.shape[1]
    centres = np.zeros((len(means), rank))
    for k in range(len(means)):
        for r in range(rank):
            for c in range(len(values)):
                centres[k, r] += whiteners[min(k, len(whiteners) - 1), r, c] * means[k, c]
    for first in range(0, n_genes, BLOCK):
        block = _block(values, first)
        size = block.shape[1]
        white = np.empty((rank, size))
        for k in range(len(means)):
            if k < len(whiteners):
                np.dot(whiteners[k], block, white)
            target, constant = out[k, first : first + size], constants[min(k, len(constants) - 1)]
            for j in range(size):
                target[j] = constant
            for r in range(rank):
                centre = centres[k, r]
                for j in range(size):
                    target[j] -= 0.5 * (white[r, j] - centre) ** 2


@kernel
def second_moments(values: FloatArray, weights: FloatArray) -> FloatArray:
    """(len(weights), n_dims, n_dims) weighted sums of the products of two dimensions."""
    n_dims, n_genes = values.shape
    totals, part = np.zeros((len(weights), n_dims, n_dims)), np.empty((n_dims, n_dims))
    for first in range(0, n_genes, BLOCK):
        block = _block(values, first)
        weighted = np.empty_like(block)
        for k in range(len(weights)):
            own = weights[k, first : first + BLOCK]
            for c in range(n_dims):
                for j in range(len(own)):
                    weighted[c, j] = own[j] * block[c, j]
            np.dot(weighted, block.T, part)
            for a in range(n_dims):
                for b in range(n_dims):
                    totals[k, a, b] += part[a, b]
    return totals


@kernel
def _block(values: FloatArray, first: int) -> FloatArray:
    block = np.empty((len(values), min(BLOCK, values.shape[1] - first)))
    for c in range(len(values)):
        source = values[c, first : first + BLOCK]
        for j in range(len(source)):
            block[c, j] = source[j]
    return block
