"""Counts that do not depend on which isoform a gene uses (Soneson et al. 2015)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tempomix.stats.arrays import FloatArray
from tempomix.stats.numerics.profiles import observed_mean


class Quantities(NamedTuple):
    """What salmon, kallisto and RSEM give beside the counts, each (n_rows, n_samples)."""

    abundances: FloatArray
    """In proportion to the number of molecules, as TPM is."""
    lengths: FloatArray
    """Effective lengths."""


@np.errstate(invalid="ignore", divide="ignore")
def by_gene(transcripts: Quantities, add_up: Callable[[FloatArray], FloatArray]) -> Quantities:
    """A gene's length in a sample is that of its transcripts, weighted by their abundance.

    Where it is not expressed, it has the geometric mean of its lengths in the other samples. If it
    is expressed nowhere, its length is of no consequence.
    """
    abundances = add_up(transcripts.abundances)
    lengths = add_up(transcripts.abundances * transcripts.lengths) / abundances
    usual = np.exp(observed_mean(np.log(lengths)))[:, None]
    return Quantities(abundances, np.where(np.isnan(lengths), usual, lengths))


@np.errstate(invalid="ignore", divide="ignore")
def length_scaled(counts: FloatArray, quantities: Quantities) -> FloatArray:
    """As tximport's lengthScaledTPM: abundance times mean length, at each sample's own depth."""
    scaled = quantities.abundances * np.nan_to_num(observed_mean(quantities.lengths))[:, None]
    scaled[np.isnan(counts)] = np.nan
    return scaled * np.nan_to_num(np.nansum(counts, axis=0) / np.nansum(scaled, axis=0))
