"""Size factors, which put samples of different sequencing depth on one scale."""

import numpy as np

from tempomix.stats.arrays import FloatArray

_ENOUGH_GENES = 200


def median_of_ratios(counts: FloatArray) -> FloatArray:
    """Anders and Huber's (2010) factors for (n_samples, n_genes) counts, with geometric mean 1.

    A gene with a zero has no geometric mean, so the genes with none are used; where those are
    few, the genes with the fewest. A sample that shares no counted gene with the rest gets NaN.
    """
    zeros = np.count_nonzero(counts == 0, axis=0)
    zeros[~(counts > 0).any(axis=0)] = len(counts)
    enough = min(_ENOUGH_GENES, len(zeros) // 4)
    logs = counts.compress(
        zeros <= min(np.partition(zeros, enough)[enough], len(counts) - 1), axis=1
    )
    logs[logs == 0] = np.nan
    np.log(logs, out=logs)
    usable = ~np.isnan(logs)
    if not usable.any(axis=1).all():
        return np.where(usable.any(axis=1), 1.0, np.nan)

    # With gaps, a gene's mean leans on the depth of the samples that it has: a few rounds undo it.
    factors = np.zeros(len(counts))
    for _ in range(1 if usable.all() else 4):
        means = (logs.sum(axis=0, where=usable) - factors @ usable) / usable.sum(axis=0)
        factors = np.array(
            [np.median((row - means)[ok]) for row, ok in zip(logs, usable, strict=True)]
        )
    return np.exp(factors - factors.mean())
