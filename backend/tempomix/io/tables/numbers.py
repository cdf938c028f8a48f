"""Numbers as spreadsheets write them, with either decimal mark and with thousands grouped."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tempomix.io.tables.workbooks import cell_text
from tempomix.stats.arrays import BoolArray, FloatArray

_MISSING = [
    "", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "-", "–", "—", ".", "?",
    "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
]  # fmt: skip
_NUMBER_LIKE = "[-+−]?[.,]?[0-9０-９][0-9０-９.,'’ \u00a0\u202f]*([eE][-+]?[0-9]+)?"
_NUMBER = re.compile(_NUMBER_LIKE)
_ONE_GROUP = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_MANY = 20


def _format(decimal: str, group: str) -> str:
    whole = rf"([1-9][0-9]{{0,2}}([{group}'’ ][0-9]{{3}})+|[0-9]+)"
    return rf"^[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?$"


_FORMATS = {".": _format(".", ","), ",": _format(",", ".")}


@dataclass(frozen=True)
class Numbers:
    """The arrays have a column for each column read."""

    values: FloatArray
    """NaN where a cell is missing or bad."""
    bad: BoolArray | None
    decimal_mark: str = "."
    grouped: bool = False
    ambiguous: BoolArray | None = None
    """Cells such as 1,234, read as decimals, whose mark may as well group thousands."""
    are_plain_counts: bool = False


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_string(column.type):
        return pc.utf8_trim_whitespace(column)
    if pa.types.is_integer(column.type):
        return pa.chunked_array(column.cast(pa.string()).fill_null("")).combine_chunks()
    return pa.array(["" if cell is None else cell_text(cell) for cell in column.to_pylist()], "str")


def share_of_numbers(column: pa.Array) -> float:
    """The share of numbers among the first cells that are not missing; NaN if there are none."""
    if not pa.types.is_string(column.type):
        return 1.0 if column.null_count < len(column) else np.nan
    if all(map(is_number, column[:20].to_pylist())):
        return 1.0
    for cells in (column[:200], column):
        present = _tidied(cells).drop_null()
        if len(present):
            return pc.mean(pc.match_substring_regex(present, f"^{_NUMBER_LIKE}$")).as_py()
    return np.nan


def read_numbers(columns: list[pa.Array], delimiter: str | None = None) -> Numbers:
    """Read columns of text or numbers, all in the one number format that suits them best."""
    try:
        values = _plain_numbers(columns)
        if all(pa.types.is_unsigned_integer(column.type) for column in columns):
            return Numbers(values, None, are_plain_counts=True)
        if not _may_be_grouped(values):
            return Numbers(values, np.isinf(values))
    except pa.ArrowInvalid:
        pass
    # Integers were text too, and tell how the others are written.
    columns = [as_text(c) if pa.types.is_integer(c.type) else c for c in columns]
    texts = [index for index, column in enumerate(columns) if pa.types.is_string(column.type)]
    values = np.empty((len(columns[0]), len(columns)), order="F")
    for index in set(range(len(columns))) - set(texts):
        values[:, index] = columns[index].to_numpy(zero_copy_only=False)
    if not texts:
        return Numbers(values, np.isinf(values))

    def spread(flat: pa.Array) -> BoolArray:
        mask = np.zeros(values.shape, dtype=bool)
        mask[:, texts] = np.asarray(flat.fill_null(False)).reshape(len(texts), -1).T
        return mask

    # Counts repeat, so the text work is done once for each distinct cell.
    encoded = pa.concat_arrays([columns[index] for index in texts]).dictionary_encode()
    cells = _tidied(pc.replace_substring(pc.utf8_normalize(encoded.dictionary, "NFKC"), "−", "-"))
    valid = {mark: pc.match_substring_regex(cells, form) for mark, form in _FORMATS.items()}
    n_valid = {mark: valid[mark].take(encoded.indices).true_count for mark in valid}
    mark, ambiguous = max(n_valid, key=n_valid.__getitem__), None
    unsure = pc.match_substring_regex(cells, _ONE_GROUP)
    if n_valid["."] == n_valid[","] and unsure.true_count:
        mark, is_open = _settle_mark(cells, unsure, delimiter)
        ambiguous = spread(unsure.take(encoded.indices)) if is_open else None
    good = pc.if_else(valid[mark], cells, None)
    ungrouped = pc.replace_substring_regex(good, "[,'’ ]" if mark == "." else "[.'’ ]", "")
    floats = pc.replace_substring(ungrouped, ",", ".").cast(pa.float64()).take(encoded.indices)
    values[:, texts] = floats.to_numpy(zero_copy_only=False).reshape(len(texts), -1).T
    bad = spread(pc.invert(valid[mark]).take(encoded.indices)) | np.isinf(values)
    return Numbers(values, bad, mark, not ungrouped.equals(good), ambiguous)


def _settle_mark(cells: pa.Array, unsure: pa.Array, delimiter: str | None) -> tuple[str, bool]:
    """The decimal mark where every mark has three digits after it, and whether doubt remains."""
    seen = "," if "," in cells.filter(unsure)[0].as_py() else "."
    has_small_integers = pc.match_substring_regex(cells, "^[1-9][0-9]{0,2}$").true_count > 0
    if pc.match_substring_regex(cells, "^[0-9]{4,}$").true_count:
        return seen, seen == ","  # a writer of groups would have grouped those too
    if seen == ".":
        return seen, has_small_integers or (delimiter == ";" and unsure.true_count < _MANY)
    if has_small_integers and (delimiter == "," or unsure.true_count >= _MANY):
        return ".", False
    return seen, True


def _tidied(column: pa.Array) -> pa.Array:
    """Trimmed, and null where missing."""
    cells = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_MISSING)), None, cells)


def _plain_numbers(columns: list[pa.Array]) -> FloatArray:
    """The columns side by side. Raises ArrowInvalid if any text needs a closer reading."""
    numeric = [_floats(column) if pa.types.is_string(column.type) else column for column in columns]
    return np.asarray(pa.table(numeric, [""] * len(numeric)).to_tensor(null_to_nan=True))


def _floats(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return _tidied(column).cast(pa.float64())


def _may_be_grouped(values: FloatArray) -> bool:
    """Whether 1.234 might mean 1234: then nothing reaches 1000, or lies between 0 and 1."""
    for rows in (values[:500], values):  # the first few nearly always settle it
        if (rows >= 1000).any() or ((rows < 1) & (rows != 0)).any():
            return False
    return bool((values % 1 > 0).any())
