"""Simulated repeats of an experiment, on the normal approximation. Genes are on the last axis."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design
from tempomix.stats.numerics.profiles import observed_mean
from tempomix.stats.shrinkage import shrunk

_SHARE_OF_QUIET_DIRECTIONS = 1 / 3


class Measured(NamedTuple):
    """Both are (n_groups, n_genes), and NaN where nothing was observed."""

    logs: FloatArray
    """Means of replicates, on a log-like scale."""
    variances: FloatArray


class NoiseSample(NamedTuple):
    values: FloatArray
    """(n, n_genes), and 0 where nothing is known."""
    df: IntArray
    """(n_genes,) the degrees of freedom of their squares."""


def replicate_residuals(logs: FloatArray, design: Design, n_effects: int) -> NoiseSample:
    """Of (n_samples, n_genes) values, from which so many batch effects have been removed."""
    groups = design.group_of_sample
    means = np.array([observed_mean(logs[groups == g], axis=0) for g in range(design.n_groups)])
    df = np.isfinite(logs).sum(axis=0) - np.isfinite(means).sum(axis=0) - n_effects
    return NoiseSample(np.nan_to_num(logs - means[groups]), np.maximum(df, 0))


def quiet_residuals(logs: FloatArray) -> NoiseSample:
    """For lack of replicates. Responses lie in few directions and noise in all of them, so the
    directions in which the genes vary least hold little else."""
    centred = np.nan_to_num(logs - observed_mean(logs, axis=0))
    directions, lengths, _ = np.linalg.svd(centred @ centred.T, hermitian=True)
    rank = max(int(np.count_nonzero(lengths > 1e-6 * lengths[0])), 1)
    n_quiet = max(int(_SHARE_OF_QUIET_DIRECTIONS * rank), 1)
    values = directions[:, rank - n_quiet : rank].T @ centred
    return NoiseSample(values, np.full(logs.shape[1], n_quiet))


class Sharing(NamedTuple):
    """How noise, which has variance 1 on the whole, is spread over genes and groups."""

    factors: FloatArray
    """(n_factors, n_genes) how far each gene's noise follows what genes have in common."""
    mixing: FloatArray
    """(n_groups, n_groups) a square root of its covariance between groups."""

    @classmethod
    def none(cls, n_groups: int, n_genes: int) -> "Sharing":
        return cls(np.empty((0, n_genes)), np.eye(n_groups))

    @classmethod
    def of(cls, residuals: NoiseSample, design: Design, batches: IntArray | None) -> "Sharing":
        """As in the residuals of replicates. `batches` has each sample's batch or donor."""
        unit = residuals.values / (np.linalg.norm(residuals.values, axis=0) + 1e-12)
        products, rank = unit @ unit.T, int(np.median(residuals.df))
        directions, strengths, _ = np.linalg.svd(products, hermitian=True)
        # Independent noise would fill every direction alike, so only the excess is shared.
        strengths = strengths[:rank] + 1e-12
        excess = 1 - strengths[-1:] / strengths
        factors = np.sqrt(excess)[:, None] * (directions[:, :rank].T @ unit)
        return cls(factors, _mixing(products, design, batches))


def _mixing(products: FloatArray, design: Design, batches: IntArray | None) -> FloatArray:
    """A donor strays from the others for a stretch of time, which bends a shape further than
    noise that is new at each time point. Some groups are also noisier than others."""
    in_group = design.group_of_sample == np.arange(design.n_groups)[:, None]
    df = in_group.sum(axis=1) - 1
    weights = in_group / np.sqrt(np.maximum(df, 1))[:, None]
    related = np.eye(len(products)) if batches is None else batches == batches[:, None]
    covariance = weights @ (products * related) @ weights.T
    covariance /= np.diag(covariance)[df > 0].mean() + 1e-12
    if batches is not None:  # The direction of a gene's level went with the batch effects.
        covariance *= 1 - 1 / design.n_groups
    directions, variances, _ = np.linalg.svd(covariance + np.diag(df == 0), hermitian=True)
    return directions * np.sqrt(variances) @ directions.T


def _shared_noise(logs: FloatArray, noise: FloatArray, factors: FloatArray) -> FloatArray:
    """The part of the profiles that is likely to be these very samples' shared noise.

    Thousands of genes agree on it, so a prior that is learned from them takes it for signal, and
    every simulated repeat would confirm the clusters that it made. A factor's course over the
    groups has variance 1 if it is noise alone, and is put down to noise in that proportion.
    """
    deviations = np.sqrt(noise)
    centred = np.nan_to_num((logs - observed_mean(logs, axis=0)) / deviations)
    courses = centred @ factors.T / ((factors**2).sum(axis=1) + 1e-9)
    variances = (courses**2).sum(axis=0) / (len(logs) - 1)
    return (courses / np.maximum(variances, 1)) @ factors * deviations


class Simulator:
    """Draws what another experiment of the same design might measure."""

    def __init__(self, measured: Measured, sharing: Sharing, relative_noise: float = 1) -> None:
        """`relative_noise` is the variance of the other experiment's noise, over this one's."""
        self._variances, self._sharing = relative_noise * measured.variances, sharing
        factors = sharing.factors
        noise = observed_mean(measured.variances, axis=0)
        self._truth = shrunk(measured.logs - _shared_noise(measured.logs, noise, factors), noise)
        # A repeat differs from the data by its own noise and by theirs.
        self._deviations = np.sqrt(measured.variances + self._variances)
        self._own = np.sqrt(np.maximum(1 - (factors**2).sum(axis=0), 0))
        # Identical genes lie side by side in an order that the upload decides, so they draw alike.
        differs = np.diff(np.nan_to_num(measured.logs), axis=1).any(axis=0)
        self._twins = np.append(0, np.cumsum(differs))

    def draw(self, rng: np.random.Generator) -> Measured:
        factors, mixing = self._sharing
        shared = rng.normal(size=(len(self._truth), len(factors))) @ factors
        own = self._own * rng.normal(size=shared.shape).take(self._twins, axis=1)
        noise = self._deviations * (mixing @ (shared + own))
        return Measured(self._truth + noise, self._variances)
