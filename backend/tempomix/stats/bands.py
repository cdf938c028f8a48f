"""How far a cluster's curve may be out, judged by how its replicates differ.

More genes average away neither of two errors. All the genes of a cluster share a sample's shift,
and a cluster gathers the genes whose noise happens to resemble its curve.
"""

import numpy as np
from scipy import special

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import centered

_BORROWED_FREEDOM = 4
"""The weight of the pooled variance in a group's own. With two replicates and none borrowed, a band
would be 13 standard errors to each side; with much more, a noisy time point would not show."""
_NUDGE = 0.5
"""The share of a gene's noise by which it is moved. A longer step understates the pull of a
cluster (this one by a tenth at most), and a shorter one moves too few genes to measure it."""
_MOST_NUDGES, _MOST_NUDGES_OF_A_GENE = 12_000, 8
"""Enough to measure the pull of a cluster of 1% of the genes, in a few milliseconds."""


class SampleErrors:
    """The linear model of a sample's value: its group's mean, its batch's shift and its own."""

    def __init__(self, design: Design, batch_of_sample: IntArray | None) -> None:
        groups = np.eye(design.n_groups)[design.group_of_sample]
        averages = np.linalg.pinv(groups)
        within = np.eye(len(groups)) - groups @ averages
        batches = np.zeros((len(groups), 1))
        if batch_of_sample is not None:
            batches = 1.0 * (batch_of_sample[:, None] == np.unique(batch_of_sample))
        # Batches that use up every replicate cannot be told from the samples' own errors.
        if np.linalg.matrix_rank(np.hstack([groups, batches])) == len(groups):
            batches = np.zeros_like(batches)

        contrasts = np.where(np.abs(within @ batches) > 1e-9, within @ batches, 0)
        self._to_batches = np.linalg.pinv(contrasts, rtol=1e-9)
        self.to_residuals = within - contrasts @ self._to_batches
        self._same_group = groups @ groups.T
        self.of_samples = averages - averages @ batches @ self._to_batches
        """(n_groups, n_samples) how far a sample's error moves each adjusted mean."""
        shifts = self.of_samples @ batches
        self.of_batches = shifts - shifts.mean(axis=0)
        """(n_groups, n_batches) how far a batch moves each mean from the others. That is 0 if all
        conditions share it, but a donor who is in one condition alone cannot be adjusted for."""

        own, total = self._same_group @ np.diag(self.to_residuals), np.trace(self.to_residuals)
        self._own_freedom, self.total_freedom = own[:, None], total
        self.sample_freedom = np.minimum(own + _BORROWED_FREEDOM, total)
        self.batch_freedom = max(round(np.trace(self._to_batches @ contrasts)), 1)

    def variances(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Of each sample's error (n_samples, n) and of any batch's (n,), in each column."""
        squares = (self.to_residuals @ values) ** 2
        borrowed = _BORROWED_FREEDOM * squares.sum(axis=0) / self.total_freedom
        return (
            (self._same_group @ squares + borrowed) / (self._own_freedom + _BORROWED_FREEDOM),
            ((self._to_batches @ values) ** 2).sum(axis=0) / self.batch_freedom,
        )

    def confounded(self, means: FloatArray, variances: FloatArray) -> FloatArray:
        """(n,) from 0 to 1, how far each column of means looks like a flat gene's.

        That is the share of it that batches could make, times the share of the rest that is noise.
        """
        changes = np.nan_to_num(centered(means.T))
        directions, sizes, _ = np.linalg.svd(self.of_batches, full_matrices=False)
        explained = ((changes @ directions[:, sizes > 1e-9]) ** 2).sum(axis=1)
        total, noise = (changes**2).sum(axis=1), (self.of_samples**2 @ variances).sum(axis=0)
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(explained / total * noise / np.maximum(total - explained, noise))


class Replication:
    """What the replicates of some genes say of any clusters of them.

    `means` is (n_groups, n_genes), and `deviations` (n_samples, n_genes) is each sample's distance
    from its group's mean: NaN if it is missing or has no replicate.
    """

    def __init__(self, means: FloatArray, deviations: FloatArray, errors: SampleErrors) -> None:
        self._errors = errors
        self._known = 1.0 * ~np.isnan(deviations)
        self._deviations = np.nan_to_num(deviations)
        # A missing cell is taken as no deviation, which would understate a gene's noise.
        share_known = np.maximum(self._known.sum(axis=0), 1) / self._known.any(axis=1).sum()
        of_samples, of_batches = errors.variances(self._deviations / np.sqrt(share_known))
        # Flat genes pass the test of change if their donors happen to differ by condition, and a
        # cluster of them is out by as much as one is. So a gene brings its own interval, as far
        # as it looks like one of those.
        self._by_chance = (
            special.ndtri(0.975) ** 2 * of_batches * errors.confounded(means, of_samples)
        )

        # The seed is fixed, as the draws only stand in for an integral.
        rng, n_genes = np.random.default_rng(0), means.shape[1]
        n_nudges = min(_MOST_NUDGES, _MOST_NUDGES_OF_A_GENE * n_genes)
        genes = np.arange(n_nudges) * n_genes // n_nudges
        own = np.sqrt(of_samples[:, genes]) * rng.normal(size=(len(deviations), n_nudges))
        shifts = rng.normal(size=(errors.of_batches.shape[1], n_nudges))
        shifts *= np.sqrt(of_batches[genes])
        self._noise = errors.of_samples @ own + errors.of_batches @ shifts
        self._means, self._seen = np.nan_to_num(means[:, genes]), 1.0 * ~np.isnan(means[:, genes])

    def margins(self, memberships: FloatArray, to_points: FloatArray) -> FloatArray:
        """(n_clusters, n_points) half the 95% interval of the shifts that a cluster's genes share.

        `to_points` (n_points, n_groups) makes a curve of the groups' means.
        """
        errors = self._errors
        scores = self._deviations @ memberships.T / (self._known @ memberships.T + 1e-9)
        of_samples, of_batches = errors.variances(scores)
        of_samples = of_samples * special.stdtrit(errors.sample_freedom, 0.975)[:, None] ** 2
        of_batches = of_batches * special.stdtrit(errors.batch_freedom, 0.975) ** 2
        of_batches += memberships @ self._by_chance / (memberships.sum(axis=1) + 1e-9)
        squares = (to_points @ errors.of_samples) ** 2 @ of_samples
        squares += np.outer(((to_points @ errors.of_batches) ** 2).sum(axis=1), of_batches)
        return np.sqrt(squares.T)

    def gathered_noise(self, curves: FloatArray) -> FloatArray:
        """(n_clusters, n_groups) the mean noise of the genes that each curve draws to it.

        By Stein's lemma, that is found by nudging each gene with noise like its own, and seeing
        which noise ends up nearest to each curve. Nudging both ways cancels the genes that stay.
        """
        closeness = self._means.T @ curves.T - self._seen.T @ curves.T**2 / 2
        nudges = _NUDGE * (self._noise * self._seen).T @ curves.T
        forth, back = (closeness + nudges).argmax(axis=1), (closeness - nudges).argmax(axis=1)
        moved, own = forth != back, np.eye(len(curves))
        sums = (own[forth[moved]] - own[back[moved]]).T @ self._noise[:, moved].T
        sizes = np.bincount(np.r_[forth, back], minlength=len(curves))
        return sums / (_NUDGE * np.maximum(sizes, 1)[:, None])
