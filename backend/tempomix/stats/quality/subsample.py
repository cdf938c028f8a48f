"""A few thousand genes that stand for the matrix, where a check must be quick."""

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray


def subsample(values: FloatArray, ranks: IntArray, n_genes: int) -> FloatArray:
    """So many rows of (genes, samples), evenly spread over the abundances.

    Rows that hold nothing are passed over. The order of the rows cannot affect the choice, nor
    can that of the columns if `ranks` numbers them by something of their own, such as their names.
    """
    # Unequal weights break the ties between genes that have the same total.
    weights = 2 + np.sin(ranks**2 + 1)
    totals = values @ weights
    has_gaps = np.isnan(totals)
    totals[has_gaps] = np.nan_to_num(values[has_gaps], copy=False) @ weights
    rows = np.flatnonzero(totals)
    rows = rows[np.argsort(totals[rows])]
    if len(rows) > n_genes:
        rows = rows[np.linspace(0, len(rows) - 1, n_genes).astype(int)]
    return values[rows]
