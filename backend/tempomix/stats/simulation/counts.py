"""Simulated experiments with their truth: the designs of Chu (2014), and realistic ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray

THESIS_TIMES = np.arange(1.0, 6.0)
THESIS_CURVES = {
    "U": (6.17, -5.78, 0.99),
    "bell": (-7.69, 6.59, -1.10),
    "rise": (-2.24, -0.17, 0.21),
    "slow": (-2.24, -0.50, 0.21),
    "steep": (-3.00, 0.40, 0.15),
}
"""b0, b1 and b2 of the log mean."""
THESIS_DESIGNS = {
    "case-1": {"U": 90, "bell": 210},
    "case-2": {"U": 90, "rise": 210},
    "case-3": {"bell": 90, "rise": 210},
    "case-4": {"slow": 90, "steep": 210},
    "four-clusters": {"U": 50, "bell": 100, "slow": 150, "steep": 200},
}
"""The curves of each design, and how many genes follow each."""
_MOST_ALIKE = 0.7


@dataclass(frozen=True)
class Simulation:
    counts: FloatArray
    """(n_genes, n_samples)"""
    labels: IntArray
    """Each gene's cluster, from 1; 0 for a flat gene."""
    curves: FloatArray
    """(n_clusters, n_groups): log means for the thesis's designs, or else shapes with mean 0 and
    standard deviation 1."""
    profiles: FloatArray
    """(n_genes, n_groups) each gene's true log mean, up to its level."""
    times: FloatArray
    """This and the rest have an entry for each sample."""
    conditions: IntArray
    replicates: IntArray
    size_factors: FloatArray


def thesis_design(
    design: str = "four-clusters",
    size: float = 5,
    n_genes: int | None = None,
    seed: int = 0,
    fixed_sizes: bool = True,
) -> Simulation:
    """`size` is the negative binomial's s. Without fixed sizes, each gene draws its cluster."""
    rng = np.random.default_rng(seed)
    sizes = np.array(list(THESIS_DESIGNS[design].values()))
    ends = np.rint(np.cumsum(sizes) / sizes.sum() * (n_genes or sizes.sum()))
    labels = np.searchsorted(ends, np.arange(ends[-1]), side="right")
    if not fixed_sizes:
        labels = rng.choice(labels, len(labels))
    coefficients = np.array([THESIS_CURVES[name] for name in THESIS_DESIGNS[design]])
    curves = coefficients @ THESIS_TIMES ** np.arange(3)[:, None]
    counts = negative_binomial(np.exp(curves[labels]), 1 / size, rng)
    zeros = np.zeros(len(THESIS_TIMES), int)
    return Simulation(
        counts, labels + 1, curves, curves[labels], THESIS_TIMES, zeros, zeros, zeros + 1.0
    )


def realistic_experiment(
    n_genes: int = 6000,
    n_clusters: int = 6,
    *,
    times: Sequence[float] = (0, 1, 2, 4, 8, 12, 24, 48),
    n_replicates: int = 3,
    n_conditions: int = 1,
    flat_share: float = 0.5,
    amplitude: float = 0.55,
    stray: float = 0.3,
    batch_effect: float = 0,
    sample_shift: float = 0,
    seed: int = 0,
) -> Simulation:
    """Genes differ in level, amplitude and dispersion, and samples in depth.

    `amplitude` is the typical standard deviation of a changing gene's log profile, and `stray`
    how far its shape departs from its cluster's. `batch_effect` is the standard deviation of each
    gene's log shift in each replicate, and `sample_shift` that of a shift in shape which a
    cluster's genes share in each sample.
    """
    rng = np.random.default_rng(seed)
    grid = np.indices((n_conditions, len(times), n_replicates))
    conditions, points, replicates = grid.reshape(3, -1)
    curves = _distinct_shapes(n_clusters, n_conditions, len(times), rng)
    shares = rng.dirichlet(np.full(n_clusters, 8.0))
    labels = rng.choice(n_clusters + 1, n_genes, p=[flat_share, *(1 - flat_share) * shares])

    shapes = curves[labels - 1] + stray * rng.normal(size=(n_genes, curves.shape[1]))
    amplitudes = np.where(labels > 0, amplitude * rng.lognormal(0, 0.45, n_genes), 0)
    levels = rng.lognormal(4.8, 1.5, (n_genes, 1))
    dispersions = (0.03 + 0.5 / levels) * rng.lognormal(0, 0.5, (n_genes, 1))
    depths = rng.normal(0, 0.3, len(points))
    size_factors = np.exp(depths - depths.mean())
    profiles = amplitudes[:, None] * shapes
    log_changes = profiles[:, conditions * len(times) + points]
    log_changes += batch_effect * rng.normal(size=(n_genes, n_replicates))[:, replicates]
    if sample_shift:
        shifts = rng.normal(0, sample_shift, (n_clusters, len(points)))
        log_changes += amplitudes[:, None] * shifts[labels - 1]
    means = levels * size_factors * np.exp(np.minimum(log_changes, 12))
    counts = negative_binomial(means, dispersions, rng)
    sample_times = np.asarray(times, dtype=float)[points]
    return Simulation(
        counts, labels, curves, profiles, sample_times, conditions, replicates, size_factors
    )


def negative_binomial(
    means: FloatArray, dispersions: FloatArray | float, rng: np.random.Generator
) -> FloatArray:
    return rng.poisson(rng.gamma(1 / dispersions, means * dispersions)).astype(float)


def _distinct_shapes(
    n_clusters: int, n_conditions: int, n_times: int, rng: np.random.Generator
) -> FloatArray:
    """Random switches and pulses, up or down, as unlike one another as can easily be found."""
    position = np.linspace(0, 1, n_times)
    shapes: list[FloatArray] = []
    most_alike = _MOST_ALIKE
    while len(shapes) < n_clusters:
        distance = (position - rng.uniform(0.1, 0.9)) / rng.uniform(0.15, 0.3)
        response = np.exp(-(distance**2)) if rng.random() < 0.6 else np.tanh(distance)
        strengths = rng.choice([-1, 1]) * np.append(1, rng.uniform(0, 1.2, n_conditions - 1))
        shape = np.outer(strengths, response - response[0]).ravel()
        shape = (shape - shape.mean()) / shape.std()
        if all(np.mean(shape * other) < most_alike for other in shapes):
            shapes.append(shape)
        most_alike += 2e-4
    return np.array(shapes)
