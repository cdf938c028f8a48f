"""Which of the screened genes get a cluster, and which of those shape the clusters."""

from typing import NamedTuple

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.preparation.prepared import Needs, Status
from tempomix.preparation.screening import Screening
from tempomix.preparation.transforms import is_constant
from tempomix.stats.arrays import IntArray

GENES_PER_CLUSTER = 4
"""With fewer to each, clusters are not worth fitting."""
_LEAST_TESTED_SHARE = 0.1
"""Of the detected genes. If fewer were tested, finding no change says little of the experiment."""


class Selection(NamedTuple):
    """Genes are positions in a screening."""

    status: IntArray
    clustered: IntArray
    shaping: IntArray
    no_change: bool
    n_passed: int | None = None
    """Of a list of genes that was fitted as asked although too few of them passed the filter."""


def select_genes(screening: Screening, settings: Settings, needs: Needs) -> Selection:
    status = screening.status.copy()
    constant = is_constant(screening.means) if needs.fits_spreads else np.zeros(len(status), bool)
    status[constant & (status == Status.CLUSTERED)] = Status.NO_CHANGE
    tally = np.bincount(status, minlength=len(Status))
    reasons = ", ".join(f"{n:,} {Status(code).label}" for code, n in enumerate(tally) if n)
    clustered = np.flatnonzero(np.isin(status, _eligible(screening, settings, needs)))
    if not len(clustered):
        raise InputError(f"No gene passes the filter ({reasons}). Loosen it, or cluster all genes.")

    by_change = screening.is_tested or needs.by_shape
    shaping = clustered[screening.changing[clustered]] if by_change else clustered
    no_change = screening.no_change or (screening.is_tested and not len(shaping))
    n_asked, n_passed = settings.cluster_range[-1] if settings.cluster_range else 0, None
    too_few = no_change or len(shaping) < min(GENES_PER_CLUSTER * n_asked, len(clustered))
    if settings.genes and n_asked and too_few:
        status[clustered[~constant[clustered]]] = Status.CLUSTERED
        shaping, no_change, n_passed = clustered, False, tally[Status.CLUSTERED]
    elif no_change or not len(shaping):
        n_detected = len(clustered) + tally[Status.LOW_COUNT]
        if no_change and len(clustered) < _LEAST_TESTED_SHARE * n_detected:
            raise InputError(
                f"Too few genes reach the least count to tell whether there is change ({reasons}). "
                "Lower it, or cluster all genes."
            )
        shaping = clustered

    passed = shaping[status[shaping] == Status.CLUSTERED]
    if screening.is_tested and needs.fits_spreads and 2 * len(passed) > len(shaping):
        shaping = passed
    placed = clustered[~constant[clustered]] if needs.by_shape else clustered
    return Selection(status, placed, shaping[~constant[shaping]], no_change, n_passed)


def _eligible(screening: Screening, settings: Settings, needs: Needs) -> list[Status]:
    eligible = [Status.CLUSTERED]
    if settings.skips_filter or screening.no_change:
        eligible += [Status.NO_CHANGE, Status.SMALL_CHANGE]
    if settings.skips_filter:
        eligible += [Status.ONE_REPLICATE, Status.NO_DIFFERENCE]
        eligible += [Status.NEVER_DETECTED] * (not screening.is_tested and not needs.by_shape)
    return eligible
