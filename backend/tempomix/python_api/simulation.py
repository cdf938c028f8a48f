"""`tempomix.simulate`."""

from dataclasses import replace
from typing import Any

import numpy as np

from tempomix.experiment.example import SimulatedTables, as_tables
from tempomix.experiment.settings.simulation import SimulationSettings
from tempomix.stats.simulation.classes import SLIDE_DESIGNS
from tempomix.stats.simulation.counts import realistic_experiment, thesis_design
from tempomix.stats.simulation.missingness import MECHANISMS


def simulate(**settings: Any) -> SimulatedTables:
    """A simulated experiment: its `counts`, its `samples` and the `truth`.

    The keywords are the options of `tempomix simulate`, such as `design`, `genes` and `seed`.
    """
    return simulated(SimulationSettings.from_options(**settings))


def simulated(settings: SimulationSettings) -> SimulatedTables:
    if settings.design == "realistic":
        data = realistic_experiment(
            settings.genes or 6000,
            settings.clusters,
            times=settings.time_points,
            n_replicates=settings.replicates,
            n_conditions=settings.conditions,
            flat_share=settings.flat_share,
            amplitude=settings.amplitude,
            stray=settings.stray,
            batch_effect=settings.batch_effect,
            seed=settings.seed,
        )
    elif settings.design in SLIDE_DESIGNS:
        data = SLIDE_DESIGNS[settings.design](settings.genes, settings.seed)
    else:
        data = thesis_design(settings.design, settings.size, settings.genes, settings.seed)
    rng = np.random.default_rng([settings.seed, 1])
    lost = MECHANISMS[settings.mechanism](data.counts.shape, settings.missing, rng)
    return as_tables(replace(data, counts=np.where(lost, np.nan, data.counts)))
