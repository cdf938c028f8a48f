"""An experiment of three conditions and three donors, with each kind of difference planted."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.dataset import read_dataset
from tempomix.preparation import prepare
from tempomix.preparation.prepared import Needs
from tempomix.stats.simulation.counts import negative_binomial

KINDS = ["flat", "same curve", "higher in b", "responds in a"]


def planted(n_genes=1500, n_donors=3, seed=0):
    """The matrix, the sheet and each gene's kind. The conditions are a, b and wt."""
    rng = np.random.default_rng(seed)
    levels = [["a", "b", "wt"], [0, 1, 2, 4], [f"D{n}" for n in range(n_donors)]]
    sheet = pd.MultiIndex.from_product(levels, names=["condition", "time", "batch"]).to_frame(False)
    sheet.insert(0, "sample", [f"s{n:02}" for n in range(len(sheet))])
    kinds = rng.choice(len(KINDS), n_genes, p=[0.55, 0.15, 0.15, 0.15])
    pulse = sheet["time"].map({0: 0, 1: 0.6, 2: 1, 4: 0.2}).to_numpy()
    shapes = [
        0 * pulse,
        pulse,
        0.6 * (sheet["condition"] == "b"),
        1.5 * pulse * (sheet["condition"] == "a"),
    ]
    sizes = rng.choice([-1, 1], (n_genes, 1)) * rng.lognormal(0, 0.4, (n_genes, 1))
    donors = rng.normal(0, 0.3, (n_genes, n_donors))[:, sheet["batch"].factorize()[0]]
    means = rng.lognormal(5, 1, (n_genes, 1))
    dispersions = (0.03 + 0.5 / means) * rng.lognormal(0, 0.5, (n_genes, 1))
    means = means * np.exp(
        sizes * np.array(shapes)[kinds] + donors + rng.normal(0, 0.2, len(sheet))
    )
    genes = pd.Index([f"g{n}" for n in range(n_genes)], name="gene")
    counts = pd.DataFrame(negative_binomial(means, dispersions, rng), genes, list(sheet["sample"]))
    return counts, sheet, np.array(KINDS)[kinds]


def prepared_from(counts, sheet, **options):
    settings = Settings(**options)
    experiment = build_experiment(read_dataset(counts, sheet, None), settings)
    return prepare(experiment, settings, Needs(by_shape=True, curve="points"))


if __name__ == "__main__":
    for name, table in zip(("counts", "samples"), planted(), strict=False):
        table.to_csv(Path(sys.argv[1], f"{name}.tsv"), sep="\t")
