"""What the test of change cannot see: a change that rests on one replicate, or a lack of any."""

from dataclasses import replace

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.prepared import Status
from tempomix.preparation.screening import Screening
from tempomix.stats.arrays import FloatArray
from tempomix.stats.testing.outliers import NO_SAMPLE, lone_replicates
from tempomix.stats.testing.unreplicated import move_like, move_most, ranges_of

# A sample is named for at least so many genes, and so many times the mean of the other samples.
_MANY_GENES, _TIMES_THE_OTHERS = 10, 5
_LENIENCE = 6
"""Times the false discovery rate, for a gene that moves far. One sample to a time point is too few
to prove a fourfold change in low counts: a fifth of them need a q-value of up to 0.3."""


def without_lone_changes(
    screening: Screening, experiment: Experiment, normalized: FloatArray, offset: float | None
) -> Screening:
    """Set aside the genes whose change rests on one replicate, and name a sample that has many."""
    layout, status = screening.layout, screening.status.copy()
    passed = np.flatnonzero(status == Status.CLUSTERED)
    samples = lone_replicates(normalized.take(passed, axis=1), layout.design, offset)
    status[passed[samples != NO_SAMPLE]] = Status.ONE_REPLICATE
    tally = np.bincount(samples[samples != NO_SAMPLE], minlength=len(layout.columns))
    others = (tally.sum() - tally) / (len(tally) - 1)
    notes = [
        Note.of(
            "outlying sample",
            experiment.noun,
            sample=experiment.samples[layout.columns[index]].name,
            n_own=tally[index],
            n_all=tally.sum(),
        )
        for index in np.flatnonzero(tally >= np.maximum(_MANY_GENES, _TIMES_THE_OTHERS * others))
    ]
    return replace(screening, status=status, notes=(*screening.notes, *notes))


def without_replicates(
    screening: Screening, experiment: Experiment, settings: Settings, logs: FloatArray
) -> Screening:
    """Say what the test is worth. If there was none, keep the genes whose `logs` move most."""
    status, code, n_moving = screening.status.copy(), "untested", 0
    if screening.is_tested:
        return _with_near_misses(screening, experiment, settings, logs)
    # A list or a least fold change is the user's own choice of genes.
    if not settings.genes and settings.min_fold_change == 1:
        candidates = np.flatnonzero(status == Status.CLUSTERED)
        if not (moving := move_most(logs[:, candidates])).all():
            status[candidates[~moving]] = Status.SMALL_CHANGE
            code, n_moving = "untested movers", moving.sum()
    note = Note.of(code, experiment.noun, n_moving=n_moving)
    return replace(screening, status=status, notes=(note, *screening.notes))


def _with_near_misses(
    screening: Screening, experiment: Experiment, settings: Settings, logs: FloatArray
) -> Screening:
    """Once the test has shown a response, a wide move is evidence too."""
    status, notes = screening.status.copy(), [Note.of("no replicates", experiment.noun)]
    most_q = _LENIENCE * settings.fdr
    near = (status == Status.NO_CHANGE) & (screening.q_values <= most_q)
    near &= move_like(logs, status == Status.CLUSTERED)
    near &= ranges_of(screening.profiles) >= np.log2(settings.min_fold_change)
    if near.any() and not screening.no_change:
        status[near] = Status.CLUSTERED
        highest = screening.q_values[near].max()
        notes.append(Note.of("near misses", experiment.noun, n_near=near.sum(), highest=highest))
    return replace(screening, status=status, notes=(*notes, *screening.notes))
