"""Size factors, which put samples of different sequencing depth on one scale."""

from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray

_ENOUGH_GENES = 200
_MOST_GENES = 8000
_ROUNDS = 8
_FEWEST_STEADY_GENES = 100
# By share of the genes. A smaller group is picked more tightly, and so looks rougher anyway.
_LEAST_ROUGHNESS_OF_FLAT_GENES = {1 / 2: 0.85, 1 / 4: 0.925, 1 / 8: 0.96}
_ENDS = (0.05, 0.95)  # quantiles that lie inside a group of an eighth of the genes


class Depth(NamedTuple):
    factors: FloatArray
    n_flat_genes: int = 0
    """The size of the group of flat genes that gave the factors, if one was found."""


def median_of_ratios(counts: FloatArray) -> FloatArray:
    return estimate_depth(counts).factors


def estimate_depth(counts: FloatArray) -> Depth:
    """Factors with geometric mean 1 (Anders and Huber 2010), from (n_samples, n_genes) counts.

    A large group of genes that rises drags the median along, and the flat genes then seem to form
    a cluster that falls. So if the steadiest half, quarter or eighth of the genes is flat, the
    median is theirs alone.

    The samples must be in order of condition and time. One with no reads in these genes gets NaN.
    """
    ratios = _LogRatios(_reference_genes(counts))
    if not ratios.usable.any(axis=1).all():
        return Depth(np.where(ratios.usable.any(axis=1), 1.0, np.nan))
    everyone = np.arange(ratios.logs.shape[1])
    factors: FloatArray = np.zeros(len(counts))
    # With gaps, a gene's mean leans on the depth of the samples that it has: a few rounds undo it.
    for _ in range(1 if ratios.usable.all() else 3):
        factors = ratios.medians(everyone, factors)

    refined, ends = factors, list[FloatArray]()
    for share, least_roughness in _LEAST_ROUGHNESS_OF_FLAT_GENES.items():
        if (n_steady := int(share * len(everyone))) < _FEWEST_STEADY_GENES:
            break
        groups = [ratios.steadiest(n_steady, start) for start in (refined, *ends)]
        steady, refined, _ = min(groups, key=lambda group: group.variance)
        if ratios.roughness(steady, refined) > least_roughness:
            factors = ratios.medians(steady, refined)
            return Depth(np.exp(factors - factors.mean()), len(steady))
        # The flat genes are outnumbered, so the median may lie among the genes of one response.
        ends = ends or ratios.ends_of_main_response(factors)
    return Depth(np.exp(factors - factors.mean()))


def _reference_genes(counts: FloatArray) -> FloatArray:
    """A gene with a zero has no geometric mean, so those with none or, if few, with the fewest."""
    zeros = np.count_nonzero(counts == 0, axis=0)
    zeros[~(counts > 0).any(axis=0)] = len(counts)
    enough = min(_ENOUGH_GENES, len(zeros) // 4)
    genes = np.flatnonzero(zeros <= min(np.partition(zeros, enough)[enough], len(counts) - 1))
    return counts.take(genes[:: len(genes) // _MOST_GENES + 1], axis=1)


class _Group(NamedTuple):
    genes: IntArray
    factors: FloatArray
    variance: float


class _LogRatios:
    """Each count against its gene's geometric mean; 0 for a zero or a missing cell."""

    def __init__(self, counts: FloatArray) -> None:
        self.usable = counts > 0
        self.weights = self.usable.astype(float)
        self.n_usable = self.weights.sum(axis=0)
        self.logs = np.log(np.where(self.usable, counts, 1))
        self.logs -= self.weights * (self.logs.sum(axis=0) / self.n_usable)
        self.squares = np.einsum("sj,sj->j", self.logs, self.logs)

    def lean(self, factors: FloatArray) -> FloatArray:
        return factors @ self.weights / self.n_usable

    def medians(self, genes: IntArray, factors: FloatArray) -> FloatArray:
        ratios = np.where(self.usable, self.logs + self.lean(factors), np.inf).take(genes, axis=1)
        ratios.sort(axis=1)
        rows, n_usable = np.arange(len(ratios)), np.isfinite(ratios).sum(axis=1)
        medians = (ratios[rows, (n_usable - 1) // 2] + ratios[rows, n_usable // 2]) / 2
        return np.where(n_usable > 0, medians, factors)

    def ends_of_main_response(self, factors: FloatArray) -> list[FloatArray]:
        """The factors under which the genes at either end of the first principal axis are flat."""
        residuals = self.logs + self.weights * (self.lean(factors) - factors[:, None])
        axis = np.linalg.eigh(residuals @ residuals.T)[1][:, -1]
        return [factors + end * axis for end in np.quantile(axis @ residuals, _ENDS)]

    def steadiest(self, n_genes: int, factors: FloatArray) -> _Group:
        """The genes that vary least once normalised by their own means, and those means."""
        for _ in range(_ROUNDS):
            lean = self.lean(factors)
            scatter = self.squares - 2 * factors @ self.logs + factors**2 @ self.weights
            variances = (scatter - self.n_usable * lean**2) / np.maximum(self.n_usable - 1, 1)
            kept = (variances <= np.partition(variances, n_genes)[n_genes]) * 1.0
            totals = self.logs @ kept + self.weights @ (kept * lean)
            factors = totals / np.maximum(self.weights @ kept, 1)
        return _Group(np.flatnonzero(kept), factors, variances @ kept / kept.sum())

    def roughness(self, genes: IntArray, factors: FloatArray) -> float:
        """Von Neumann's ratio: 1 for noise, and less if neighbouring samples are alike."""
        weights = self.weights.take(genes, axis=1)
        residuals = self.logs.take(genes, axis=1) + self.lean(factors)[genes] - factors[:, None]
        pairs = weights[1:] * weights[:-1]
        steps = np.vdot(np.diff(residuals, axis=0) ** 2, pairs) / max(pairs.sum(), 1)
        variance = np.vdot(residuals**2, weights) / max(weights.sum() - len(genes), 1)
        return float(steps / (2 * variance + 1e-12))
