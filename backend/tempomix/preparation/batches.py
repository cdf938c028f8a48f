"""Whether samples come in batches or from donors, and each gene's effect of those."""

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.prepared import BatchEffects
from tempomix.stats.arrays import IntArray
from tempomix.stats.testing.change import Change, Tester


def batches_of(
    tester: Tester, experiment: Experiment, settings: Settings, layout: Layout
) -> tuple[IntArray | None, list[Note]]:
    """A number for each sample, or None if there is nothing to adjust for."""
    samples = [experiment.samples[column] for column in layout.columns]
    if not settings.adjust_batch:
        return None, []
    names, batches = np.unique([sample.batch or "" for sample in samples], return_inverse=True)
    if len(names) > 1:
        return batches, [Note.of("batches", experiment.noun, n_batches=len(names))]
    names, batches = np.unique([sample.replicate or "" for sample in samples], return_inverse=True)
    if all(names) and np.bincount(batches).min() > 1 and tester.batches_matter(batches):
        return batches, [Note.of("replicates as batches", experiment.noun, labels=", ".join(names))]
    return None, []


def batch_effects(
    batches: IntArray | None, change: Change, tested: IntArray, n_genes: int, neutral: float
) -> BatchEffects | None:
    """For all genes, from the test of some. The others get the neutral effect."""
    if batches is None or change.effects is None:
        return None
    firsts = np.unique(batches, return_index=True)[1]
    effects = np.full((len(firsts), n_genes), neutral, dtype=float)
    effects[:, tested] = change.effects[firsts]
    return BatchEffects(batches, effects)
