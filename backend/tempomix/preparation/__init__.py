"""Before any mixture: normalise, adjust, test and filter. An analysis does this once."""

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.preparation.count_screening import screen_counts
from tempomix.preparation.differences import by_difference
from tempomix.preparation.prepared import Needs, Prepared
from tempomix.preparation.screening import Screening
from tempomix.preparation.selection import select_genes
from tempomix.preparation.transforms import log_offset
from tempomix.preparation.value_screening import screen_values
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.curves import LONG_SERIES, CurveKind, spline_pieces
from tempomix.stats.design import Design
from tempomix.stats.numerics.threads import single_threaded_blas

_MOST_GENES_NAMED = 10
_HIGHEST_POLYNOMIAL = 30


def prepare(experiment: Experiment, settings: Settings, needs: Needs) -> Prepared:
    if needs.curve == "polynomial" and (settings.degree or 0) > _HIGHEST_POLYNOMIAL:
        raise InputError(f"degree: that of a polynomial must not be above {_HIGHEST_POLYNOMIAL}.")
    screening = screen(experiment, settings, needs)
    status, clustered, shaping, no_change, n_passed = select_genes(screening, settings, needs)
    notes = [*screening.notes, *_genes_not_found(experiment, settings)]
    if n_passed is not None:
        counts = {"n_listed": len(clustered), "n_passed": n_passed}
        notes.append(Note.of("fitted as asked", experiment.noun, **counts))
    design = screening.layout.design
    effects = screening.batch_effects
    return Prepared(
        value_kind=experiment.value_kind,
        noun=experiment.noun,
        layout=screening.layout,
        size_factors=screening.size_factors,
        status=screening.in_upload_order(status),
        profiles=screening.in_upload_order(screening.profiles.astype(np.float32)),
        q_values=screening.in_upload_order(screening.q_values),
        tests=screening.tests,
        dispersions=screening.in_upload_order(screening.dispersions),
        rows=screening.order[clustered],
        shaping=np.searchsorted(clustered, shaping),
        chances_of_flatness=screening.chances_of_flatness[clustered],
        batch_effects=effects.take(clustered) if effects else None,
        no_change=no_change,
        cluster_on=settings.cluster_on,
        log_offset=log_offset(experiment, screening.layout),
        transform=needs.transform,
        curve=needs.curve,
        degree=settings.degree or _pieces(design, needs.curve, screening.profiles, shaping),
        notes=tuple(notes),
        methods=screening.methods,
    )


@single_threaded_blas()
def screen(experiment: Experiment, settings: Settings, needs: Needs) -> Screening:
    # A flat gene has a level to be clustered by, if the model looks at that and the user asks.
    test = needs.by_shape or not settings.skips_filter
    if experiment.value_kind == "counts":
        screening = screen_counts(experiment, settings, test)
    else:
        screening = screen_values(experiment, settings, test, needs.by_shape)
    if settings.cluster_on == "difference":
        return by_difference(screening, settings, needs, experiment.noun)
    return screening


def _pieces(design: Design, curve: CurveKind, profiles: FloatArray, genes: IntArray) -> int | None:
    is_chosen = curve == "spline" and design.n_times > LONG_SERIES
    return spline_pieces(design, profiles[:, genes]) if is_chosen else None


def _genes_not_found(experiment: Experiment, settings: Settings) -> list[Note]:
    named = [*(settings.genes or ()), *(settings.control_genes or ())]
    if not named or not (misses := experiment.rows_of(named)[1]):
        return []
    ending = "…" if len(misses) > _MOST_GENES_NAMED else "."
    names = ", ".join(misses[:_MOST_GENES_NAMED]) + ending
    return [Note.of("genes not found", experiment.noun, n_missing=len(misses), names=names)]
