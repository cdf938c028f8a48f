"""How far samples lie from one another, and which lie where their labels do not put them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import centered

# In units of the usual distance to the nearest replicate.
_ODD, _ODD_WITHOUT_REPLICATES, _MISPLACED = 2.2, 4.0, 1.6


def most_variable(logs: FloatArray, n_genes: int) -> FloatArray:
    """Those columns of (n_samples, n_genes) logs."""
    spread = np.nansum(centered(logs.T) ** 2, axis=1)
    return logs[:, np.argsort(-spread)[:n_genes]]


def inner_products(logs: FloatArray) -> FloatArray:
    """Between the samples, about each gene's mean, at which a missing cell is taken to lie."""
    deviations = np.nan_to_num(centered(logs.T))
    return deviations.T @ deviations


def without_batches(products: FloatArray, design: Design, batches: IntArray) -> FloatArray:
    """The inner products once the differences between batches, within groups, are taken out."""
    groups = np.eye(design.n_groups)[design.group_of_sample]
    indicators = np.eye(batches.max() + 1)[batches]
    within = indicators - groups @ (groups.T @ indicators / groups.sum(axis=0)[:, None])
    effects = np.linalg.pinv(within.T @ within, rcond=1e-9, hermitian=True) @ within.T
    products = products - indicators @ (effects @ products)
    return products - (products @ effects.T) @ indicators.T


def squared_distances(products: FloatArray) -> FloatArray:
    own = np.diag(products)
    return np.maximum(own[:, None] + own - 2 * products, 0)


@dataclass
class SampleDistances:
    squares: FloatArray
    """The squared distance between each two samples."""
    design: Design
    donors: IntArray
    """Numbered from 0."""

    def __post_init__(self) -> None:
        self.groups = self.design.group_of_sample
        self.same_group = self.groups[:, None] == self.groups
        curves = self.design.group_conditions[self.groups]
        same_curve = curves[:, None] == curves
        self.next_in_time = same_curve & (abs(self.groups[:, None] - self.groups) == 1)
        # Samples of one donor resemble each other across time, which is no sign of a swap.
        self.other_donor = (self.donors[:, None] != self.donors) | (not self.donors.any())
        distances = np.sqrt(self.squares)
        np.fill_diagonal(distances, np.inf)
        to_own = nearest(self.same_group, distances)
        self.replicated = np.isfinite(to_own)
        gaps = to_own[self.replicated] if self.replicated.sum() >= 4 else distances.min(axis=1)
        # Where replicates are copies there is no unit, and no sample is called far.
        self.unit = float(np.median(gaps) or np.finfo(np.float32).max)
        self.distances = distances / self.unit

    @cached_property
    def odd(self) -> BoolArray:
        """The samples that resemble no other."""
        limits = np.where(self.replicated, _ODD, _ODD_WITHOUT_REPLICATES)
        is_far = self.distances.min(axis=1) > limits
        # A stage that is noisy in all its replicates has no odd one among them.
        to_others = nearest(~self.same_group, self.distances)
        stands_out = to_others > _MISPLACED * nearest(self.same_group, to_others)
        return is_far & (~self.replicated | (self.same_group & ~is_far).any(axis=1) | stands_out)

    @cached_property
    def twins(self) -> dict[int, int]:
        """Each sample that is far from its replicates but close to another group's, with that."""
        is_sound = ~self.odd
        distances = np.where(is_sound & is_sound[:, None], self.distances, np.inf)
        elsewhere = np.where(~self.same_group & self.other_donor, distances, np.inf)
        twins, to_twin = elsewhere.argmin(axis=1), elsewhere.min(axis=1)
        to_own = nearest(self.same_group, distances)
        # A culture that runs a little fast or slow is like the next time point.
        is_next = self.next_in_time[np.arange(len(twins)), twins]
        is_far = to_own > np.where(is_next, _ODD, _MISPLACED) * np.maximum(to_twin, 1)
        misplaced = np.flatnonzero(is_far & np.isfinite(to_own) & (to_twin < _MISPLACED))
        return {int(sample): int(twins[sample]) for sample in misplaced}


def nearest(allowed: BoolArray, distances: FloatArray) -> FloatArray:
    return np.where(allowed, distances, np.inf).min(axis=-1)
