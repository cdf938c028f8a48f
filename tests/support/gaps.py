"""Experiments with missing cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.reading import Sample
from tempomix.stats.simulation.missingness import mcar


def with_gaps(experiment, share=0.1, seed=0):
    lost = mcar(experiment.values.shape, share, np.random.default_rng([seed, 7]))
    return replace(experiment, values=np.where(lost, np.nan, experiment.values))


def small_experiment(rows, samples, kind="counts"):
    """`samples` holds (condition, time, replicate)."""
    return Experiment(
        pd.DataFrame({"gene": [f"g{row}" for row in range(len(rows))]}),
        np.array(rows, dtype=float),
        kind,
        tuple(
            Sample(name=f"s{column}", condition=condition, time=time, replicate=replicate)
            for column, (condition, time, replicate) in enumerate(samples)
        ),
    )


def gapped_file(source, folder, share=0.1):
    """A copy of a matrix file, with NA in a share of its cells."""
    matrix = pd.read_csv(source, sep="\t", index_col=0)
    lost = mcar(matrix.shape, share, np.random.default_rng(0))
    matrix.mask(lost).to_csv(folder / "gapped.tsv", sep="\t", na_rep="NA", float_format="%.10g")
    return folder / "gapped.tsv"
