"""Telling a control from its name."""

import re
from collections.abc import Sequence

# These are long enough to be found in any part of a name, as in siCtrl or WTmock.
_ANYWHERE = re.compile(
    r"wild ?type|controls?|ctrl|cntrl|mock|vehicle|dmso|placebo|scrambled?|parental|empty ?vector"
    r"|(?:un|\bno[nt]? ?|\bwithout )"
    r"(?:treat|stim|infect|induc|expos|stress|transfect|inject|irradiat|target|drug|dox)[a-z]*"
    r"|\bcol ?0\b|(?<![\w.])0(?:\.0+)? ?(?:[pnuµμm][mg]|gy)\b"
)
# These count only as whole words, as WT1 and ctr1 are genes.
_WORDS = {
    "wt", "ctr", "ctl", "con", "cont", "veh", "unt", "untr", "nt", "ntc", "nc", "scr", "ev", "ref",
    "reference", "baseline", "sham", "saline", "pbs", "naive", "resting", "normal", "healthy",
    "normoxia", "none",
}  # fmt: skip
# Capitals part words, as in BmWt, WTheat and MZwt, but not a unit such as uM.
_JOINS = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z])|(?<=WT)(?=[a-z])|(?<=[A-Z])(?=wt)")
_MARK = "control"


def likeliest_controls(names: Sequence[str]) -> list[str]:
    """The names with the most words for a control, in the given order. One alone is evident.

    Of WT and WT_heat, the second only adds to the first, and so is the treatment.
    """
    words = {name: _words(name) for name in names}
    most = max((own.count(_MARK) for own in words.values()), default=0)
    best = {name: set(own) for name, own in words.items() if own.count(_MARK) == most > 0}
    return [name for name, own in best.items() if not any(other < own for other in best.values())]


def _words(name: str) -> list[str]:
    text = _JOINS.sub(" ", name).lower()
    # A decimal point stays, so that 1.0 uM is not read as a dose of 0.
    text = re.sub(r"[\W_](?<!\d\.)|\.(?!\d)", " ", text)
    words = [
        _MARK if word in _WORDS else word for word in _ANYWHERE.sub(f" {_MARK} ", text).split()
    ]
    return [] if {"positive", "pos"} & set(words) else words
