"""Simulated data as users would bring it, and the example that comes with the product."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.reading import Sample
from tempomix.io.output_folder import OutputFolder
from tempomix.io.writing import to_tsv
from tempomix.stats.simulation.counts import Simulation, realistic_experiment

_CONDITIONS = ("treated", "mutant")


class SimulatedTables(NamedTuple):
    counts: pd.DataFrame
    """Indexed by gene."""
    samples: pd.DataFrame
    truth: pd.DataFrame
    """Each gene's cluster; 0 for a flat gene."""

    def files(self) -> dict[str, bytes]:
        tables = self._replace(counts=self.counts.reset_index())
        return {f"{name}.tsv": to_tsv(table) for name, table in tables._asdict().items()}

    def save(self, folder: str | Path) -> tuple[Path, Path]:
        """Write all three, and return the paths of the matrix and the sheet."""
        OutputFolder(Path(folder), "simulation").replace(self.files())
        return Path(folder, "counts.tsv"), Path(folder, "samples.tsv")


def as_experiment(simulation: Simulation) -> Experiment:
    """Times are in hours."""
    samples = []
    for time, index, replicate in zip(
        simulation.times, simulation.conditions, simulation.replicates + 1, strict=True
    ):
        condition = _CONDITIONS[index] if index < len(_CONDITIONS) else f"condition{index + 1}"
        named = bool(simulation.conditions.any())
        samples.append(
            Sample(
                name=f"{condition}_" * named + f"{time:g}h_rep{replicate}",
                time=time,
                condition=condition if named else None,
                replicate=str(replicate),
            )
        )
    genes = pd.DataFrame({"gene": [f"sim{row + 1:05d}" for row in range(len(simulation.counts))]})
    return Experiment(
        genes,
        simulation.counts,
        "counts",
        tuple(samples),
        time_unit="hour",
        reference=samples[0].condition,
    )


def as_tables(simulation: Simulation) -> SimulatedTables:
    experiment = as_experiment(simulation)
    sheet = pd.DataFrame(
        [(s.name, s.time, s.condition, s.replicate) for s in experiment.samples],
        columns=["sample", "time", "condition", "replicate"],
    ).dropna(axis=1)
    genes = pd.Index(experiment.genes["gene"])
    counts = pd.DataFrame(simulation.counts, index=genes, columns=list(sheet["sample"]))
    if (np.nan_to_num(simulation.counts) % 1 == 0).all():
        counts = counts.astype("Int64" if np.isnan(simulation.counts).any() else "int64")
    truth = pd.DataFrame({"gene": genes, "cluster": simulation.labels})
    return SimulatedTables(counts, sheet, truth)


def write_example(folder: Path) -> tuple[Path, Path]:
    return write_simulation(realistic_experiment(seed=3), folder)


def write_simulation(simulation: Simulation, folder: Path) -> tuple[Path, Path]:
    return as_tables(simulation).save(folder)
