"""What the filter found out about every gene, for any kind of values."""

from dataclasses import dataclass

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.gene_tests import GeneTests
from tempomix.preparation.prepared import BatchEffects, Status
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.testing.false_discovery import (
    FDR_TO_SHAPE_CLUSTERS,
    benjamini_hochberg,
    chances_of_flatness,
    flat_share,
    passed_by_chance,
)


@dataclass(frozen=True)
class Screening:
    """Arrays have all genes on their last axis, in an order that the upload's cannot affect."""

    layout: Layout
    order: IntArray
    """The upload's row of each gene."""
    size_factors: FloatArray
    batch_effects: BatchEffects | None
    means: FloatArray
    """(n_groups, n_genes) of replicates, normalised and adjusted, on the scale of the upload."""
    profiles: FloatArray
    """The same on a log-like scale."""
    dispersions: FloatArray
    p_values: FloatArray
    q_values: FloatArray
    tests: GeneTests
    """These alone are in upload order, as the filter has no use for them."""
    status: IntArray
    notes: tuple[Note, ...]
    methods: tuple[Note, ...]

    @property
    def is_tested(self) -> bool:
        return bool(np.isfinite(self.q_values).any())

    @property
    def changing(self) -> BoolArray:
        """The genes that may shape clusters. Flat genes would make clusters out of their noise."""
        tested = np.isfinite(self.q_values)
        p_values, changing = self.p_values[tested], self.status == Status.CLUSTERED
        q_values = flat_share(p_values) * benjamini_hochberg(p_values)
        changing[tested] = q_values <= FDR_TO_SHAPE_CLUSTERS
        return changing & (self.status != Status.ONE_REPLICATE)

    @property
    def no_change(self) -> bool:
        q_values = np.where(self.status == Status.ONE_REPLICATE, 1, self.q_values)
        return self.is_tested and passed_by_chance(q_values)

    def in_upload_order(self, values: np.ndarray) -> np.ndarray:
        """The same values with genes on the first axis."""
        return values.T[np.argsort(self.order)]

    @property
    def chances_of_flatness(self) -> FloatArray:
        chances, tested = np.full(len(self.order), np.nan), np.isfinite(self.p_values)
        chances[tested] = chances_of_flatness(self.p_values[tested])
        return chances


def listed_genes(experiment: Experiment, settings: Settings) -> BoolArray:
    """In upload order: the genes on the user's list, or all if there is none."""
    listed = np.full(len(experiment.values), not settings.genes)
    if settings.genes:
        listed[experiment.rows_named(settings.genes, "listed genes")] = True
    return listed


def describe_test(code: str, experiment: Experiment, layout: Layout) -> Note:
    across = "time points" + " and conditions" * (len(layout.conditions) > 1)
    return Note.of(code, experiment.noun, across=across)
