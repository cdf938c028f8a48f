"""An upload as it was parsed, before any setting is applied."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tempomix.stats.arrays import FloatArray


@dataclass(frozen=True)
class Dataset:
    name: str
    genes: pd.DataFrame
    values: FloatArray
    sample_names: tuple[str, ...]
    sheet: pd.DataFrame | None
    checksum: str


def read_dataset(counts: Any, samples: Any = None, transcripts: Any = None) -> Dataset:
    def frame(source: Any, **options: Any) -> pd.DataFrame:
        if isinstance(source, pd.DataFrame):
            return source
        return pd.read_csv(source, sep="," if ".csv" in str(source) else "\t", **options)

    counts = counts[0] if isinstance(counts, list) else counts
    matrix = frame(counts, index_col=0)
    values = matrix.to_numpy(dtype=float)
    return Dataset(
        "matrix" if isinstance(counts, pd.DataFrame) else Path(counts).name,
        pd.DataFrame({"gene": matrix.index.astype("str")}),
        values,
        tuple(map(str, matrix.columns)),
        None if samples is None else frame(samples).astype("str").fillna(""),
        hashlib.sha256(values.tobytes()).hexdigest(),
    )
