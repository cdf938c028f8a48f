"""Genes whose change rests on one replicate, as contamination's does."""

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import centered

NO_SAMPLE = -1
COUNT_OFFSET = 4.0
"""Added to counts before the log, so that a small count is little noisier than a large one."""
_MOST_LEFT = 1 / 3  # of the profile's sum of squares beyond noise
# In standard errors. As with Student's t, it is raised where there are few degrees of freedom.
_LEAST_DEVIATION = 3.0


@np.errstate(invalid="ignore", divide="ignore")
def lone_replicates(values: FloatArray, design: Design, offset: float | None) -> IntArray:
    """For each gene, the sample that its change rests on, or `NO_SAMPLE`.

    That is its most extreme sample, if it is far from its replicates and the gene's profile loses
    most of its size without it. `values` is (n_samples, n_genes), normalised and NaN where missing.
    They are averaged as they are and then logged with the `offset`, unless that is None.
    """

    def log_like(values: FloatArray) -> FloatArray:
        return values if offset is None else np.log(values + offset)

    groups, genes = design.group_of_sample, np.arange(values.shape[1])
    if not design.is_replicated or not len(genes):
        return np.full(len(genes), NO_SAMPLE)
    members = np.eye(design.n_groups, dtype=np.float32)[:, groups]
    kept = ~np.isnan(values)
    values = np.where(kept, values, 0).astype(np.float32)  # which halves the time
    logs = log_like(values)
    suspects = (abs(logs - (logs * kept).sum(axis=0) / kept.sum(axis=0)) * kept).argmax(axis=0)
    whole = _squares(log_like(members @ values / (members @ kept)))

    kept[suspects, genes] = False
    sizes = members @ kept
    log_means = members @ (logs * kept) / np.maximum(sizes, 1)
    df = np.maximum(sizes - 1, 0).sum(axis=0)
    variances = ((logs - log_means[groups]) ** 2 * kept).sum(axis=0) / np.maximum(df, 1)
    # With few replicates, a gene's own variance can be tiny by chance.
    variances = np.maximum(variances, np.median(variances))

    own = groups[suspects], genes
    deviations = abs(logs[suspects, genes] - log_means[own])
    errors = np.sqrt(variances * (1 + 1 / sizes[own]))
    is_outlier = deviations > _LEAST_DEVIATION * (1 + 1 / df) * errors
    noise = variances * np.where(sizes > 0, 1 / sizes, 0).sum(axis=0) * (1 - 1 / design.n_groups)
    left = _squares(log_like(members @ (values * kept) / sizes))
    rests_on_it = left - noise < _MOST_LEFT * (whole - noise)
    return np.where(is_outlier & rests_on_it, suspects, NO_SAMPLE)


def _squares(profiles: FloatArray) -> FloatArray:
    return np.nansum(centered(profiles.T) ** 2, axis=1)
