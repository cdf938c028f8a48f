"""A subsample of the genes, normalised: what the checks of samples and of depth look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tempomix.experiment.layout import Layout, has_trajectory, lay_out
from tempomix.experiment.settings.reading import Sample, ValueKind
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.normalization import Depth, estimate_depth
from tempomix.stats.quality.sample_distances import (
    SampleDistances,
    inner_products,
    most_variable,
    squared_distances,
    without_batches,
)
from tempomix.stats.quality.subsample import subsample

_GENES = 2_000  # the checks run on every preview, and these take a few milliseconds
_VARIABLE_GENES = 500
_FEWEST_GENES_TO_JUDGE, _FEWEST_SAMPLES_TO_JUDGE = 50, 4
_PRIOR_COUNT = 8  # damps the Poisson noise of low counts on the log scale


@dataclass(frozen=True)
class Overview:
    """Of the samples in use, by condition and time."""

    layout: Layout
    samples: list[Sample]
    kind: ValueKind
    depth: Depth
    values: FloatArray
    """(n_samples, n_genes), divided by the size factors."""

    @cached_property
    def variable_logs(self) -> FloatArray:
        return most_variable(log_like(self.values, self.kind), _VARIABLE_GENES)

    @property
    def batches(self) -> IntArray:
        return _numbered([sample.batch or "" for sample in self.samples])

    @cached_property
    def distances(self) -> SampleDistances | None:
        """Over the most variable genes. None if there is too little to judge the samples by."""
        if not can_judge(self.values):
            return None
        products = inner_products(self.variable_logs)
        products = without_batches(products, self.layout.design, self.batches)
        donors = _numbered([s.batch or s.replicate or s.name for s in self.samples])
        return SampleDistances(squared_distances(products), self.layout.design, donors)


def can_judge(values: FloatArray) -> bool:
    n_samples, n_genes = values.shape
    return n_genes >= _FEWEST_GENES_TO_JUDGE and n_samples >= _FEWEST_SAMPLES_TO_JUDGE


def log_like(normalized: FloatArray, kind: ValueKind) -> FloatArray:
    if kind == "continuous":
        return normalized
    return np.log2(normalized + (_PRIOR_COUNT if kind == "counts" else 1))


def excerpt_of(values: FloatArray, samples: Sequence[Sample]) -> FloatArray:
    """The rows of the matrix that the checks look at."""
    return subsample(values, _numbered([sample.name for sample in samples]), _GENES)


def overview_of(excerpt: FloatArray, kind: ValueKind, samples: Sequence[Sample]) -> Overview | None:
    """None if there are no values, or the samples make no time course."""
    if not (excerpt.size and has_trajectory(samples)):
        return None
    layout = lay_out(tuple(samples))
    values = excerpt.T[layout.columns]
    depth = estimate_depth(values) if kind == "counts" else Depth(np.ones(len(values)))
    depth = depth._replace(factors=np.nan_to_num(depth.factors, nan=1))
    used = [samples[column] for column in layout.columns]
    return Overview(layout, used, kind, depth, values / depth.factors[:, None])


def _numbered(labels: list[str]) -> IntArray:
    return np.unique(labels, return_inverse=True)[1]
