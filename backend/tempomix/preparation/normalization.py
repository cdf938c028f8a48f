"""Where an analysis gets its size factors."""

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.layout import Layout
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.stats.arrays import FloatArray
from tempomix.stats.normalization import estimate_depth
from tempomix.stats.numerics.ordering import canonical_form
from tempomix.wording import counted


def size_factors_of(
    experiment: Experiment, settings: Settings, layout: Layout, counts: FloatArray
) -> tuple[FloatArray, Note]:
    """One for each of `layout.columns`, whose counts are given as (n_samples, n_genes)."""
    samples = [experiment.samples[column] for column in layout.columns]
    if settings.normalize is False:
        return no_size_factors(layout)
    method = None
    if settings.control_genes:
        rows = experiment.rows_named(settings.control_genes, "control genes")
        counts = canonical_form(experiment.values[rows], layout.columns)[1]
        method = Note.of(
            "ratios of controls", controls=counted(len(rows), f"control {experiment.noun}")
        )
    elif all(sample.size_factor for sample in samples):
        given = np.array([sample.size_factor for sample in samples], dtype=float)
        return given, Note.of("given size factors")
    elif all(sample.library_size for sample in samples):
        logs = np.log(np.array([sample.library_size for sample in samples], dtype=float))
        return np.exp(logs - logs.mean()), Note.of("library sizes")
    factors, n_flat = estimate_depth(counts)
    if np.isnan(factors).any():
        name = samples[int(np.isnan(factors).argmax())].name
        raise InputError(
            f'Sample "{name}" has no reads in the genes that measure sequencing depth. '
            "Leave it out, or give library sizes in the sample sheet."
        )
    code = "ratios of flat genes" if n_flat else "ratios"
    return factors, method or Note.of(code, experiment.noun, n_flat=n_flat)


def no_size_factors(layout: Layout) -> tuple[FloatArray, Note]:
    return np.ones(len(layout.columns)), Note.of("no size factors")
