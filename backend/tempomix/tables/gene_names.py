"""Looking genes up by the names that people type."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tempomix.stats.arrays import IntArray

# Only Ensembl's suffix is a version. In other ids the part after the dot tells genes apart.
_ENSEMBL_VERSION = r"^(ENS[A-Z]*[0-9]{6,})\.[0-9]+"


def lookup_keys(names: pd.Series) -> pd.Series:
    """The names without what a look-up ignores: case, padding and an Ensembl version."""
    return (
        names.astype("str").str.strip().str.upper().str.replace(_ENSEMBL_VERSION, r"\1", regex=True)
    )


def find_genes(
    names: Iterable[str], ids: pd.Series, symbols: pd.Series | None = None
) -> tuple[IntArray, list[str]]:
    """The sorted rows that the names match, and the names that match none.

    An exact id wins over a loose one, and an id over a symbol: in flies `dl` is not `Dl`.
    """
    wanted = pd.Series([name for name in dict.fromkeys(names) if name.strip()], dtype="str")
    columns = [ids] if symbols is None else [ids, symbols]
    found = np.zeros(len(ids), dtype=bool)
    for key_of in (lambda exact: exact, lookup_keys):
        for column in columns:
            if not wanted.empty:
                keys, wanted_keys = key_of(column), key_of(wanted)
                matches = keys.isin(wanted_keys).to_numpy()
                found |= matches
                wanted = wanted[~wanted_keys.isin(keys[matches])]
    return np.flatnonzero(found), wanted.tolist()
