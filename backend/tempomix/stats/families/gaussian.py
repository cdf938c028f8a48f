"""Mixtures of multivariate normals (Yeung et al. 2001), under mclust's names for the structures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.families.gaussian_diagonal import DiagonalFamily
from tempomix.stats.families.gaussian_family import GaussianFamily
from tempomix.stats.families.gaussian_full import FullEvaluation, FullFamily
from tempomix.stats.families.gaussian_points import Points
from tempomix.stats.mixture.family import State
from tempomix.stats.mixture.starts import Search

STRUCTURES: dict[str, Callable[..., GaussianFamily]] = {
    "EII": partial(DiagonalFamily, equal=True, round=True),
    "VII": partial(DiagonalFamily, equal=False, round=True),
    "VVI": partial(DiagonalFamily, equal=False, round=False),
    "EEE": partial(FullFamily, equal=True),
    "VVV": partial(FullFamily, equal=False),
}
"""Each takes points, a basis, and whether there is a noise component."""


def gaussian_family(values: FloatArray, structure: str, noise: bool = False) -> GaussianFamily:
    """With a free mean in each row of (n_dims, n_genes) values, which are NaN where missing."""
    return STRUCTURES[structure](Points.of(values), np.eye(len(values)), noise)


def filled(state: State, rng: np.random.Generator | None = None) -> FloatArray:
    """An EEE or VVV fit's values with conditional means in their gaps or, given `rng`, draws."""
    assert isinstance(state.evaluation, FullEvaluation)
    return state.evaluation.filled(state.posteriors, rng)


def search_for(family: GaussianFamily) -> Search:
    """With few genes the likelihood has close local maxima, which annealing escapes. With many,
    the maxima lie far apart, and a wider search is cheap compared with the fits that follow."""
    n_genes, is_full = family.n_genes, isinstance(family, FullFamily)
    if n_genes <= 1000:
        search = Search(n_runs=16, n_partitions=4 if is_full else 5, reheat=True)
        if is_full and family.equal:  # A shared covariance needs more EM steps to pay off.
            search = search._replace(n_partitions=6, rounds=(3, 4))
    elif n_genes <= 3000:
        search = Search(n_runs=6, n_partitions=3, n_drops=2, rounds=(2, 4))
        if is_full and not family.equal:  # Separate covariances give the most local maxima.
            search = Search(n_runs=8, n_partitions=6, n_drops=3, rounds=(3, 8))
    elif n_genes <= 8000:
        search = Search(n_runs=8, n_partitions=4, n_drops=4)
    else:
        search = Search(n_runs=10, n_partitions=7, n_splits=6, n_drops=6, rounds=(4, 10))
    size = int(np.clip(n_genes / 3, 5000, 10_000))
    return search._replace(
        n_genes=size,
        n_genes_at_first=size,
        n_cores=0 if family.equal else 1 + (n_genes > 3000),
        judge_on_all=size < n_genes,
    )


def curves_coincide(family: GaussianFamily, state: State) -> bool:
    """Whether BIC would rather give all clusters one curve, as when noise varies in strength."""
    curves = state.mixture.components[:, : family.basis.shape[1]]
    genes = np.arange(0, family.n_genes, -(-family.n_genes // 30))
    sizes = state.mixture.proportions[: len(curves)] * family.n_genes
    weights = [np.full(len(genes), size / len(genes)) for size in sizes]
    informations = np.array(
        [state.evaluation.derivatives(k, genes, own)[1] for k, own in enumerate(weights)]
    )
    pull = np.einsum("kab,kb->a", informations, curves)
    offsets = curves - np.linalg.lstsq(informations.sum(axis=0), pull)[0]
    deviance = np.einsum("ka,kab,kb->", offsets, informations, offsets)
    return bool(len(curves) > 1 and deviance < curves[1:].size * np.log(family.n_genes))
