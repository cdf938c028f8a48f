"""A mixture to impute from, and CLUSTimpute."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.imputation.matrix import IncompleteMatrix, some_genes
from tempomix.stats.imputation.simple import sample_means
from tempomix.stats.mixture.driver import Stopping, optimize
from tempomix.stats.mixture.family import Family, Mixture, expect
from tempomix.stats.mixture.starts import Search, searched_starts

GENES_TO_FIT = 4000
"""A subsample of this size pins a mixture down well enough to predict from."""
_SEARCH = Search(n_runs=2, n_splits=2, n_genes=1000)
_TOLERANCE_PER_GENE = 1e-3
_MOST_ITERATIONS = 100
_LOOK_AHEAD = 2

Fitter = Callable[[Family], Mixture]


def best_mixture(
    family: Family, numbers: range, seed: int, checkpoint: Callable[[], None]
) -> Mixture:
    """Try these numbers of clusters in turn, until BIC has stopped rising."""
    family = family.subset(some_genes(family.n_genes, GENES_TO_FIT, np.random.default_rng(seed)))
    stopping = Stopping(_TOLERANCE_PER_GENE * family.n_genes, _MOST_ITERATIONS, checkpoint)
    starts = searched_starts(family, _SEARCH, stopping, seed)
    fewest, most = (min(number, family.n_genes) for number in (numbers[0], numbers[-1]))
    mixtures, bics = [], []
    for start in islice(starts, fewest - 1, most):
        state = optimize(family, start.mixture, "auto", stopping).state
        n_parameters = sum(part.size for part in state.mixture) - 1
        mixtures.append(state.mixture)
        bics.append(state.log_likelihood - n_parameters * np.log(family.n_genes) / 2)
        if len(bics) - np.argmax(bics) > _LOOK_AHEAD:
            break
    return mixtures[np.argmax(bics)]


def cluster_means(
    matrix: IncompleteMatrix, family_of: Callable[[IncompleteMatrix], Family], fit: Fitter
) -> FloatArray:
    """CLUSTimpute (Chu 2014, section 4.4): cluster the matrix as COLimpute fills it, and weight
    the clusters' means by each gene's posteriors."""
    values = matrix.completed(sample_means(matrix))
    whole = np.rint(values) if matrix.kind == "counts" else values
    family = family_of(replace(matrix, values=whole))
    posteriors = expect(family, fit(family)).posteriors
    return (values @ posteriors.T / posteriors.sum(axis=1)) @ posteriors
