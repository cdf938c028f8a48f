"""One matrix from the files that a read counter writes for each sample."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.io.matrices.lengths import Quantities
from tempomix.io.matrices.matrix import Matrix, read_matrix
from tempomix.io.sheets.sample_names import without_file_parts
from tempomix.io.tables.grid import read_grid
from tempomix.io.tables.limits import limits
from tempomix.io.tables.uploads import Upload
from tempomix.stats.arrays import IntArray
from tempomix.wording import counted, listed

_TOOL_OUTPUT = re.compile(
    r"(quant\.sf|abundance\.tsv|\.genes\.results|ReadsPerGene\.out\.tab)(\.gz)?$"
)
_STRANDED_SHARE = 0.8
_STAR_COLUMNS = ("unstranded", "forward-strand", "reverse-strand")


def tool_outputs(files: list[Upload]) -> list[Upload]:
    """In a tool's output folder, the files with counts; elsewhere, all of them."""
    return [file for file in files if _TOOL_OUTPUT.search(file.name)] or files


def read_files(files: list[Upload]) -> Matrix:
    """Join the columns of all files by gene id."""
    allowed = limits()
    allowed.check("samples", len(files), "The upload")
    files = sorted(files, key=lambda file: file.name)
    matrices, n_cells = [], 0
    for file in files:
        matrices.append(read_matrix(read_grid(file, file.name if files[1:] else None)))
        n_cells += len(matrices[-1].values) if matrices[-1].tool else matrices[-1].values.size
        allowed.check("cells", n_cells, "The upload")
    notes = [note for matrix in matrices for note in matrix.notes]
    matrices = _choose_strands(files, matrices, notes)
    if any(matrix.tool == "estimates" for matrix in matrices):
        notes.append("Took the estimated counts, and not the TPM, from each file.")
    names = _name_samples(files, matrices)
    if len(files) == 1:
        return replace(matrices[0], sample_names=names, notes=notes)

    genes, rows = _all_genes(files, matrices)
    if rows:
        allowed.check_shape(len(genes), len(names), "The upload")
        if any((own < 0).any() for own in rows):
            notes.append("The files list different genes. A gene that a file lacks is missing.")
    notes.append(f"Joined {counted(len(files), 'file')} by gene id.")
    joined = Matrix(
        genes, _side_by_side([matrix.values for matrix in matrices], rows, np.nan), names,
        np.arange(len(genes)) + 2, matrices[0].id_header, list(dict.fromkeys(notes)),
        tool=matrices[0].tool,
    )  # fmt: skip
    if all(each := [matrix.quantities for matrix in matrices]):
        parts = zip(*filter(None, each), strict=True)
        both = Quantities(*(_side_by_side(list(part), rows, np.nan) for part in parts))
        joined = replace(joined, quantities=both)
    if marks := [matrix.decimal_mark for matrix in matrices if matrix.ambiguous is not None]:
        masks = [
            np.zeros(matrix.values.shape, bool) if matrix.ambiguous is None else matrix.ambiguous
            for matrix in matrices
        ]
        return replace(joined, ambiguous=_side_by_side(masks, rows, False), decimal_mark=marks[0])
    return joined


def _all_genes(
    files: list[Upload], matrices: list[Matrix]
) -> tuple[pd.DataFrame, list[IntArray] | None]:
    """The genes of all files and, unless all list the same, each one's row in each file or -1."""
    ids = [matrix.genes["gene"] for matrix in matrices]
    if all(others.equals(ids[0]) for others in ids):
        return matrices[0].genes, None
    # An id that repeats within a file is paired by its occurrence.
    keys = [pd.MultiIndex.from_arrays([each, each.groupby(each).cumcount()]) for each in ids]
    every = keys[0].append(keys[1:])
    is_first = ~every.duplicated()
    limits().check_shape(int(is_first.sum()), len(files), "The upload")
    for file, key in zip(files[1:], keys[1:], strict=True):
        if not key.isin(keys[0]).any():
            raise InputError(
                f"{file.name} and {files[0].name} have no gene in common. Give one matrix, "
                "or one file for each sample."
            )
    genes = pd.concat([matrix.genes for matrix in matrices]).fillna("")[is_first]
    return genes.reset_index(drop=True), [key.get_indexer(every[is_first]) for key in keys]


def _side_by_side(
    blocks: list[np.ndarray], rows: list[IntArray] | None, absent: float | bool
) -> np.ndarray:
    if rows:
        blocks = [
            np.where(own[:, None] < 0, absent, block[own])
            for block, own in zip(blocks, rows, strict=True)
        ]
    return np.hstack(blocks)


def _choose_strands(files: list[Upload], matrices: list[Matrix], notes: list[str]) -> list[Matrix]:
    """STAR counts each sample in three ways. Its own totals tell which suits its library."""
    chosen, names_by_column = [], dict[int, list[str]]()
    for file, matrix in zip(files, matrices, strict=True):
        if matrix.tool == "STAR":
            _, forward, reverse = np.nansum(matrix.values, axis=0)
            is_stranded = max(forward, reverse) > _STRANDED_SHARE * (forward + reverse)
            column = 0 if not is_stranded else 1 if forward > reverse else 2
            names_by_column.setdefault(column, []).append(file.name)
            ambiguous = None if matrix.ambiguous is None else matrix.ambiguous[:, [column]]
            values = matrix.values[:, [column]]
            matrix = replace(matrix, values=values, sample_names=[""], ambiguous=ambiguous)
        chosen.append(matrix)
    usual_first = sorted(names_by_column.items(), key=lambda pair: -len(pair[1]))
    for rank, (column, names) in enumerate(usual_first):
        where = f" for {listed(names)}, where the library differs from most" if rank else ""
        notes.append(f"Took STAR's {_STAR_COLUMNS[column]} counts{where}.")
    return chosen


def _name_samples(files: list[Upload], matrices: list[Matrix]) -> list[str]:
    """A file's one column goes by the file's name, unless its header tells it from the others."""
    headers = [name for matrix in matrices for name in matrix.sample_names]
    headers_differ = len(set(headers)) == len(headers)
    n_named = Counter(PurePosixPath(file.name).name for file in files)
    names = []
    for file, matrix in zip(files, matrices, strict=True):
        path = PurePosixPath(file.name)
        stem = without_file_parts(file.name) or path.name
        if n_named[path.name] > 1:
            stem = path.parent.name or stem
        own = matrix.sample_names
        if len(own) == 1:
            is_named = headers_differ and own[0].lower() not in ("", "count", "counts")
            names.append(own[0] if is_named else stem)
        else:
            prefix = "" if headers_differ or len(files) == 1 else f"{stem}_"
            names += [prefix + (name or f"column {n}") for n, name in enumerate(own, start=2)]
    return names
