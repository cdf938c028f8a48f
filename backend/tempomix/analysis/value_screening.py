"""Which genes the Gaussian model takes, above all from values that are not counts."""

from dataclasses import dataclass

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.layout import Layout, lay_out
from tempomix.analysis.result import Status
from tempomix.analysis.screening import (
    Screening,
    adjusted_change,
    listed_genes,
    screen,
    size_factors_of,
)
from tempomix.analysis.settings import Settings
from tempomix.analysis.transforms import TRANSFORMS, is_constant, log_offset, transform_of
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.false_discovery import benjamini_hochberg
from tempomix.stats.ordering import canonical_form
from tempomix.stats.pooling import Pooled
from tempomix.stats.value_change import ValueChangeTest, resembles_noise

_COUNTS_PER_OFFSET = 10
"""The least count, 10 by default, stands for one offset of normalized values: 1 TPM, as a rule."""
_LEAST_FLAT_SHARE = 0.2
ADVICE_ON_WEAK_RESPONSES = "To drop weak responses, set a least fold change."
_NOT_TESTED = (
    "There are no replicates, and a test against a smooth curve would not have told flat genes "
    f"from real patterns here, so none was applied. {ADVICE_ON_WEAK_RESPONSES}"
)


@dataclass(frozen=True)
class ValueScreening(Screening):
    """`pooled.means` are the means of replicates, on the scale of the upload."""

    offset: float | None
    """Added before taking logs; None if the values are logs already."""

    @property
    def profiles(self) -> FloatArray:
        return _log_like(self.pooled.means, self.offset)


def screen_any(experiment: Experiment, settings: Settings) -> Screening:
    """The screening of the Gaussian model, for any kind of values."""
    layout = lay_out(experiment.samples)
    by_shape = TRANSFORMS[transform_of(experiment, settings, layout)].standardizes
    # Unless it is standardised, a flat gene has a level to be clustered by, if it is asked for.
    test = by_shape or not (settings.all_genes or settings.genes)
    if experiment.value_kind == "counts":
        return screen(experiment, settings, test)
    return _screen_values(experiment, settings, layout, test, by_shape)


def _screen_values(
    experiment: Experiment, settings: Settings, layout: Layout, test: bool, by_shape: bool
) -> Screening:
    notes: list[str] = []
    order, values = canonical_form(experiment.values, layout.columns)
    size_factors = _size_factors(experiment, settings, layout, values, notes)
    values = values / size_factors[:, None]
    offset = log_offset(experiment, layout) if experiment.value_kind == "normalized" else None
    listed = listed_genes(experiment, settings)[order]
    highest = np.fmax.reduce(_pool(values, layout).means)
    low = np.zeros(len(order), bool)
    if offset and not (settings.all_genes or settings.genes):
        low = highest < offset * settings.min_count / _COUNTS_PER_OFFSET

    dispersions, p_values, q_values = np.full((3, len(order)), np.nan)
    tested = np.flatnonzero(~low & ~is_constant(values))
    has_replicates = layout.design.n_cells < len(values)
    has_batches = any(sample.batch or sample.replicate for sample in experiment.samples)
    if len(tested) and (by_shape or has_replicates or has_batches):
        logs, test_notes = _log_like(values.take(tested, axis=1), offset), list[str]()
        tester = ValueChangeTest(logs, layout.design)
        change = adjusted_change(tester, experiment, settings, layout, test_notes)
        if change.offsets.any():
            logs = logs - change.offsets
            values[:, tested] = logs if offset is None else np.maximum(np.exp2(logs) - offset, 0)
        found = benjamini_hochberg(change.p_values)
        if not has_replicates and not (by_shape and _are_flat(logs, found > settings.fdr)):
            test, test_notes[0] = False, _NOT_TESTED
        if test:
            p_values[tested], q_values[tested] = change.p_values, found
        notes += test_notes

    pooled = _pool(values, layout)
    profiles = _log_like(pooled.means, offset)
    status = np.full(len(order), Status.CLUSTERED, dtype=np.int8)
    reach = np.fmax.reduce(profiles) - np.fmin.reduce(profiles)
    status[reach < np.log2(settings.min_fold_change)] = Status.SMALL_CHANGE
    status[(q_values > settings.fdr) | is_constant(profiles)] = Status.NO_CHANGE
    status[low] = Status.LOW_COUNT
    status[(highest == 0) & (offset is not None)] = Status.NEVER_DETECTED
    status[~listed] = Status.NOT_IN_LIST
    status[np.isnan(highest)] = Status.NO_DATA
    return ValueScreening(
        layout, order, values, size_factors, pooled,
        dispersions, p_values, q_values, status, tuple(notes), offset,
    )  # fmt: skip


def _are_flat(values: FloatArray, failed: BoolArray) -> bool:
    """Without replicates the test fails any jagged pattern, so its verdict is itself checked."""
    return bool(failed.mean() >= _LEAST_FLAT_SHARE) and resembles_noise(values.T[failed])


def _size_factors(
    experiment: Experiment, settings: Settings, layout: Layout, values: FloatArray, notes: list[str]
) -> FloatArray:
    """These values have been normalised already, so that is done again only on request."""
    if settings.normalize or settings.control_genes:
        if experiment.value_kind == "normalized":
            return size_factors_of(experiment, settings, layout, values)
        notes.append("Continuous values have no sequencing depth, so none was corrected for.")
    return np.ones(len(values))


def _log_like(values: FloatArray, offset: float | None) -> FloatArray:
    return values if offset is None else np.log2(values + offset)


def _pool(values: FloatArray, layout: Layout) -> Pooled:
    firsts = np.searchsorted(layout.design.cell_of_sample, np.arange(layout.design.n_cells))
    observed = ~np.isnan(values)
    sums = np.add.reduceat(np.where(observed, values, 0), firsts)
    return Pooled(sums, np.add.reduceat(1.0 * observed, firsts), np.zeros_like(sums))
