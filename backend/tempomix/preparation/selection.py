"""Which of the screened genes get a cluster, and which of those shape the clusters."""

from typing import NamedTuple

import numpy as np

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.preparation.prepared import Needs, Status
from tempomix.preparation.screening import Screening
from tempomix.preparation.transforms import is_constant
from tempomix.stats.arrays import IntArray


class Selection(NamedTuple):
    """Genes are positions in a screening."""

    status: IntArray
    clustered: IntArray
    shaping: IntArray
    no_change: bool


def select_genes(screening: Screening, settings: Settings, needs: Needs) -> Selection:
    status = screening.status.copy()
    constant = is_constant(screening.means) if needs.fits_spreads else np.zeros(len(status), bool)
    status[constant & (status == Status.CLUSTERED)] = Status.NO_CHANGE
    is_tested = bool(np.isfinite(screening.q_values).any())
    no_change = is_tested and screening.no_change

    eligible = [Status.CLUSTERED]
    if settings.skips_filter or no_change:
        eligible += [Status.NO_CHANGE, Status.SMALL_CHANGE]
        eligible += [Status.NEVER_DETECTED] * (not is_tested and not needs.by_shape)
    clustered = shaping = np.flatnonzero(np.isin(status, eligible))
    if not len(clustered):
        counts = np.bincount(status)
        reasons = ", ".join(f"{n:,} {Status(code).label}" for code, n in enumerate(counts) if n)
        raise InputError(f"No gene passes the filter ({reasons}). Loosen it, or cluster all genes.")

    if is_tested:
        changing = clustered[screening.changing[clustered]]
        no_change = no_change or not len(changing)
        shaping = clustered if no_change else changing
        passed = shaping[status[shaping] == Status.CLUSTERED]
        if needs.fits_spreads and 2 * len(passed) > len(shaping):
            shaping = passed
    placed = clustered[~constant[clustered]] if needs.by_shape else clustered
    return Selection(status, placed, shaping[~constant[shaping]], no_change)
