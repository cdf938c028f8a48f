"""Testing which genes change, for values that are not counts."""

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.batches import batch_effects, batches_of
from tempomix.preparation.normalization import no_size_factors, size_factors_of
from tempomix.preparation.prepared import Status, log_like, pool_values
from tempomix.preparation.screening import Screening, describe_test, listed_genes
from tempomix.preparation.transforms import is_constant, log_offset
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.ordering import canonical_form
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.stats.testing.value_change import ValueChangeTest, resembles_noise

_COUNTS_PER_OFFSET = 10
"""The least count, 10 by default, stands for one offset of normalized values: 1 TPM, as a rule."""


_LEAST_FLAT_SHARE = 0.2


def screen_values(
    experiment: Experiment, settings: Settings, test: bool, by_shape: bool
) -> Screening:
    layout, notes = lay_out(experiment.samples), list[Note]()
    order, values = canonical_form(experiment.values, layout.columns)
    size_factors, normalization = no_size_factors(layout)
    # These values have been normalised already, so that is done again only on request.
    if settings.normalize or settings.control_genes:
        if experiment.value_kind == "normalized":
            size_factors, normalization = size_factors_of(experiment, settings, layout, values)
        else:
            notes.append(Note.of("no depth"))
    values, design = values / size_factors[:, None], layout.design
    offset = log_offset(experiment, layout) if experiment.value_kind == "normalized" else None
    listed = listed_genes(experiment, settings)[order]
    means = pool_values(values, design, None, offset).means
    highest = np.fmax.reduce(means)
    low = np.zeros(len(order), bool)
    if offset and not settings.skips_filter:
        low = highest < offset * settings.min_count / _COUNTS_PER_OFFSET
    dispersions, p_values, q_values = np.full((3, len(order)), np.nan)
    effects, methods = None, [normalization]

    tested = np.flatnonzero(~low & ~is_constant(values))
    has_replicates = design.n_groups < len(values)
    has_batches = any(sample.batch or sample.replicate for sample in experiment.samples)
    if len(tested) and (by_shape or has_replicates or has_batches):
        logs = log_like(values.take(tested, axis=1), offset)
        tester = ValueChangeTest(logs, design)
        batches, batch_notes = batches_of(tester, experiment, settings, layout)
        change = tester.run(batches)
        if effects := batch_effects(batches, change, tested, len(order), neutral=0):
            logs = logs - effects.take(tested).by_sample
            means = pool_values(values, design, effects, offset).means
        found = benjamini_hochberg(change.p_values)
        if not has_replicates:
            is_sound = by_shape and _are_flat(logs, found > settings.fdr)
            notes.append(Note.of("no replicates" if is_sound else "not tested"))
            test = test and is_sound
        if test:
            p_values[tested], q_values[tested] = change.p_values, found
            methods.append(describe_test("test of values", layout))
        notes += batch_notes

    profiles = log_like(means, offset)
    status = np.full(len(order), Status.CLUSTERED, dtype=np.int8)
    reach = np.fmax.reduce(profiles) - np.fmin.reduce(profiles)
    status[reach < np.log2(settings.min_fold_change)] = Status.SMALL_CHANGE
    status[(q_values > settings.fdr) | is_constant(profiles)] = Status.NO_CHANGE
    status[low] = Status.LOW_COUNT
    status[(highest == 0) & (offset is not None)] = Status.NEVER_DETECTED
    status[~listed] = Status.NOT_IN_LIST
    status[np.isnan(highest)] = Status.NO_DATA
    return Screening(
        layout, order, size_factors, effects, means, profiles,
        dispersions, p_values, q_values, status, tuple(notes), tuple(methods),
    )  # fmt: skip


def _are_flat(values: FloatArray, failed: BoolArray) -> bool:
    """Without replicates the test fails any jagged pattern, so its verdict is itself checked."""
    return bool(failed.mean() >= _LEAST_FLAT_SHARE) and resembles_noise(values.T[failed])
