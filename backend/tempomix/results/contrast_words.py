"""How a cluster differs from the reference, in words: "0.4 times as strong in mut"."""

import numpy as np
import pandas as pd

from tempomix.results.courses import Units, ratio_text

DIFFERING = ("weaker", "stronger", "delayed", "advanced", "lost", "gained", "different")
"""The verdicts that claim a difference."""
OF_ANOTHER_SHAPE = ("gained", "different")
"""Those that no size or delay describes."""
_LEAST_RATIO = 0.05  # Below it, or below 0, the digits of a size ratio are noise.


def describe_change(contrast: pd.Series, units: Units, reference: str | None) -> str:
    """From a row of `contrasts_table`. The reference is named if it is given."""
    name, verdict = contrast["condition"] or "unnamed", contrast["verdict"]
    if verdict == "lost":
        return f"response lost in {name}"
    if verdict in ("weaker", "stronger"):
        ratio = contrast["size_ratio"]
        if ratio < _LEAST_RATIO:
            return f"much weaker in {name}{_against('than', reference)}"
        return f"{ratio_text(ratio)} times as strong in {name}{_against('as', reference)}"
    when = "later" if verdict == "delayed" else "earlier"
    return f"about {units.span(contrast['delay'])} {when} in {name}{_against('than', reference)}"


def describe_gap(differences: pd.DataFrame, units: Units, reference: str | None) -> str:
    """From one cluster's and condition's rows of `differences_table`."""
    gaps = differences["difference"].to_numpy()
    widest = np.abs(gaps).argmax()
    where = f"in {differences['condition'].iloc[0] or 'unnamed'}{_against('than', reference)}"
    if len(gaps) > 2 and (gaps / gaps[widest]).min() >= 0.5:
        return f"about {_apart(gaps.mean(), units)} {where} throughout"
    return (
        f"{_apart(gaps[widest], units)} {where} at {units.time(differences['time'].iloc[widest])}"
    )


def describe_head_start(differences: pd.DataFrame, units: Units, least: float) -> str:
    """What to add if the two are already apart when they are first compared."""
    first = differences.iloc[0]
    if first["lower"] * first["upper"] > 0 and abs(first["difference"]) >= least:
        return f", already {_apart(first['difference'], units)} at {units.time(first['time'])}"
    return ""


def _apart(gap: float, units: Units) -> str:
    return f"{units.size(gap)} {'higher' if gap > 0 else 'lower'}"


def _against(word: str, reference: str | None) -> str:
    return f" {word} in {reference}" if reference else ""
