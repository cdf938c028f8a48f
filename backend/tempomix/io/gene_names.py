"""Looking genes up by the names that people type."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tempomix.stats.arrays import IntArray

# Only Ensembl's suffix is a version. In other ids the part after the dot tells genes apart.
_ENSEMBL_VERSION = r"^(ENS[A-Z]*[0-9]{6,})\.[0-9]+"


def lookup_keys(names: pd.Series) -> pd.Series:
    """The names without what a look-up ignores: case, padding and an Ensembl version."""
    folded = names.astype("str").str.strip().str.upper()
    return folded.str.replace(_ENSEMBL_VERSION, r"\1", regex=True)


def match_genes(names: pd.Series, ids: pd.Series, symbols: pd.Series | None = None) -> pd.DataFrame:
    """A line for each match: `name`, a position in `names`, and `row`, one in `ids`.

    An exact match wins over a loose one, and an id over a symbol: in flies `dl` is not `Dl`.
    """
    wanted = names.astype("str").reset_index(drop=True)
    wanted = wanted[wanted.str.strip() != ""]
    matches = [pd.DataFrame({"name": [], "row": []}, dtype=int)]
    for key_of in (lambda exact: exact, lookup_keys):
        for column in [ids] if symbols is None else [ids, symbols]:
            if not wanted.empty:
                left = pd.DataFrame({"key": key_of(wanted).array, "name": wanted.index})
                right = pd.DataFrame({"key": key_of(column).array, "row": np.arange(len(ids))})
                matches.append(left.merge(right)[["name", "row"]])
                wanted = wanted.drop(matches[-1]["name"].unique())
    return pd.concat(matches, ignore_index=True)


def find_genes(
    names: Iterable[str], ids: pd.Series, symbols: pd.Series | None = None
) -> tuple[IntArray, list[str]]:
    """The sorted rows that the names match, and the names that match none."""
    wanted = pd.Series([name for name in dict.fromkeys(names) if name.strip()], dtype="str")
    matches = match_genes(wanted, ids, symbols)
    return np.unique(matches["row"]), wanted.drop(matches["name"].unique()).tolist()
