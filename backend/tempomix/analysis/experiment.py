"""An upload as it was understood: genes, samples and values."""

from dataclasses import dataclass

import pandas as pd
from pydantic import BaseModel

from tempomix.analysis.reading_settings import Sample, ValueKind
from tempomix.stats.arrays import BoolArray, FloatArray


class Question(BaseModel):
    """Something that would change the result, and the option that answers it."""

    topic: str
    text: str
    option: str


@dataclass(frozen=True)
class Experiment:
    """Rows and columns are in upload order."""

    genes: pd.DataFrame
    """The text column `gene` (ids may repeat), then any annotation columns."""
    values: FloatArray
    """(n_genes, n_samples), NaN where missing. Counts are whole numbers."""
    value_kind: ValueKind
    samples: tuple[Sample, ...]
    symbol_column: str | None = None
    time_unit: str | None = None
    checksum: str = ""
    notes: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    filled: BoolArray | None = None
    """Which values were imputed, if any were."""
