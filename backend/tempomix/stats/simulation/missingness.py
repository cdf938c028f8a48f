"""Ways for cells to go missing, as in Chu (2014), section 4.2.2.

Each takes the (n_genes, n_samples) shape and returns which cells are lost.
"""

from collections.abc import Callable

import numpy as np

from tempomix.stats.arrays import BoolArray

_SHARE_LOST_IN_A_CHOSEN_GENE = 0.5


def mcar(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> BoolArray:
    """Missing completely at random: every cell is as likely to be lost as any other."""
    size = int(np.prod(shape))
    return rng.permutation(size).reshape(shape) < round(share * size)


def mar(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> BoolArray:
    """Missing at random: the losses fall on some genes, each of which loses about half its cells.

    The thesis does not say how many a chosen gene loses. Half reproduces its errors.
    """
    n_genes, n_samples = shape
    n_chosen = min(n_genes, int(np.ceil(n_genes * share / _SHARE_LOST_IN_A_CHOSEN_GENE)))
    lost = np.zeros(shape, bool)
    if n_chosen:
        genes = rng.choice(n_genes, n_chosen, replace=False)
        lost[genes] = mcar((n_chosen, n_samples), share * n_genes / n_chosen, rng)
    return lost


MECHANISMS: dict[str, Callable[[tuple[int, ...], float, np.random.Generator], BoolArray]] = {
    "mcar": mcar,
    "mar": mar,
}
