"""Choosing genes by their difference from the reference, for `cluster_on=difference`."""

from dataclasses import replace

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.prepared import Needs, Status
from tempomix.preparation.screening import Screening
from tempomix.stats.design import UNMATCHED
from tempomix.stats.testing.false_discovery import passed_by_chance
from tempomix.wording import shortened


def by_difference(screening: Screening, settings: Settings, needs: Needs, noun: str) -> Screening:
    """Set aside the genes whose test of condition supports no difference."""
    layout, tests, order = screening.layout, screening.tests, screening.order
    q_values, status = tests.q_condition[order], screening.status.copy()
    status[(status == Status.CLUSTERED) & ~(q_values <= settings.fdr)] = Status.NO_DIFFERENCE
    status[np.isnan(screening.means[layout.design.groups_of(0)]).all(axis=0)] = Status.NO_DATA
    if reason := _obstacle(screening, needs):
        raise InputError(f"Differences cannot be clustered: {reason}. Use cluster_on=response.")
    if passed_by_chance(q_values) or not (status == Status.CLUSTERED).any():
        raise InputError(
            f"Too few {noun}s differ between the conditions to cluster their differences. "
            "Use cluster_on=response."
        )
    note = Note.of("differences", noun, reference=shortened(layout.conditions[0]))
    # The p-values decide which genes shape the clusters, and which may have slipped through.
    p_values = np.where(np.isnan(screening.p_values), np.nan, np.fmin(tests.p_condition[order], 1))
    return replace(screening, status=status, p_values=p_values, notes=(*screening.notes, note))


def _obstacle(screening: Screening, needs: Needs) -> str | None:
    design = screening.layout.design
    if screening.layout.reference is None:
        return "there is only one condition"
    if not needs.by_shape:
        return "this model or transform goes by a gene's level, which a difference lacks"
    if (unmatched := design.matched_groups == UNMATCHED).any():
        return f"the reference has no sample at time {design.group_times[unmatched][0]:g}"
    if np.isnan(screening.tests.q_condition).all():
        return "the design has too few replicates to tell which genes differ"
    return None
