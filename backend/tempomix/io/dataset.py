"""An upload as it was parsed, before any setting is applied."""

import hashlib
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePath, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from tempomix.errors import InputError
from tempomix.io.matrices.lengths import length_scaled
from tempomix.io.matrices.matrix import Matrix, read_matrix
from tempomix.io.matrices.per_sample import read_files, tool_outputs
from tempomix.io.matrices.transcripts import are_transcripts, sum_transcripts
from tempomix.io.sheets.sample_sheet import LINE, is_sheet_header, read_sheet
from tempomix.io.tables.grid import frame_grid
from tempomix.io.tables.headers import distinct
from tempomix.io.tables.limits import limits
from tempomix.io.tables.rows import first_rows, read_rows, text_rows
from tempomix.io.tables.uploads import Source, Upload, unpack
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.wording import counted, listed

_TRANSCRIPT_TABLE = re.compile(r"(?i)\bt2g|(tx|transcripts?)[_.-]?(2|to)[_.-]?gene")


class UploadedFiles(BaseModel):
    """Without their folders, unless only those tell them apart. A matrix in memory has none."""

    counts: list[str] = []
    samples: str | None = None
    transcripts: str | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    genes: pd.DataFrame
    """The text column `gene`, then any annotation columns."""
    values: FloatArray
    """(n_genes, n_samples) as in the file; NaN where missing."""
    sample_names: tuple[str, ...]
    lines: IntArray
    """Each row's line in the original file."""
    matrix_checksum: str
    sheet: pd.DataFrame | None = None
    id_header: str = "gene"
    notes: tuple[str, ...] = ()
    ambiguous: BoolArray | None = None
    """Cells read as decimals whose mark may as well group thousands."""
    decimal_mark: str = "."
    are_estimates: bool = False
    """Whether the file itself says that its values are estimated counts."""
    files: UploadedFiles = field(default_factory=UploadedFiles)
    are_plain_counts: bool = False
    """Whether the parser has already shown every value to be a whole number, and not negative."""
    are_transcripts: bool = False
    n_summed: int = 0
    """How many transcripts were summed into the rows, if any were."""
    length_scaled: FloatArray | None = None
    """The values corrected for effective length, if the files give that."""

    @property
    def checksum(self) -> str:
        """SHA-256 of the unpacked files, or of the ids and values, and of the sheet."""
        columns = () if self.sheet is None else self.sheet.items()
        sheet = json.dumps([[name, *cells.tolist()] for name, cells in columns if name != LINE])
        return _digest_of([self.matrix_checksum.encode(), sheet.encode()])


def read_dataset(
    counts: Any,
    samples: Source | pd.DataFrame | None = None,
    transcripts: Source | pd.DataFrame | None = None,
) -> Dataset:
    """Parse files, a folder, a DataFrame with genes in rows, or an AnnData.

    A sample sheet or a transcript-to-gene table that lies among the files is recognised.
    """
    sources: list[Source] = []
    digest = None
    if isinstance(counts, pd.DataFrame):
        name, matrix = "matrix", read_matrix(frame_grid(counts))
        matrix = replace(matrix, id_header=matrix.id_header or str(counts.index.name or ""))
    elif hasattr(counts, "obs_names"):
        name, matrix = "AnnData", _anndata_matrix(counts)
        if samples is None and is_sheet_header(["sample", *map(str, counts.obs.columns)]):
            samples = counts.obs.set_axis(counts.obs_names.rename("sample"))
    else:
        sources = _as_sources(counts)
        files = unpack(sources)
        sheet_file, transcript_file, tables = _sort_files(files)
        samples = sheet_file if samples is None else samples
        transcripts = transcript_file if transcripts is None else transcripts
        with ThreadPoolExecutor(1) as thread:
            hashing = thread.submit(_digest_of, [table.content for table in tables])
            matrix = read_files(tables)
        name = _name_of(sources, tables)
        digest = hashing.result() if transcripts is None else None
        used = set(map(id, [*tables, samples, transcripts]))
        if unused := [file.name for file in files if id(file) not in used]:
            matrix.notes.append(f"Did not use {listed(unused, 3)}.")
    n_summed = 0 if transcripts is None else len(matrix.values)
    if isinstance(transcripts, pd.DataFrame):
        cells = [transcripts.columns, *transcripts.fillna("").to_numpy()]
        matrix = sum_transcripts(matrix, list(text_rows(cells)))
    elif transcripts is not None:
        matrix = sum_transcripts(matrix, read_rows(transcripts))
    counted_in = [
        source for source in sources if source is not samples and source is not transcripts
    ]
    files_named = UploadedFiles(
        counts=_short_names(counted_in), transcripts=_file_name(transcripts, "transcripts.tsv")
    )
    dataset = _dataset(name, matrix, files_named, digest)
    dataset = replace(
        dataset,
        are_transcripts=not n_summed and are_transcripts(matrix),
        n_summed=n_summed,
        length_scaled=length_scaled(matrix.values, matrix.quantities)
        if matrix.quantities
        else None,
    )
    return dataset if samples is None else with_sheet(dataset, samples)


def with_sheet(dataset: Dataset, samples: Source | pd.DataFrame) -> Dataset:
    """The same matrix with this sample sheet."""
    files = dataset.files.model_copy(update={"samples": _file_name(samples, "samples.tsv")})
    return replace(dataset, sheet=read_sheet(samples), files=files)


def _as_sources(counts: Any) -> list[Source]:
    sources = list(counts) if isinstance(counts, list | tuple) else [counts]
    if not all(isinstance(source, str | os.PathLike | Upload) for source in sources):
        raise InputError(
            "Give the counts as a path, a list of paths, a DataFrame with genes in rows, or an "
            "AnnData."
        )
    return sources


def _sort_files(files: list[Upload]) -> tuple[Upload | None, Upload | None, list[Upload]]:
    """The sample sheet, the transcript-to-gene table and the tables of counts."""
    if not files:
        raise InputError("There is no table among the files.")
    if len(files) == 1:
        return None, None, files
    transcripts = next((f for f in files if _TRANSCRIPT_TABLE.search(_path_of(f).name)), None)
    others = [file for file in files if file is not transcripts]
    sheets = [file for file in others if _is_sheet(file)]
    sheet = min(sheets, key=lambda file: len(file.content), default=None)
    tables = [file for file in others if file is not sheet]
    if not tables:
        raise InputError("There is no table of counts among the files.")
    return sheet, transcripts, tool_outputs(tables)


def _is_sheet(file: Upload) -> bool:
    if len(file.content) > 2_000_000:
        return False
    try:
        return any(is_sheet_header(row.cells) for row in islice(first_rows(file), 10))
    except InputError:
        return False  # if it is needed, reading it in full names the fault


def _name_of(sources: list[Source], tables: list[Upload]) -> str:
    if len(tables) == 1:
        return _path_of(tables[0]).name
    if len(sources) > 1:
        return counted(len(tables), "file")
    return _path_of(sources[0]).name


def _path_of(source: Source) -> PurePath:
    return PurePosixPath(source.name) if isinstance(source, Upload) else PurePath(source)


def _file_name(source: Source | pd.DataFrame | None, name_of_a_frame: str) -> str | None:
    if isinstance(source, pd.DataFrame):
        return name_of_a_frame
    return None if source is None else _path_of(source).name


def _short_names(sources: list[Source]) -> list[str]:
    paths = list(map(_path_of, sources))
    n_parts = 1 if len({path.name for path in paths}) == len(paths) else 2
    return ["/".join(path.parts[-n_parts:]) for path in paths]


def _anndata_matrix(data: Any) -> Matrix:
    limits().check_shape(data.n_vars, data.n_obs, "The AnnData")
    layer = "counts" if "counts" in data.layers else None
    if layer is None and data.X is None:
        raise InputError('The AnnData has neither X nor a layer named "counts".')
    matrix = read_matrix(frame_grid(data.to_df(layer).T))
    annotation = data.var.astype("str").fillna("").iloc[matrix.lines - 2].reset_index(drop=True)
    annotation.columns = distinct(map(str, annotation.columns), taken=matrix.genes.columns)
    notes = matrix.notes + ['Read the layer "counts" of the AnnData.'] * bool(layer)
    return replace(matrix, genes=matrix.genes.join(annotation), notes=notes)


def _digest_of(parts: list[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def _dataset(name: str, matrix: Matrix, files: UploadedFiles, digest: str | None) -> Dataset:
    allowed = limits()
    allowed.check("rows", max(matrix.values.shape), name)
    allowed.check("samples", min(matrix.values.shape), name)
    allowed.check("cells", matrix.values.size, name)
    given = [name or f"column {n}" for n, name in enumerate(matrix.sample_names, start=2)]
    names, notes = distinct(given), list(matrix.notes)
    if renamed := [new for new, old in zip(names, given, strict=True) if new != old]:
        notes.append(f"Columns that repeat a name are told apart as {listed(renamed)}.")
    values = np.ascontiguousarray(matrix.values)
    digest = digest or _digest_of(["\n".join(matrix.genes["gene"]).encode(), values.tobytes()])
    checksum = _digest_of(["\n".join([digest, *names]).encode(errors="replace")])
    return Dataset(
        name, matrix.genes, values, tuple(names), matrix.lines, checksum, None,
        matrix.id_header, tuple(notes), matrix.ambiguous, matrix.decimal_mark,
        matrix.tool == "estimates", files, matrix.are_plain_counts,
    )  # fmt: skip
