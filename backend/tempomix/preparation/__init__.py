"""Before any mixture: normalise, adjust, test and filter. An analysis does this once."""

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.count_screening import screen_counts
from tempomix.preparation.prepared import Needs, Prepared
from tempomix.preparation.screening import Screening
from tempomix.preparation.selection import select_genes
from tempomix.preparation.transforms import log_offset
from tempomix.preparation.value_screening import screen_values
from tempomix.stats.numerics.threads import single_threaded_blas

_MOST_GENES_NAMED = 10


def prepare(experiment: Experiment, settings: Settings, needs: Needs) -> Prepared:
    screening = screen(experiment, settings, needs)
    status, clustered, shaping, no_change = select_genes(screening, settings, needs)
    effects = screening.batch_effects
    return Prepared(
        value_kind=experiment.value_kind,
        layout=screening.layout,
        size_factors=screening.size_factors,
        status=screening.in_upload_order(status),
        profiles=screening.in_upload_order(screening.profiles.astype(np.float32)),
        q_values=screening.in_upload_order(screening.q_values),
        dispersions=screening.in_upload_order(screening.dispersions),
        rows=screening.order[clustered],
        shaping=np.searchsorted(clustered, shaping),
        chances_of_flatness=screening.chances_of_flatness[clustered],
        batch_effects=effects.take(clustered) if effects else None,
        no_change=no_change,
        log_offset=log_offset(experiment, screening.layout),
        transform=needs.transform,
        curve=needs.curve,
        degree=settings.degree,
        notes=(*screening.notes, *_genes_not_found(experiment, settings)),
        methods=screening.methods,
    )


@single_threaded_blas()
def screen(experiment: Experiment, settings: Settings, needs: Needs) -> Screening:
    # A flat gene has a level to be clustered by, if the model looks at that and the user asks.
    test = needs.by_shape or not settings.skips_filter
    if experiment.value_kind == "counts":
        return screen_counts(experiment, settings, test)
    return screen_values(experiment, settings, test, needs.by_shape)


def _genes_not_found(experiment: Experiment, settings: Settings) -> list[Note]:
    named = [*(settings.genes or ()), *(settings.control_genes or ())]
    if not named or not (misses := experiment.rows_of(named)[1]):
        return []
    ending = "…" if len(misses) > _MOST_GENES_NAMED else "."
    names = ", ".join(misses[:_MOST_GENES_NAMED]) + ending
    return [Note.of("genes not found", n_genes=len(misses), names=names)]
