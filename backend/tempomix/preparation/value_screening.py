"""Testing which genes change, for values that are not counts."""

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.batches import batch_effects, batches_of
from tempomix.preparation.gene_tests import GeneTests, describe_tests
from tempomix.preparation.normalization import no_size_factors, size_factors_of
from tempomix.preparation.prepared import Status, adjusted, log_like, pool_values
from tempomix.preparation.replicates import without_lone_changes, without_replicates
from tempomix.preparation.screening import Screening, describe_test, listed_genes
from tempomix.preparation.transforms import is_constant, log_offset
from tempomix.stats.numerics.ordering import canonical_form
from tempomix.stats.testing.value_change import ValueChangeTest

_COUNTS_PER_OFFSET = 10
"""The least count, 10 by default, stands for one offset of normalized values: 1 TPM, as a rule."""


def screen_values(
    experiment: Experiment, settings: Settings, test: bool, by_shape: bool
) -> Screening:
    layout, notes = lay_out(experiment.samples, experiment.reference), list[Note]()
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
    tests = GeneTests.untested(len(order), design.n_conditions)

    tested = np.flatnonzero(~low & ~is_constant(values))
    # Without replicates the test goes by shapes, and would drop genes whose level was asked for.
    if settings.transform and not by_shape and not design.is_replicated:
        test, notes = False, [Note.of("not standardised", experiment.noun), *notes]
    has_batches = any(sample.batch or sample.replicate for sample in experiment.samples)
    if len(tested) and (test or has_batches):
        logs = log_like(values.take(tested, axis=1), offset)
        tester = ValueChangeTest(logs, design)
        batches, batch_notes = batches_of(tester, experiment, settings, layout)
        change = tester.run(batches)
        if effects := batch_effects(batches, change, tested, len(order), neutral=0):
            means = pool_values(values, design, effects, offset).means
        if test and np.isfinite(change.q_values).any():
            p_values[tested], q_values[tested] = change.p_values, change.q_values
            tests = GeneTests.of(change, order[tested], len(order))
            methods.append(describe_test("test of values", experiment, layout))
            methods += describe_tests(tests, layout, experiment.noun)
            batch_notes += [Note.of("confounded conditions")] * change.terms.is_confounded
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
    screening = Screening(
        layout, order, size_factors, effects, means, profiles,
        dispersions, p_values, q_values, tests, status, tuple(notes), tuple(methods),
    )  # fmt: skip
    if not test:
        return screening
    if not design.is_replicated:
        return without_replicates(screening, experiment, settings, profiles)
    return without_lone_changes(screening, experiment, adjusted(values, effects, offset), offset)
