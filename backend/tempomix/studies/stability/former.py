"""The stability of Tempomix 0.1.0, another measure. Its stored refits are read, and none added."""

from dataclasses import replace

import numpy as np

from tempomix.errors import InputError
from tempomix.notes import Note
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import IntArray
from tempomix.stats.stability import recovery
from tempomix.studies.kinds import Former, Repeats, Work
from tempomix.studies.stability.refits import Stability, tabulated
from tempomix.wording import counted

_METHOD = (
    "A cluster's stability is its mean Jaccard similarity to the most similar cluster "
    "([Hennig 2007]) in {refits}, each to a random half of the genes after every measurement "
    "had been redrawn with its gene's own noise."
)


def _refuse(*_: object) -> np.ndarray:
    raise InputError("An earlier version began this study, by another measure. Start it again.")


def _summarize(result: Result, fit: Fit, refits: IntArray) -> Stability:
    method = Note.worded("stability", _METHOD, refits=counted(len(refits), "refit"))
    found = recovery(fit.labels, list(refits), fit.n_clusters)
    return replace(tabulated(result, fit, found, method), is_former=True)


FORMER = Former(Work("stability-0.1", Repeats, np.ndarray, _refuse), _summarize)
