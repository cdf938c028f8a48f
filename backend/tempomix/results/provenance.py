"""What made a fit. It is written down at the time, as the software and its defaults will change."""

import platform

import numba
import numpy as np
import scipy

from tempomix import __version__
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.candidate import Candidate
from tempomix.models.registry import model_named
from tempomix.notes import Note
from tempomix.preparation.prepared import Prepared, Status
from tempomix.results.result import Fit, Result

_ALGORITHMS = {
    "auto": "the EM algorithm with SQUAREM acceleration ([Varadhan and Roland 2008])",
    "em": "the EM algorithm",
    "emqn5": "5 EM steps followed by quasi-Newton (L-BFGS-B) steps ([Chu 2014])",
    "emqn10": "10 EM steps followed by quasi-Newton (L-BFGS-B) steps ([Chu 2014])",
    "direct": "quasi-Newton (L-BFGS-B) steps",
}
_STARTS = {
    "auto": "the best of several short runs, begun from k-means partitions and from "
    "rearrangements of earlier fits",
    "True": "given values",
}
_REPLICATES = (
    "They hold the variation between replicates, and allow for the noise that a cluster gathers "
    "in choosing its members."
)
_NO_REPLICATES = (
    "With no replicates they leave out the variation between samples, so a repeat of the "
    "experiment may fall well outside them."
)
_INDEPENDENT_GENES = (
    "They treat its genes as independent, and leave out any shift that those share in a sample."
)


def running_versions() -> dict[str, str]:
    return {
        "Tempomix": __version__,
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "SciPy": scipy.__version__,
        "Numba": numba.__version__,
    }


def fitting_methods(
    prepared: Prepared, settings: Settings, covariance: str | None, bands: Note
) -> tuple[Note, ...]:
    model = model_named(settings.model).description(settings, covariance)
    start = _STARTS.get(settings.start, f"the start {settings.start} ([Chu 2014])")
    some_failed = (prepared.status[prepared.rows] != Status.CLUSTERED).any()
    where = " in each condition" * (len(prepared.layout.conditions) > 1)
    return (
        Note.worded(
            "model",
            f"In all, {len(prepared.rows):,} genes were clustered with {model}.",
            prepared.noun,
        ),
        *[Note.of("placed", prepared.noun)] * bool(some_failed),
        Note.of("curve", where=where, curve=_curve(prepared)),
        Note.worded(
            "search",
            f"The likelihood was maximised by {_ALGORITHMS[settings.algorithm]}, from {start} "
            f"(random seed {settings.seed}).",
        ),
        Note.of("assignment", prepared.noun),
        bands,
    )


def band_method(candidate: Candidate) -> Note:
    if not candidate.replicates:
        held = _INDEPENDENT_GENES
    elif not candidate.replicates.of_shaping_genes:
        held = _NO_REPLICATES
    else:
        held = _REPLICATES
    return Note.worded(
        "bands", f"Bands are pointwise 95% confidence intervals of a cluster's curve. {held}"
    )


def bands_in_words(fit: Fit) -> str:
    """What this fit's bands are, as was written down when they were made."""
    return " ".join(note.text for note in fit.methods if note.code == "bands")


def _curve(prepared: Prepared) -> str:
    if prepared.curve == "polynomial":
        degree = min(prepared.degree or 2, prepared.layout.design.n_times - 1)
        return f"a polynomial of degree {degree} in time"
    if prepared.curve == "points":
        return "free at each time point"
    pieces = f" with up to {prepared.degree} pieces" if prepared.degree else ""
    return f"a natural cubic spline in time{pieces}"


def notes_of(result: Result) -> tuple[str, ...]:
    return (*result.experiment.notes, *map(str, result.prepared.notes + result.notes))


def warnings_of(result: Result) -> tuple[str, ...]:
    """Those of the notes that the user must not miss."""
    own = [str(note) for note in result.prepared.notes + result.notes if note.is_warning]
    return (*result.experiment.warnings, *own)


def settings_as_fitted(result: Result) -> Settings:
    """With the numbers of clusters that were really fitted, in place of those asked for."""
    ends = dict.fromkeys(str(fit.n_clusters) for fit in (result.fits[0], result.fits[-1]))
    return result.settings.model_copy(update={"clusters": "-".join(ends)})
