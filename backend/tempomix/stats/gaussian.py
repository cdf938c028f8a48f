"""Mixtures of multivariate normals (Yeung et al. 2001), under mclust's names for the structures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.gaussian_diagonal import DiagonalFamily
from tempomix.stats.gaussian_family import GaussianFamily
from tempomix.stats.gaussian_full import FullEvaluation, FullFamily
from tempomix.stats.gaussian_points import Points
from tempomix.stats.mixture import State
from tempomix.stats.starts import Search

STRUCTURES: dict[str, Callable[..., GaussianFamily]] = {
    "EII": partial(DiagonalFamily, equal=True, round=True),
    "VII": partial(DiagonalFamily, equal=False, round=True),
    "VVI": partial(DiagonalFamily, equal=False, round=False),
    "EEE": partial(FullFamily, equal=True),
    "VVV": partial(FullFamily, equal=False),
}
"""Each takes points, a basis, and whether there is a noise component."""


def gaussian_family(values: FloatArray, structure: str, noise: bool = False) -> GaussianFamily:
    """With a free mean in each row of (n_cells, n_genes) values, which are NaN where missing."""
    return STRUCTURES[structure](Points.of(values), np.eye(len(values)), noise)


def filled(state: State, rng: np.random.Generator | None = None) -> FloatArray:
    """An EEE or VVV fit's values with conditional means in their gaps or, given `rng`, draws."""
    assert isinstance(state.evaluation, FullEvaluation)
    return state.evaluation.filled(state.posteriors, rng)


def search_for(family: GaussianFamily) -> Search:
    """Few genes make a rugged likelihood and a cheap run, so they get many more runs."""
    n_runs = int(np.clip((4000 / family.n_genes) ** 2, 8, 100))
    n_genes = int(np.clip(family.n_genes / 2, 3000, 10_000))
    n_moves = 2 if family.n_genes > 3000 else 1
    return Search(
        n_runs=n_runs,
        n_genes=n_genes,
        n_genes_at_first=n_genes,
        rounds=(2, 10, 20) if n_runs > 10 else (1, 4),
        n_cores=0 if family.equal else n_moves,
        n_swaps=n_moves,
    )


def curves_coincide(family: GaussianFamily, state: State) -> bool:
    """Whether BIC would rather give all clusters one curve, as when noise varies in strength."""
    curves = state.mixture.components[:, : family.basis.shape[1]]
    genes = np.arange(0, family.n_genes, -(-family.n_genes // 30))
    sizes = state.mixture.proportions[: len(curves)] * family.n_genes
    informations = np.array(
        [
            state.evaluation.derivatives(k, genes, np.full(len(genes), size / len(genes)))[1]
            for k, size in enumerate(sizes)
        ]
    )
    pull = np.einsum("kab,kb->a", informations, curves)
    offsets = curves - np.linalg.lstsq(informations.sum(axis=0), pull)[0]
    deviance = np.einsum("ka,kab,kb->", offsets, informations, offsets)
    return bool(len(curves) > 1 and deviance < curves[1:].size * np.log(family.n_genes))
