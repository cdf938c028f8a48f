"""Normalising counts, and testing which genes change."""

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import lay_out
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.batches import batch_effects, batches_of
from tempomix.preparation.gene_tests import GeneTests, describe_tests
from tempomix.preparation.normalization import size_factors_of
from tempomix.preparation.prepared import PSEUDOCOUNT, Status
from tempomix.preparation.replicates import without_lone_changes, without_replicates
from tempomix.preparation.screening import Screening, describe_test, listed_genes
from tempomix.stats.numerics.ordering import canonical_form
from tempomix.stats.pooling import pool
from tempomix.stats.testing.change import PRIOR_COUNT, ChangeTest, offsets_of
from tempomix.stats.testing.outliers import COUNT_OFFSET


def screen_counts(experiment: Experiment, settings: Settings, test: bool = True) -> Screening:
    """Without the test of change, no gene is set aside for its counts."""
    layout = lay_out(experiment.samples, experiment.reference)
    order, counts = canonical_form(experiment.values, layout.columns)
    size_factors, normalization = size_factors_of(experiment, settings, layout, counts)
    design, n_genes = layout.design, len(order)
    pooled = pool(counts, size_factors[:, None], design, np.zeros(n_genes))
    means = pooled.means
    highest = np.fmax.reduce(means)
    dispersions, p_values, q_values = np.full((3, n_genes), np.nan)
    status = np.full(n_genes, Status.CLUSTERED, dtype=np.int8)
    listed = listed_genes(experiment, settings)[order]
    effects, notes, methods = None, list[Note](), [normalization]
    tests = GeneTests.untested(n_genes, design.n_conditions)

    if test:
        expressed = highest >= settings.min_count
        if settings.skips_filter:
            expressed |= listed
        tested = np.flatnonzero(expressed & (highest > 0))
        if len(tested):
            levels = pooled.counts.sum(axis=0)[tested] / pooled.exposures.sum(axis=0)[tested]
            tested_counts = counts.take(tested, axis=1)
            tester = ChangeTest(tested_counts, levels, size_factors, design)
            batches, notes = batches_of(tester, experiment, settings, layout)
            change = tester.run(batches)
            dispersions[tested], p_values[tested] = change.dispersions, change.p_values
            q_values[tested] = change.q_values
            if np.isfinite(change.q_values).any():
                tests = GeneTests.of(change, order[tested], n_genes)
                methods.append(describe_test("test of counts", experiment, layout))
                methods += describe_tests(tests, layout, experiment.noun)
            notes += [Note.of("confounded conditions")] * change.terms.is_confounded
            if effects := batch_effects(batches, change, tested, n_genes, neutral=1):
                offsets = offsets_of(size_factors, change.effects)
                means[:, tested] = pool(tested_counts, offsets, design, change.dispersions).means
        if settings.min_fold_change > 1:
            top, bottom = (extreme.reduce(means) + PSEUDOCOUNT for extreme in (np.fmax, np.fmin))
            status[top < settings.min_fold_change * bottom] = Status.SMALL_CHANGE
        status[q_values > settings.fdr] = Status.NO_CHANGE
        status[~expressed] = Status.LOW_COUNT
        status[highest == 0] = Status.NEVER_DETECTED
    status[~listed] = Status.NOT_IN_LIST
    status[np.isnan(highest)] = Status.NO_DATA
    profiles = np.log2(means + PSEUDOCOUNT, dtype=np.float32)
    screening = Screening(
        layout, order, size_factors, effects, means, profiles,
        dispersions, p_values, q_values, tests, status, tuple(notes), tuple(methods),
    )  # fmt: skip
    if not test:
        return screening
    if not design.is_replicated:
        return without_replicates(screening, experiment, settings, np.log2(means + PRIOR_COUNT))
    return without_lone_changes(screening, experiment, counts / size_factors[:, None], COUNT_OFFSET)
