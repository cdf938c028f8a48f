"""What the three count models share: which genes they take, and the kind of curve."""

from typing import NamedTuple

import numpy as np

from tempomix.analysis.experiment import Experiment
from tempomix.analysis.result import Status
from tempomix.analysis.screening import Screening
from tempomix.analysis.settings import Settings
from tempomix.errors import InputError
from tempomix.stats.arrays import IntArray
from tempomix.stats.curves import Basis, CurveKind, curve_basis
from tempomix.stats.design import Design

_LONG_SERIES = 16


class Selection(NamedTuple):
    """Positions in a screening."""

    clustered: IntArray
    shaping: IntArray
    """Those that the mixture is fitted to. The rest are only placed in its clusters."""
    no_change: bool = False


def require_counts(experiment: Experiment, settings: Settings) -> None:
    if experiment.value_kind != "counts":
        raise InputError(
            f"The {settings.model} model is for counts, and these values are "
            f"{experiment.value_kind}. Use the gaussian model."
        )


def select_genes(screening: Screening, settings: Settings) -> Selection:
    eligible = [Status.CLUSTERED]
    if settings.all_genes or settings.genes or screening.no_change:
        eligible += [Status.NO_CHANGE, Status.SMALL_CHANGE]
    clustered = np.flatnonzero(np.isin(screening.status, eligible))
    if not len(clustered):
        counts = np.bincount(screening.status)
        reasons = ", ".join(f"{n:,} {Status(code).label}" for code, n in enumerate(counts) if n)
        raise InputError(f"No gene passes the filter ({reasons}). Loosen it, or cluster all genes.")
    shaping = clustered[screening.changing[clustered]]
    if screening.no_change or not len(shaping):
        return Selection(clustered, clustered, no_change=True)
    return Selection(clustered, shaping)


def basis_for(design: Design, settings: Settings, centred: bool) -> Basis:
    longest = max(len(design.cells_of(condition)) for condition in range(design.n_conditions))
    flexible: CurveKind = "spline" if longest > _LONG_SERIES else "points"
    default: CurveKind = flexible if centred else "polynomial"
    kind = default if settings.curve == "auto" else settings.curve
    return curve_basis(design, kind, settings.degree, centred)
