"""An upload as it was understood: genes, samples and values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from tempomix.errors import InputError
from tempomix.experiment.settings.reading import Sample, ValueKind
from tempomix.io.dataset import UploadedFiles
from tempomix.io.gene_names import find_genes
from tempomix.notes import Note
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray


class Choice(BaseModel):
    """One answer to a question, as the settings that give it."""

    label: str
    settings: dict[str, Any]


class Question(BaseModel):
    """Something that would change the result, and the option that answers it."""

    topic: str
    text: str
    option: str
    """As typed on the command line, for the proposed answer."""
    choices: list[Choice] = []
    """The proposed answer comes first. Empty if only the user can know."""


VerdictKind = Literal["failed", "odd", "swapped", "shallow"]


class Verdict(BaseModel):
    """What is amiss with a sample."""

    sample: str
    kind: VerdictKind
    text: str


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
    warnings: tuple[str, ...] = ()
    """Those of the notes that the user must not miss."""
    forced_counts: bool = False
    """Whether values that do not look like counts are taken as counts at the user's wish."""
    id_header: str = "gene"
    """What the upload calls its column of ids."""
    n_repeated_ids: int = 0
    """Rows of the upload that repeat the id of an earlier one."""
    files: UploadedFiles = field(default_factory=UploadedFiles)
    unrounded: FloatArray | None = None
    """`values` as uploaded, if they were estimated counts with decimals."""
    stages: tuple[str, ...] = ()
    """The names of times 1, 2, 3... in a course of ordered stages."""
    noun: str = "gene"
    """What a row is: a gene or a transcript."""
    methods: tuple[Note, ...] = ()
    """What was done to the uploaded values, for a methods paragraph."""
    verdicts: tuple[Verdict, ...] = ()
    """At most one for each sample."""
    reference: str | None = None
    """The condition that the others are compared with, if there are several."""

    @property
    def verdict_kinds(self) -> list[VerdictKind | None]:
        """One for each sample; None if it looks fine or was not judged."""
        kinds = {verdict.sample: verdict.kind for verdict in self.verdicts}
        return [kinds.get(sample.name) for sample in self.samples]

    def rows_of(self, names: Iterable[str]) -> tuple[IntArray, list[str]]:
        """The sorted rows of the genes with these ids or symbols, and the names not found."""
        symbols = self.genes[self.symbol_column] if self.symbol_column else None
        return find_genes(names, self.genes["gene"], symbols)

    def rows_named(self, names: Iterable[str], role: str) -> IntArray:
        """As `rows_of`, for a setting that is of no use unless some are found."""
        rows, _ = self.rows_of(names)
        if not len(rows):
            raise InputError(
                f"None of the {role} is in the matrix, whose ids look like "
                f'"{self.genes["gene"].iloc[0]}".'
            )
        return rows
