"""Telling change from noise without replicates.

Real responses lie in the few directions that many genes share, and noise in all directions alike.
So a gene is regressed on the principal directions of the other genes, and what is left is noise.
"""

import math

import numpy as np
from scipy import special

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.testing.false_discovery import (
    FDR_TO_SHAPE_CLUSTERS,
    benjamini_hochberg,
    flat_share,
)

QUIRK = 0.08
"""The standard deviation of log counts that is allowed for a sample's own quirks. Many genes share
them, so they pass for a response. Replicates of fission yeast, posing as time points, set it."""
_LEAST_PRIOR_DF = 15.0
"""Some of a strong response spills into the gene's noise. Genes then seem to differ in their noise
more than they do, and the strongest responses would be the ones to fail the test."""
_LEAST_FLAT_SHARE = 0.5
"""A sample's own quirks shift every gene a little, so that too few of a genome seem flat."""
_FOLDS = 5
"""Directions learned from a gene's own noise would take that noise for change."""
_NOISE_SHARE = 1 / 3
"""At least this share of the directions, those in which genes vary least, is taken for noise."""
_LEAST_VARIANCE_OF_A_RESPONSE = 1.25
"""In units of the noise. Unequal depths alone spread the directions of flat genes about so far."""
_ALLOWANCE_FOR_CHANCE = 8
"""Over the root of the number of genes, it is three standard errors of that ratio."""
_MOST_WEIGHT_OF_A_GENE = 10
"""In units of the median gene's variance, so that a few wild genes cannot set a direction."""
_WEIGHT_OF_SMOOTHNESS = 0.5
"""In units of the noise. Where genes share too little to set the directions, smooth ones lead."""
_DIRECTIONS_ALWAYS_TESTED = 6
"""Enough smooth ones for a switch or a pulse that too few genes share to stand out."""
_FEWEST_DIRECTIONS = 3
"""Of two, as three time points have, real responses fill both and leave none for the noise."""
_FEWEST_GENES = 20
"""Fewer say too little of one another's noise."""
_SHORT_LIST = 2000
"""So few genes may all have been chosen for their change, and are few enough to cluster all."""
_MOVING_SHARE = 0.25
"""Below the share that a strong treatment changes, so that few flat genes are taken."""
_MODEST_MOVE = 0.25
"""A quantile of the ranges of the genes that pass. Their median lost fourfold changes."""
_GENES_FOR_PAIRS = 500
_CHANCE_OF_A_CLOSE_PAIR = 0.05
_MOST_EXCESS_OF_NOISE = 0.4


class SharedCourses:
    """The time courses that genes share, from their (n_samples, n_genes) log-like values.

    `contrasts` are the predictors of any batches, and `smooth` those of a smooth curve in time.
    """

    def __init__(
        self, logs: FloatArray, design: Design, smooth: FloatArray, contrasts: FloatArray
    ) -> None:
        ones = np.ones((len(logs), 1))
        free = np.linalg.svd(np.hstack([ones, contrasts]))[0][:, 1 + contrasts.shape[1] :]
        self.coordinates = free.T @ np.nan_to_num(logs - observed_mean(logs, axis=0))
        # A step between batches goes to the course as far as that makes the course smooth.
        steps = np.linalg.pinv(np.hstack([smooth, contrasts]))[smooth.shape[1] :]
        to_samples = (free - contrasts @ steps @ free) * np.sqrt(len(logs))
        smoothness = free.T @ _neighbourhood(design) @ free
        directions, n_responses = _principal_directions(self.coordinates, smoothness)
        self.least_prior_df = _LEAST_PRIOR_DF if n_responses else 0.0
        fewest = min(_DIRECTIONS_ALWAYS_TESTED, free.shape[1] // 2)
        leading = directions[..., : max(n_responses, fewest)]
        self.predictors = [np.hstack([ones, to_samples @ fold]) for fold in leading]
        """For each fold of the genes, as `numpy.array_split` cuts them."""

    def q_values(self, p_values: FloatArray) -> FloatArray:
        """Storey's (2002), as one sample to a group has no power to spare.

        They are all NaN if the test did not tell change from noise.
        """
        least = _LEAST_FLAT_SHARE if len(p_values) > _SHORT_LIST else 0
        q_values = benjamini_hochberg(p_values) * max(flat_share(p_values), least)
        return q_values if self._can_tell(q_values) else np.full(len(q_values), np.nan)

    def _can_tell(self, q_values: FloatArray) -> bool:
        """Whether the test's verdict on the genes that fail it can be trusted.

        Responses that fill every direction pass for noise, but the genes that fail then resemble
        one another. In a whole genome some weak responses always do, so there it counts only if
        most of the genes that vary most have failed.
        """
        n_directions, n_genes = self.coordinates.shape
        if n_directions < _FEWEST_DIRECTIONS or n_genes < _FEWEST_GENES:
            return False
        failed = q_values > FDR_TO_SHAPE_CLUSTERS
        if n_genes <= _SHORT_LIST and not _resemble_noise(self.coordinates[:, failed]):
            return False
        widest = np.argsort((self.coordinates**2).sum(axis=0))[-_GENES_FOR_PAIRS:]
        missed = widest[failed[widest]]
        return 2 * len(missed) < len(widest) or _resemble_noise(self.coordinates[:, missed])


def move_most(profiles: FloatArray) -> BoolArray:
    """Of (n_groups, n_genes) log-like profiles, the quarter of widest range, or 2,000 if more."""
    ranges = ranges_of(profiles)
    n_kept = max(_SHORT_LIST, int(_MOVING_SHARE * len(ranges)))
    return ranges >= np.sort(ranges)[-n_kept:].min(initial=np.inf)


def move_like(profiles: FloatArray, passed: BoolArray) -> BoolArray:
    """The genes whose log-like profiles range at least as widely as a quarter of those `passed`."""
    ranges = ranges_of(profiles)
    return ranges >= (np.quantile(ranges[passed], _MODEST_MOVE) if passed.any() else np.inf)


def ranges_of(profiles: FloatArray) -> FloatArray:
    return np.fmax.reduce(profiles) - np.fmin.reduce(profiles)


def _neighbourhood(design: Design) -> FloatArray:
    """The correlation of samples on a smooth curve. People sample densely where change is fast."""
    ranks = np.unique(design.group_times, return_inverse=True)[1]
    together = np.equal.outer(design.group_conditions, design.group_conditions)
    groups = np.exp(-np.abs(np.subtract.outer(ranks, ranks)) / design.n_times) * (1 + together) / 2
    return groups[np.ix_(design.group_of_sample, design.group_of_sample)]


def _principal_directions(
    coordinates: FloatArray, smoothness: FloatArray
) -> tuple[FloatArray, int]:
    """For each fold, the other folds' directions that may hold a response, as columns; and how
    many of the first it takes to include all that stand out from the noise."""
    squares = (coordinates**2).sum(axis=0)
    weights = 1 / np.sqrt(squares + _MOST_WEIGHT_OF_A_GENE * np.median(squares) + 1e-12)
    folds = np.array_split(coordinates * weights, _FOLDS, axis=1)
    products = np.array([fold @ fold.T for fold in folds])
    others = products.sum(axis=0) - products
    noise = np.linalg.eigvalsh(others.mean(axis=0))[0] + 1e-9
    prior = _WEIGHT_OF_SMOOTHNESS * noise * smoothness / np.linalg.norm(smoothness, 2)
    directions = np.linalg.eigh(others + prior)[1][..., ::-1]
    held_out = (directions * (products @ directions)).sum(axis=(0, 1))
    most = len(held_out) - math.ceil(len(held_out) * _NOISE_SHARE)
    ratio = _LEAST_VARIANCE_OF_A_RESPONSE + _ALLOWANCE_FOR_CHANCE / np.sqrt(len(squares))
    standing_out = np.flatnonzero(held_out[:most] > ratio * held_out[most:].mean())
    return directions[..., :most], int(standing_out.max(initial=-1)) + 1


def _resemble_noise(coordinates: FloatArray) -> bool:
    """Whether hardly more pairs of these genes point the same way than chance would make."""
    genes = coordinates[:, :: max(1, math.ceil(coordinates.shape[1] / _GENES_FOR_PAIRS))]
    genes = genes / (np.linalg.norm(genes, axis=0) + 1e-12)
    # The cosine of two noise vectors, moved to run from 0 to 1, has a beta distribution.
    shape = (len(genes) - 1) / 2
    close = 2 * special.betaincinv(shape, shape, 1 - _CHANCE_OF_A_CLOSE_PAIR) - 1
    found = np.count_nonzero(np.triu(genes.T @ genes > close, 1))
    expected = _CHANCE_OF_A_CLOSE_PAIR * special.comb(genes.shape[1], 2)
    return bool(found - expected <= max(_MOST_EXCESS_OF_NOISE * expected, 4 * np.sqrt(expected)))
