"""How well a method predicts cells that were hidden from it."""

from dataclasses import replace

import numpy as np

from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.imputation.matrix import IncompleteMatrix
from tempomix.stats.simulation.missingness import mcar


def hide(
    matrix: IncompleteMatrix, share: float, rng: np.random.Generator
) -> tuple[IncompleteMatrix, BoolArray]:
    """The matrix without some of its observed cells, and which. No gene or sample is emptied."""
    observed = ~matrix.missing
    hidden = np.zeros_like(observed)
    hidden[observed] = mcar((observed.sum(),), max(share, 1 / observed.sum()), rng)
    for axis in (0, 1):
        hidden &= (observed & ~hidden).any(axis=axis, keepdims=True)
    return replace(matrix, values=np.where(hidden, np.nan, matrix.values)), hidden


def root_mean_square(values: FloatArray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def relative_error(estimates: FloatArray, truth: FloatArray) -> float:
    """The error of Chu (2014), on which filling with zeros scores 1."""
    return root_mean_square(estimates - truth) / (root_mean_square(truth) or 1)
