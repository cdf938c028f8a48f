"""Genes belong together when they share level and shape (Chu 2014)."""

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.models import Model, Setup
from tempomix.analysis.models.counts import Selection, basis_for, require_counts, select_genes
from tempomix.analysis.result import Status
from tempomix.analysis.screening import screen
from tempomix.analysis.settings import Settings
from tempomix.errors import InputError
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.level import LevelFamily


class LevelModel(Model):
    def on_scale(self, values: FloatArray) -> FloatArray:
        return np.exp(np.minimum(values, 80))


def set_up(experiment: Experiment, settings: Settings) -> Setup:
    require_counts(experiment, settings)
    # Flat and all-zero genes have a level too, so any that are asked for shape the clusters.
    unfiltered = settings.all_genes or bool(settings.genes)
    screening = screen(experiment, settings, test=not unfiltered)
    if unfiltered:
        genes = np.flatnonzero(screening.status == Status.CLUSTERED)
        if not len(genes):
            raise InputError("None of the genes asked for has an observed count.")
        clustered, shaping, no_change = Selection(genes, genes)
    else:
        clustered, shaping, no_change = select_genes(screening, settings)

    design = screening.layout.design
    basis = basis_for(design, settings, centred=False)
    poisson = settings.distribution == "poisson"

    def family_of(genes: IntArray) -> LevelFamily:
        return LevelFamily(
            screening.counts.take(genes, axis=1),
            screening.size_factors,
            basis.at_cells[design.cell_of_sample],
            None if poisson else (settings.min_size, settings.max_size),
            settings.max_coefficient,
        )

    model = LevelModel(
        family=family_of(shaping),
        all_genes=family_of(clustered) if len(clustered) > len(shaping) else None,
        basis=basis,
        logged_names=() if poisson else ("size",),
    )
    scaled = screening.pooled.take(clustered).means
    return Setup(screening.prepared(clustered, scaled, "normalised count"), [model], no_change)
