"""Experiments of values that are not counts."""

import numpy as np
import pandas as pd


def tables_of(values, n_replicates=1, **columns):
    """The matrix and sheet of (n_genes, n_samples) values whose replicates stand side by side."""
    times, replicates = np.divmod(np.arange(values.shape[1]), n_replicates)
    names = [f"s{column}" for column in range(len(times))]
    matrix = pd.DataFrame(values, [f"g{row}" for row in range(len(values))], names)
    sheet = pd.DataFrame({"sample": names, "time": times, "replicate": replicates + 1, **columns})
    return matrix, sheet


def three_shapes(n_genes=240, n_replicates=1, flat=0, noise=0.25, seed=0):
    """Log-like values at 8 times, and their clusters: 1 to 3, then `flat` genes of cluster 0."""
    rng, times = np.random.default_rng(seed), np.linspace(0, 1, 8)
    shapes = np.array([0 * times, 1 - 2 * times, 2 * np.sin(np.pi * times), 2 * times - 1])
    labels = np.append(np.arange(n_genes) % 3 + 1, np.zeros(flat, int))
    means = shapes[labels].repeat(n_replicates, axis=1) + rng.normal(0, 2, (len(labels), 1))
    return means + rng.normal(0, noise, means.shape), labels
