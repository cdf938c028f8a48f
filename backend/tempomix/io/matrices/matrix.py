"""From a table to a matrix: which columns are ids, annotation and samples; which rows are genes."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tempomix.errors import InputError
from tempomix.io.matrices.lengths import Quantities
from tempomix.io.sheets.sample_sheet import is_sheet_header
from tempomix.io.sheets.times import has_clock_time
from tempomix.io.tables.grid import Grid
from tempomix.io.tables.headers import DESCRIPTIVE, GENE_ID, SYMBOL, distinct, plain
from tempomix.io.tables.numbers import Numbers, as_text, read_numbers, share_of_numbers
from tempomix.stats.arrays import BoolArray, FloatArray, IntArray
from tempomix.wording import counted, listed, shortened

_UNASSIGNED = (
    r"(__.*|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_[A-Z][A-Za-z_]*"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)$"
)
_NOT_AN_ID = "#|```|$"
_TOTAL = r"(?i:(grand |column )?(totals?|sum)( counts| reads)?:?)?$"
# The column of counts in the output of salmon, kallisto and RSEM.
_ESTIMATES = {"numreads", "estcounts", "expectedcount"}
_ABUNDANCES, _EFFECTIVE_LENGTHS = {"tpm"}, {"effectivelength", "efflength"}


@dataclass(frozen=True)
class Matrix:
    genes: pd.DataFrame
    """The text column `gene`, then the annotation, also as text."""
    values: FloatArray
    sample_names: list[str]
    """Empty strings where the file names none."""
    lines: IntArray
    id_header: str
    notes: list[str] = field(default_factory=list)
    ambiguous: BoolArray | None = None
    """Cells read as decimals whose mark may as well group thousands."""
    decimal_mark: str = "."
    tool: str | None = None
    """"STAR" for its three ways of counting one sample; "estimates" for salmon and its like."""
    are_plain_counts: bool = False
    """Whether the parser has already shown every value to be a whole number, and not negative."""
    quantities: Quantities | None = None
    """Of estimated counts, if the file has them."""


def read_matrix(grid: Grid) -> Matrix:
    headers = grid.headers or [""] * len(grid.columns)
    if not len(grid.lines):
        raise InputError(f"{grid.name} has a header but no rows.")
    id_column, annotation, samples = _assign_roles(grid, headers)
    estimates = [column for column in samples if plain(headers[column]) in _ESTIMATES]
    measures = [
        c
        for names in (_ABUNDANCES, _EFFECTIVE_LENGTHS)
        for c in samples + annotation
        if plain(headers[c]) in names
    ]
    measures = measures if len(measures) == 2 * len(estimates) else []
    if estimates:
        samples = estimates
        annotation = [column for column in annotation if "length" not in plain(headers[column])]
    if not samples and is_sheet_header(headers):
        raise InputError(
            f"{grid.name} looks like a sample sheet. Add the matrix that goes with it."
        )
    if not samples:
        raise InputError(f"{grid.name} has no column of numbers that could be a sample.")

    notes = list(grid.notes)
    if id_column is None:
        ids = pa.array([f"line {line}" for line in grid.lines])
        notes.append("No column holds gene ids, so each gene is named after its line.")
    else:
        ids = as_text(grid.columns[id_column])
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(read_numbers, [grid.columns[c] for c in samples], grid.delimiter)
        has_other_rows = _matching(ids, f"{_UNASSIGNED}|{_NOT_AN_ID}|{_TOTAL}").any()
    numbers = reading.result()
    is_gene, unassigned = (
        _find_genes(ids, numbers, notes) if has_other_rows else (np.ones(len(ids), dtype=bool), [])
    )
    if numbers.bad is not None and (bad := numbers.bad & is_gene[:, None]).any():
        raise _bad_cell_error(grid, samples, ids, bad)
    if not is_gene.any():
        raise InputError(f"{grid.name} has no rows of genes.")
    if numbers.ambiguous is None and (numbers.decimal_mark == "," or numbers.grouped):
        mark = "comma" if numbers.decimal_mark == "," else "point"
        grouping = ", with their thousands grouped" if numbers.grouped else ""
        notes.append(f"Numbers were read with a decimal {mark}{grouping}.")

    rows = slice(None) if is_gene.all() else is_gene
    labels = distinct([headers[c] or f"column {c + 1}" for c in annotation], taken=["gene"])
    texts = [ids, *(as_text(grid.columns[column]) for column in annotation)]
    table = pa.table(texts, ["gene", *labels])
    genes = (table if is_gene.all() else table.filter(is_gene)).to_pandas(use_threads=False)
    lines = grid.lines[rows]
    if (unnamed := np.asarray(pc.binary_length(ids))[rows] == 0).any():
        genes.loc[unnamed, "gene"] = [f"line {line}" for line in lines[unnamed]]
        notes.append(f"Named {counted(unnamed.sum(), 'row')} with no id after the line number.")
    quantities = None
    if measures:
        both = read_numbers([grid.columns[c] for c in measures], grid.delimiter).values[rows]
        quantities = Quantities(*np.hsplit(both, 2))
    is_star = "N_noFeature" in unassigned and len(samples) == 3 and grid.headers is None
    return Matrix(
        genes,
        numbers.values[rows],
        ["" if estimates else headers[column] for column in samples],
        lines,
        "" if id_column is None else headers[id_column],
        notes,
        None if numbers.ambiguous is None else numbers.ambiguous[rows],
        numbers.decimal_mark,
        "estimates" if estimates else "STAR" if is_star else None,
        numbers.are_plain_counts,
        quantities,
    )


def find_symbol_column(genes: pd.DataFrame) -> str | None:
    names = (re.sub(r" \(\d+\)$", "", name) for name in genes.columns[1:])
    pairs = zip(genes.columns[1:], map(plain, names), strict=True)
    matches = [(column, name) for column, name in pairs if SYMBOL.fullmatch(name)]
    return min(matches, key=lambda match: "symbol" not in match[1])[0] if matches else None


def _assign_roles(grid: Grid, headers: list[str]) -> tuple[int | None, list[int], list[int]]:
    """The positions of the id column, the annotation columns and the samples."""
    names = [plain(header) for header in headers]
    is_text = [
        share_of_numbers(column) < 0.5 and not (index and has_clock_time(headers[index]))
        for index, column in enumerate(grid.columns)
    ]
    is_label = [bool(GENE_ID.fullmatch(name) or SYMBOL.fullmatch(name)) for name in names]
    columns = list(range(len(names)))
    if not is_text[0] and names[0] in ("", "x", "unnamed0", "index", "no") and any(is_text):
        counter = as_text(grid.columns[0][:3]).to_pylist()
        if counter in (["0", "1", "2"][: len(counter)], ["1", "2", "3"][: len(counter)]):
            columns.remove(0)  # the row numbers that R and pandas write

    def unfitness_as_id(column: int) -> int:
        if column == 0 and not names[0]:
            return 0
        if GENE_ID.fullmatch(names[column]) and (is_text[column] or column == columns[0]):
            return 1
        if DESCRIPTIVE.fullmatch(names[column]):
            return 4
        leads = column == columns[0] and _is_mostly_distinct(grid.columns[column][:1000])
        return 2 if is_label[column] or leads else 3

    candidates = [column for column in columns if is_text[column] or is_label[column]]
    if columns[0] == 0 and (not names[0] or (not candidates and _may_be_ids(grid, headers[0]))):
        candidates.insert(0, 0)
    id_column = min(candidates, key=unfitness_as_id, default=None)
    others = [column for column in columns if column != id_column]
    is_annotation = [
        is_text[c] or is_label[c] or c < grid.n_label_columns or bool(DESCRIPTIVE.fullmatch(name))
        for c, name in enumerate(names)
    ]
    return (
        id_column,
        [column for column in others if is_annotation[column]],
        [column for column in others if not is_annotation[column]],
    )


def _may_be_ids(grid: Grid, header: str) -> bool:
    """Whether a first column of numbers is one of ids, such as Entrez's, and not a sample."""
    cells = as_text(grid.columns[0])
    is_whole = pc.utf8_is_digit(cells).true_count == len(cells)
    return is_whole and _is_mostly_distinct(cells) and not re.search(r"\d", header)


def _is_mostly_distinct(cells: pa.Array) -> bool:
    return len(cells.unique()) > 0.9 * len(cells)


def _matching(ids: pa.Array, pattern: str) -> BoolArray:
    return np.asarray(pc.match_substring_regex(ids, f"^(?:{pattern})"))


def _find_genes(ids: pa.Array, numbers: Numbers, notes: list[str]) -> tuple[BoolArray, list[str]]:
    """Which rows are genes, and the names of those that count unassigned reads."""
    is_unassigned = _matching(ids, _UNASSIGNED)
    unassigned = ids.filter(is_unassigned).to_pylist()
    if unassigned:
        notes.append(f"Removed the rows that count unassigned reads: {listed(unassigned)}.")
    is_gene = ~is_unassigned
    suspects = np.flatnonzero(_matching(ids, _NOT_AN_ID))
    is_empty = np.isnan(numbers.values[suspects]).all(axis=1)
    is_gene[suspects[is_empty]] = False
    for row in np.flatnonzero(_matching(ids, _TOTAL) & is_gene)[-1:]:
        rest = np.nansum(numbers.values[is_gene], axis=0) - numbers.values[row]
        is_sum = np.isclose(numbers.values[row], rest, rtol=1e-3) | np.isnan(rest)
        if "total" in ids[row].as_py().lower() or (is_sum.all() and np.nansum(rest) > 0):
            is_gene[row] = False
            notes.append("Removed a row of column totals.")
    return is_gene, unassigned


def _bad_cell_error(grid: Grid, samples: list[int], ids: pa.Array, bad: BoolArray) -> InputError:
    row, position = np.unravel_index(np.argmax(bad), bad.shape)
    column = samples[position]
    header = f'"{shortened(grid.headers[column])}"' if grid.headers else column + 1
    cell = as_text(grid.columns[column][row : row + 1])[0].as_py()
    advice = "Write a number, or NA if the value is missing."
    if re.fullmatch(r"[-0-9]*[.,][0-9.,]+", cell):
        advice = "Use one decimal mark throughout the file."
    n_others = int(bad.sum()) - 1
    others = f" The same goes for {counted(n_others, 'other cell')}." if n_others else ""
    return InputError(
        f"{grid.name}, line {grid.lines[row]}, column {header} (gene "
        f'{shortened(ids[row].as_py())}): "{shortened(cell)}" is not a number. {advice}{others}'
    )
