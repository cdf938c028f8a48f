"""The genes as a model gets them. This is stored, and every refit builds on it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import ClusterOn, Transform
from tempomix.experiment.settings.reading import ValueKind
from tempomix.notes import Note
from tempomix.preparation.gene_tests import GeneTests
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.curves import Basis, CurveKind, curve_basis
from tempomix.stats.design import Design
from tempomix.stats.numerics.ordering import by_sample
from tempomix.stats.pooling import Pooled, pool
from tempomix.stats.testing.change import offsets_of

PSEUDOCOUNT = 0.5


class Status(IntEnum):
    """What the filter made of a gene. The values are stored."""

    CLUSTERED = 0
    NO_DATA = 1
    NEVER_DETECTED = 2
    NOT_IN_LIST = 3
    LOW_COUNT = 4
    NO_CHANGE = 5
    SMALL_CHANGE = 6
    ONE_REPLICATE = 7
    NO_DIFFERENCE = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Needs(NamedTuple):
    """What a model asks of the preparation."""

    by_shape: bool
    """Whether only a gene's changes count. A flat gene then has nothing to be clustered by."""
    curve: CurveKind
    transform: Transform = "log"
    """From the means of replicates to what the model sees, up to a gene's level and amplitude."""
    fits_spreads: bool = False
    """Whether a cluster could collapse on constant genes, or widen to gather doubtful ones."""


class BatchEffects(NamedTuple):
    batch_of_sample: IntArray
    effects: FloatArray
    """(n_batches, n_genes) factors for counts, and for other values terms on a log-like scale."""

    @property
    def by_sample(self) -> FloatArray:
        return self.effects[self.batch_of_sample]

    def take(self, genes: IntArray) -> "BatchEffects":
        return self._replace(effects=self.effects.take(genes, axis=1))


@dataclass(frozen=True)
class Prepared:
    """Arrays over all genes are in upload order, and those over clustered genes follow `rows`."""

    value_kind: ValueKind
    noun: str
    """What a row is: a gene or a transcript."""
    layout: Layout
    size_factors: FloatArray
    """One for each of `layout.columns`."""
    status: IntArray
    """(n_genes,) `Status` values. A low or flat gene is in `rows` too if it was asked for."""
    profiles: FloatArray
    """(n_genes, n_groups) log2 mean normalized count, batch effects removed; for values that are
    not counts, their mean on a log-like scale. NaN where nothing was observed."""
    q_values: FloatArray
    """(n_genes,) from the test of change; NaN where a gene was not tested."""
    tests: GeneTests
    dispersions: FloatArray
    """(n_genes,) NaN where none was estimated."""
    rows: IntArray
    """(n_clustered,) the genes that get a cluster, in the order of every fit's posteriors."""
    shaping: IntArray
    """The positions in `rows` that a mixture is fitted to. The rest are only placed."""
    chances_of_flatness: FloatArray
    """(n_clustered,) that a gene is flat and slipped through the test; NaN if it had none."""
    batch_effects: BatchEffects | None
    """Of the clustered genes, if they were adjusted."""
    no_change: bool
    """If so, the one answer is a single cluster."""
    cluster_on: ClusterOn
    log_offset: float
    """What is added to a value before its log is taken."""
    transform: Transform
    curve: CurveKind
    degree: int | None
    """With `curve`, as `curve_basis` takes them."""
    notes: tuple[Note, ...]
    methods: tuple[Note, ...]

    def values_in(self, matrix: FloatArray) -> FloatArray:
        """(n_samples, n_clustered) from a matrix that is laid out like the upload."""
        return by_sample(matrix, self.rows, self.layout.columns)

    def pooled(self, values: FloatArray) -> Pooled:
        """Replicates of (n_samples, n_clustered) values, normalised and adjusted as was decided.

        If differences are clustered, the reference's course is taken out of every condition.
        """
        pooled = self._pooled(values)
        if self.cluster_on == "response":
            return pooled
        return _against(pooled, self.layout.design.matched_groups, self.value_kind, self.log_offset)

    def _pooled(self, values: FloatArray) -> Pooled:
        design, batches = self.layout.design, self.batch_effects
        if self.value_kind != "counts":
            offset = self.log_offset if self.value_kind == "normalized" else None
            return pool_values(values / self.size_factors[:, None], design, batches, offset)
        offsets = offsets_of(self.size_factors, batches.by_sample if batches else None)
        return pool(values, offsets, design, np.nan_to_num(self.dispersions[self.rows]))

    def basis(self, centred: bool = False) -> Basis:
        return curve_basis(self.layout.design, self.curve, self.degree, centred)


@np.errstate(invalid="ignore", divide="ignore")
def _against(pooled: Pooled, matched: IntArray, kind: ValueKind, offset: float) -> Pooled:
    """The reference is made flat at its highest, so that no value falls below 0."""
    sums, exposures = pooled.counts, pooled.exposures
    means, baselines = pooled.means, pooled.means[matched]
    if kind == "counts":
        baselines = baselines + offset / exposures[matched]
        exposures = exposures * baselines / np.fmax.reduce(baselines)
    elif kind == "normalized":
        factors = (np.fmax.reduce(baselines) + offset) / (baselines + offset)
        sums = exposures * ((means + offset) * factors - offset)
    else:
        sums = exposures * (means - baselines)
    is_known = np.isfinite(means + baselines)
    return pooled._replace(
        counts=np.where(is_known, sums, 0), exposures=np.where(is_known, exposures, 0)
    )


def log_like(values: FloatArray, offset: float | None) -> FloatArray:
    """Without an offset, the values are logs already."""
    return values if offset is None else np.log2(values + offset)


def adjusted(values: FloatArray, batches: BatchEffects | None, offset: float | None) -> FloatArray:
    """Values that are not counts, less any batch effects."""
    if not batches:
        return values
    logs = log_like(values, offset) - batches.by_sample
    return logs if offset is None else np.maximum(np.exp2(logs) - offset, 0)


def pool_values(
    values: FloatArray, design: Design, batches: BatchEffects | None, offset: float | None
) -> Pooled:
    """Sums of replicates that are not counts, on the scale of the upload."""
    values = adjusted(values, batches, offset)
    firsts = np.searchsorted(design.group_of_sample, np.arange(design.n_groups))
    observed = ~np.isnan(values)
    sums = np.add.reduceat(np.where(observed, values, 0), firsts)
    return Pooled(sums, np.add.reduceat(1.0 * observed, firsts), np.zeros_like(sums))
