"""Simulated data as users would bring it, and the example that comes with the product."""

from pathlib import Path

import numpy as np
import pandas as pd

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.reading_settings import Sample
from tempomix.stats.simulation import Simulation, realistic_experiment

_CONDITIONS = ("treated", "mutant")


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
    return Experiment(genes, simulation.counts, "counts", tuple(samples), time_unit="hour")


def as_tables(simulation: Simulation) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The matrix (indexed by gene), the sample sheet, and each gene's true cluster (0 if flat)."""
    experiment = as_experiment(simulation)
    sheet = pd.DataFrame(
        [(s.name, s.time, s.condition, s.replicate) for s in experiment.samples],
        columns=["sample", "time", "condition", "replicate"],
    ).dropna(axis=1)
    genes = pd.Index(experiment.genes["gene"])
    counts = pd.DataFrame(simulation.counts, index=genes, columns=list(sheet["sample"]))
    if (np.nan_to_num(simulation.counts) % 1 == 0).all():
        counts = counts.astype("Int64" if np.isnan(simulation.counts).any() else "int64")
    return counts, sheet, pd.DataFrame({"gene": genes, "cluster": simulation.labels})


def write_simulation(simulation: Simulation, folder: Path, prefix: str = "") -> tuple[Path, Path]:
    """Write counts.tsv, samples.tsv and truth.tsv, and return the paths of the first two."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{prefix}{name}.tsv" for name in ("counts", "samples", "truth")]
    for path, table in zip(paths, as_tables(simulation), strict=True):
        table.to_csv(path, sep="\t", index=table.index.name is not None, na_rep="NA")
    return paths[0], paths[1]


def write_example(folder: Path) -> tuple[Path, Path]:
    return write_simulation(realistic_experiment(seed=3), folder, "simulated_example_")
