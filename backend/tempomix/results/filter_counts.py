"""How many genes each filter would set aside, before the run."""

import numpy as np
from pydantic import BaseModel

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.registry import model_named
from tempomix.preparation import screen
from tempomix.preparation.prepared import Status
from tempomix.results.sweep import with_model


class FilterCounts(BaseModel):
    n_genes: int
    n_passed: int
    failed: dict[str, int]
    """By reason, in the order in which the filters apply. With `all_genes` or a list of genes,
    those that fail for their counts are placed in clusters all the same."""
    not_found: list[str]
    """The names among the listed and the control genes that match no row."""
    notes: list[str]


def count_filtered(experiment: Experiment, settings: Settings) -> FilterCounts:
    settings = with_model(experiment, settings)
    needs = model_named(settings.model).needs(experiment, settings)
    screening = screen(experiment, settings, needs)
    tally = np.bincount(screening.status, minlength=len(Status))
    return FilterCounts(
        n_genes=len(experiment.genes),
        n_passed=tally[Status.CLUSTERED],
        failed={status.label: tally[status] for status in Status if status != Status.CLUSTERED},
        not_found=experiment.rows_of([*(settings.genes or []), *(settings.control_genes or [])])[1],
        notes=list(map(str, screening.notes)),
    )
