"""Before any mixture: normalise the counts, and decide which genes are worth clustering."""

from dataclasses import dataclass

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.layout import Layout, lay_out
from tempomix.analysis.result import Prepared, Status
from tempomix.analysis.settings import Settings
from tempomix.errors import InputError
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.stats.change import Change, ChangeTest, Tester
from tempomix.stats.false_discovery import (
    FDR_TO_SHAPE_CLUSTERS,
    benjamini_hochberg,
    chances_of_flatness,
    flat_share,
)
from tempomix.stats.normalization import median_of_ratios
from tempomix.stats.ordering import canonical_form
from tempomix.stats.pooling import Pooled, pool
from tempomix.stats.threads import single_threaded_blas

PSEUDOCOUNT = 0.5


@dataclass(frozen=True)
class Screening:
    """Arrays have all genes on their last axis, in an order that the upload's cannot affect."""

    layout: Layout
    order: IntArray
    """The upload's row of each gene."""
    counts: FloatArray
    """(n_samples, n_genes)"""
    size_factors: FloatArray
    pooled: Pooled
    dispersions: FloatArray
    p_values: FloatArray
    q_values: FloatArray
    status: IntArray
    notes: tuple[str, ...]

    @property
    def profiles(self) -> FloatArray:
        """(n_cells, n_genes) on a log-like scale."""
        return np.log2(self.pooled.means + PSEUDOCOUNT, dtype=np.float32)

    @property
    def changing(self) -> BoolArray:
        """The genes that may shape clusters. Flat genes would make clusters out of their noise."""
        share = flat_share(self.p_values[np.isfinite(self.p_values)])
        return share * self.q_values <= FDR_TO_SHAPE_CLUSTERS

    @property
    def no_change(self) -> bool:
        """Whether the genes that pass the test are so few that chance could have made them."""
        n_passed = np.count_nonzero(self.q_values <= FDR_TO_SHAPE_CLUSTERS)
        return bool(n_passed < np.clip(np.isfinite(self.q_values).sum() / 100, 3, 10))

    def chances_of_flatness(self, genes: IntArray) -> FloatArray:
        tested = np.flatnonzero(np.isfinite(self.p_values))
        return chances_of_flatness(self.p_values[tested])[np.searchsorted(tested, genes)]

    def in_upload_order(self, values: np.ndarray) -> np.ndarray:
        """The same values with genes on the first axis."""
        return values.T[np.argsort(self.order)]

    def prepared(self, genes: IntArray, scaled: FloatArray, scale: str) -> Prepared:
        """`scaled` is (n_cells, len(genes))."""
        return Prepared(
            layout=self.layout,
            size_factors=self.size_factors,
            status=self.in_upload_order(self.status),
            rows=self.order[genes],
            profiles=self.in_upload_order(self.profiles.astype(np.float32)),
            scaled=np.ascontiguousarray(scaled.T, dtype=np.float32),
            scale=scale,
            q_values=self.in_upload_order(self.q_values),
            dispersions=self.in_upload_order(self.dispersions),
            notes=self.notes,
        )


def screen(experiment: Experiment, settings: Settings, test: bool = True) -> Screening:
    """Without the test of change, no gene is set aside for its counts."""
    layout = lay_out(experiment.samples)
    order, counts = canonical_form(experiment.values, layout.columns)
    size_factors = size_factors_of(experiment, settings, layout, counts)
    n_genes = len(order)
    pooled = pool(counts, size_factors[:, None], layout.design, np.zeros(n_genes))
    highest = np.fmax.reduce(pooled.means)

    dispersions, p_values, q_values = np.full((3, n_genes), np.nan)
    status = np.full(n_genes, Status.CLUSTERED, dtype=np.int8)
    listed = listed_genes(experiment, settings)[order]
    notes: list[str] = []
    if test:
        expressed = highest >= settings.min_count
        if settings.all_genes or settings.genes:
            expressed |= listed
        tested = np.flatnonzero(expressed & (highest > 0))
        if len(tested):
            means = pooled.counts.sum(axis=0)[tested] / pooled.exposures.sum(axis=0)[tested]
            with single_threaded_blas():
                tested_counts = counts.take(tested, axis=1)
                tester = ChangeTest(tested_counts, means, size_factors, layout.design)
                change = adjusted_change(tester, experiment, settings, layout, notes)
            dispersions[tested], p_values[tested] = change.dispersions, change.p_values
            q_values[tested] = benjamini_hochberg(change.p_values)
            adjusted = pool(tested_counts, change.offsets, layout.design, change.dispersions)
            pooled.exposures[:, tested] = adjusted.exposures
            pooled.dispersions[:, tested] = adjusted.dispersions

        if settings.min_fold_change > 1:
            means = pooled.means + PSEUDOCOUNT
            small = np.fmax.reduce(means) < settings.min_fold_change * np.fmin.reduce(means)
            status[small] = Status.SMALL_CHANGE
        status[q_values > settings.fdr] = Status.NO_CHANGE
        status[~expressed] = Status.LOW_COUNT
        status[highest == 0] = Status.NEVER_DETECTED
    status[~listed] = Status.NOT_IN_LIST
    status[np.isnan(highest)] = Status.NO_DATA
    return Screening(
        layout, order, counts, size_factors, pooled,
        dispersions, p_values, q_values, status, tuple(notes),
    )  # fmt: skip


def listed_genes(experiment: Experiment, settings: Settings) -> BoolArray:
    """In upload order: the genes on the user's list, or all if there is none."""
    listed = np.full(len(experiment.values), not settings.genes)
    if settings.genes:
        listed[_rows_named(experiment, settings.genes, "listed genes")] = True
    return listed


def size_factors_of(
    experiment: Experiment, settings: Settings, layout: Layout, counts: FloatArray
) -> FloatArray:
    """One for each of `layout.columns`, whose counts are given as (n_samples, n_genes)."""
    samples = [experiment.samples[column] for column in layout.columns]
    if settings.normalize is False:
        return np.ones(len(samples))
    if settings.control_genes:
        rows = _rows_named(experiment, settings.control_genes, "control genes")
        counts = canonical_form(experiment.values[rows], layout.columns)[1]
    elif all(sample.size_factor for sample in samples):
        return np.array([sample.size_factor for sample in samples], dtype=float)
    elif all(sample.library_size for sample in samples):
        logs = np.log(np.array([sample.library_size for sample in samples], dtype=float))
        return np.exp(logs - logs.mean())

    factors = median_of_ratios(counts)
    if np.isnan(factors).any():
        name = samples[int(np.isnan(factors).argmax())].name
        raise InputError(
            f'Sample "{name}" has no reads in the genes that measure sequencing depth. '
            "Leave it out, or give library sizes in the sample sheet."
        )
    return factors


def _rows_named(experiment: Experiment, names: list[str], role: str) -> IntArray:
    rows, _ = experiment.rows_of(names)
    if not len(rows):
        example = experiment.genes["gene"].iloc[0]
        raise InputError(f'None of the {role} is in the matrix, whose ids look like "{example}".')
    return rows


def adjusted_change(
    tester: Tester, experiment: Experiment, settings: Settings, layout: Layout, notes: list[str]
) -> Change:
    """Run the test with any batch or donor effects, and note what was done."""
    samples = [experiment.samples[column] for column in layout.columns]
    if layout.design.n_cells == len(samples):
        notes.append(
            "There are no replicates, so each gene's noise was measured from its scatter about a "
            "smooth curve. A change at a single time point cannot be told from noise."
        )
    if not settings.adjust_batch:
        return tester.run()

    names, batches = np.unique([sample.batch or "" for sample in samples], return_inverse=True)
    if len(names) > 1:
        notes.append(f"Each gene was adjusted for the {len(names)} batches or donors.")
        return tester.run(batches)

    names, batches = np.unique([sample.replicate or "" for sample in samples], return_inverse=True)
    if all(names) and np.bincount(batches).min() > 1 and tester.batches_matter(batches):
        notes.append(
            f"Samples with the same replicate label ({', '.join(names)}) resemble one another "
            "across time, as those of one donor or batch do, so each gene was adjusted for that."
        )
        return tester.run(batches)
    return tester.run()
