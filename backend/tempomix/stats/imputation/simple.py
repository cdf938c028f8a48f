"""The methods of Chu (2014), section 4.2.1, that need no search, and one for whole samples."""

from collections.abc import Callable, Iterator

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.design import SHARED
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.numerics.profiles import observed_mean

_SVD_ROUNDS = 10


def zeros(matrix: IncompleteMatrix) -> FloatArray:
    return np.zeros_like(matrix.values)


def gene_means(matrix: IncompleteMatrix) -> FloatArray:
    """ROWimpute."""
    return np.broadcast_to(observed_mean(matrix.values, axis=0), matrix.values.shape)


def sample_means(matrix: IncompleteMatrix) -> FloatArray:
    """COLimpute."""
    return np.broadcast_to(observed_mean(matrix.values)[:, None], matrix.values.shape)


def carried(matrix: IncompleteMatrix, forward: bool) -> FloatArray:
    """LOCF or NOCB: the series' last (next) observed value or, failing that, its next (last)."""
    estimates = gene_means(matrix).copy()
    for sample, missing in enumerate(matrix.missing):
        genes = np.flatnonzero(missing)
        for sources in _sources(matrix, sample, forward):
            if not len(genes):
                break
            found = observed_mean(matrix.values[np.ix_(sources, genes)], axis=0)
            is_found = ~np.isnan(found)
            estimates[sample, genes[is_found]] = found[is_found]
            genes = genes[~is_found]
    return estimates


def _sources(matrix: IncompleteMatrix, sample: int, forward: bool) -> Iterator[BoolArray]:
    """The samples of each time point in turn: of its own series, then of its whole condition."""
    design = matrix.design
    times = design.group_times[design.group_of_sample] * (1 if forward else -1)
    conditions = design.group_conditions[design.group_of_sample]
    on_curve = np.isin(conditions, (SHARED, conditions[sample])) | (conditions[sample] == SHARED)
    for related in (on_curve & (matrix.replicates == matrix.replicates[sample]), on_curve):
        own = np.unique(times[related])
        now = times[sample]
        for time in (*own[own < now][::-1], *own[own > now], now):
            yield related & (times == time)


def low_rank(matrix: IncompleteMatrix, rank: int) -> FloatArray:
    """SVDimpute: from the sample means, refill the gaps from the leading singular vectors."""
    missing = matrix.missing
    values = np.where(missing, sample_means(matrix), matrix.values)
    # With as many vectors as samples, every matrix is its own approximation.
    rank = max(1, min(rank, len(values) - 1))
    for _ in range(_SVD_ROUNDS):
        patterns = np.linalg.eigh(values @ values.T).eigenvectors[:, -rank:]
        np.copyto(values, patterns @ (patterns.T @ values), where=missing)
    return values


def from_other_samples(matrix: IncompleteMatrix) -> FloatArray:
    """For empty samples among complete ones: the mean of a sample's replicates or, if it has
    none, a line between the time points on either side, on the log scale and at its own depth."""
    design, known = matrix.design, ~matrix.missing.all(axis=1)
    groups = design.group_of_sample[known]
    logs = matrix.log(matrix.values[known] / matrix.size_factors[known, None])
    estimates = matrix.values.copy()
    for sample in np.flatnonzero(~known):
        group = design.group_of_sample[sample]
        curve = np.intersect1d(design.groups_of(max(design.group_conditions[group], 0)), groups)
        weights = np.zeros(len(groups)) if len(curve) else np.full(len(groups), 1 / len(groups))
        for other, indicator in zip(curve, np.eye(len(curve)), strict=True):
            share = np.interp(design.group_times[group], design.group_times[curve], indicator)
            weights[groups == other] = share / np.count_nonzero(groups == other)
        estimates[sample] = matrix.exp(weights @ logs) * matrix.size_factors[sample]
    return estimates


def where_detected(
    matrix: IncompleteMatrix, method: Callable[[IncompleteMatrix], FloatArray]
) -> FloatArray:
    """A gene that is 0 wherever it was observed has no shape to go by, and gets 0."""
    genes, estimates = (np.abs(matrix.values) > 0).any(axis=0), zeros(matrix)
    if genes.any():
        estimates[:, genes] = method(matrix.take(np.flatnonzero(genes)))
    return estimates
