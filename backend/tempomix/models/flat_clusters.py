"""Noise has a shape too, so the false positives of the test of change can gather in a cluster."""

import numpy as np

from tempomix.notes import Note
from tempomix.stats.arrays import FloatArray
from tempomix.stats.mixture.family import State


def flat_clusters(state: State, chances_of_flatness: FloatArray) -> list[Note]:
    """Those hardly larger than the expected number of them, and with twice their share."""
    posteriors, chances = state.posteriors[: len(state.mixture.components)], chances_of_flatness
    sizes = posteriors.sum(axis=1)
    flat = (sizes < 1.5 * chances.sum()) & (posteriors @ chances > 2 * chances.mean() * sizes)
    return [Note.of("flat cluster", cluster=cluster + 1) for cluster in np.flatnonzero(flat)]
