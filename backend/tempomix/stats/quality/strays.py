"""A sample so far from its replicates that it drowns the changes which the others show."""

import numpy as np

from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import Design

_MOST_INFLATION = 2.0  # whole public matrices and their single conditions gave 1.4 at most
_FEWEST_DF = 3  # one goes with the sample, and a variance from one more says too little
_FEWEST_GENES = 50


def find_strays(logs: FloatArray, design: Design, batches: IntArray) -> tuple[list[int], float]:
    """That sample, or both of two replicates, and the factor by which it raises the noise.

    The factor is that of the median gene's variance, so a few contaminated genes do not count.
    `logs` is (n_samples, n_genes).
    """
    logs = logs[:, ~np.isnan(logs).any(axis=0)]
    groups = np.eye(design.n_groups)[design.group_of_sample]
    predictors = np.hstack([groups, np.eye(batches.max() + 1)[batches]])
    leftover = np.eye(len(logs)) - predictors @ np.linalg.pinv(predictors, rtol=1e-9)
    df = round(np.trace(leftover))
    if df < _FEWEST_DF or logs.shape[1] < _FEWEST_GENES:
        return [], 1.0
    squares = (leftover @ logs) ** 2
    totals = squares.sum(axis=0) + 1e-12
    shares = np.median(squares / totals, axis=1) / np.maximum(np.diag(leftover), 1e-9)
    inflation = (1 - 1 / df) / max(1 - shares.max(), 1e-9)
    if inflation <= _MOST_INFLATION:
        return [], inflation
    return np.flatnonzero(np.isclose(shares, shares.max())).tolist(), inflation
