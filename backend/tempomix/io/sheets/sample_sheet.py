"""Sample sheets: what their columns mean, and which line goes with which matrix column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from tempomix.errors import InputError
from tempomix.io.sheets.sample_names import without_file_parts, without_r_prefix
from tempomix.io.sheets.times import UNSURE_M, unit_named
from tempomix.io.tables.headers import distinct, plain
from tempomix.io.tables.rows import TextRow, read_tables
from tempomix.io.tables.uploads import Source
from tempomix.io.tables.workbooks import cell_text

LINE = "#line"
"""The column of a sheet that holds each row's line in the original file."""

_UNITS = r"(in)?([smhd]|(sec|second|min|minute|hr|hour|day|wk|week|month)s?|[hd][pa][a-z]|[zc]t)"
_MOST_COLUMNS = 2000
_STAGE = r"(dev|developmental)?stage"
# For each role, patterns of a `plain` header, from the surest down.
_ROLES = {
    "sample": [r"samples?(name|id|label)?", r"(library|run|file|column)(name|id)?|name|id"],
    "time": [
        rf"time(point)?s?({_UNITS})?|tp",
        rf"(sampling|collection|harvest|elapsed)time.*|time(after|post|since).*|t({_UNITS})?",
        r"(sec|second|min|minute|hr|hour|day|week|month)s?((after|post|since).*)?|h|[hd]p[a-z]|zt",
        rf"age({_UNITS})?|{_STAGE}",
    ],
    "stage": [_STAGE],
    "unit": [r"(time)?units?"],
    "condition": [r"cond(ition)?s?|treat(ment)?s?|trt|genotypes?", r"(sample)?groups?"],
    "factor": [r"strain|cell(line|type)|tissue|infection|stimulus|diet|drug|dose|temp(erature)?"],
    "replicate": [r"(bio|biol|biological)?rep(l|licate|lication)?s?(no|nr|num|number|id)?"],
    "batch": [r"batch(no|number|id)?|donor(no|id)?", r"(subject|patient|individual|block)(no|id)?"],
    "library_size": [r"lib(rary)?sizes?|total(reads|counts)|(sequencing)?depth|mappedreads"],
    "size_factor": [r"(size|scaling|scale)factors?"],
    "norm_factor": [r"norm(ali[sz]ation)?factors?"],
}
_ANY_ROLE = re.compile("|".join(form for forms in _ROLES.values() for form in forms))


@dataclass(frozen=True)
class Pairing:
    column: str
    """The sheet's column of sample names."""
    rows: list[int | None]
    """For each sample, its row of the sheet."""
    unclear: list[str]
    """Samples that could be paired in more than one way, and so were not."""


def columns_for(role: str, headers: Iterable[str]) -> list[str]:
    """The headers that match the surest pattern that any of them matches."""
    headers = [header for header in headers if header != LINE]
    matches = ([h for h in headers if re.fullmatch(form, plain(h))] for form in _ROLES[role])
    return next(filter(None, matches), [])


def unit_in_header(header: str) -> str | None:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", re.sub(r"(?i)^time(point)?s?", "", header))
    units = (unit_named(word) for word in words if word.lower() not in ("p", "e"))
    unit = next(filter(None, units), None)
    return "minute" if unit == UNSURE_M else unit


def is_sheet_header(cells: list[str]) -> bool:
    return _n_roles(cells) + (cells[0] == "") >= 2


def _n_roles(cells: list[str]) -> int:
    named = [cell for cell in cells[:100] if _ANY_ROLE.fullmatch(plain(cell))]
    return sum(bool(columns_for(role, named)) for role in _ROLES) if named else 0


def read_sheet(source: Source | pd.DataFrame) -> pd.DataFrame:
    """The sheet as text under its own headers, and `LINE`."""
    if isinstance(source, pd.DataFrame):
        frame = source
        if frame.index.name or not pd.api.types.is_integer_dtype(frame.index):
            frame = frame.reset_index(allow_duplicates=True)
        cells = [frame.columns, *frame.astype(object).fillna("NA").to_numpy()]
        tables = [[TextRow(line, list(map(cell_text, row))) for line, row in enumerate(cells, 1)]]
    else:
        tables = read_tables(source)

    heads = [(rows, at) for rows in tables for at in range(min(len(rows), 50))]
    rows, at = max(heads, key=lambda head: _n_roles(head[0][head[1]].cells), default=([], 0))
    if not rows or not _n_roles(rows[at].cells):
        raise InputError(
            'The sample sheet has no header. Its first line should name the columns: "sample" and '
            '"time", and perhaps "condition", "replicate" and "batch".'
        )
    headers = rows[at].cells
    body = [row for row in rows[at + 1 :] if not row.cells[0].startswith(("# ", "```"))]
    if not body:
        raise InputError("The sample sheet has a header but no samples.")
    if len(headers) > _MOST_COLUMNS:
        raise InputError("The sample sheet has too many columns. Give each sample a row.")
    if all(len(row.cells) == len(headers) + 1 and row.cells[-1] for row in body):
        headers = ["", *headers]  # R leaves the row names without a header
    for row in body:
        if any(row.cells[len(headers) :]):
            raise InputError(
                f"Sample sheet, line {row.line}: there are {len(row.cells)} fields under a header "
                f"of {len(headers)}. Put a cell that holds the separator in quotation marks."
            )
    names = distinct([h or f"column {n}" for n, h in enumerate(headers, 1)], taken=[LINE])
    padded = [(row.cells + [""] * len(names))[: len(names)] for row in body]
    columns = dict(zip(names, zip(*padded, strict=True), strict=True))
    return pd.DataFrame({**columns, LINE: [row.line for row in body]})


def pair_samples(sheet: pd.DataFrame, names: Sequence[str]) -> Pairing:
    """Join by the column that matches most names, never by position."""
    preferred = columns_for("sample", sheet.columns)
    described = {c for role in _ROLES if role != "sample" for c in columns_for(role, sheet.columns)}
    others = [c for c in sheet.columns[:100] if c not in {LINE, *preferred, *described}]
    pairings = [_pair(sheet, column, names) for column in preferred + others or sheet.columns[:1]]
    return max(pairings, key=lambda p: sum(row is not None for row in p.rows) + len(p.unclear))


def _loose(name: str) -> str:
    """What is left of a name after R, or after a pipeline that adds folders and extensions."""
    return re.sub(r"[\W_]+", ".", without_r_prefix(without_file_parts(name))).strip(".").casefold()


def _pair(sheet: pd.DataFrame, column: str, names: Sequence[str]) -> Pairing:
    first_row: dict[str, int] = {}
    for row, entry in enumerate(sheet[column].tolist()):
        first_row.setdefault(entry, row)
    first_row.pop("", None)
    rows = [first_row.get(name) for name in names]
    free: dict[str, list[int]] = defaultdict(list)
    for entry in first_row.keys() - set(names):
        free[_loose(entry)].append(first_row[entry])
    candidates = {i: _candidates(name, free) for i, name in enumerate(names) if rows[i] is None}
    claims = Counter(row for each in candidates.values() for row in each)
    unclear = []
    for index, each in candidates.items():
        if len(each) == 1 and claims[each[0]] == 1:
            rows[index] = each[0]
        elif each:
            unclear.append(names[index])
    return Pairing(column, rows, unclear)


def _candidates(name: str, free: dict[str, list[int]]) -> list[int]:
    """The entries that match loosely or, failing that, that the name holds as its ends."""
    key = _loose(name)
    if key in free:
        return free[key]
    parts = key.split(".")
    heads = [".".join(parts[:n]) for n in range(1, len(parts)) if not parts[n].isdigit()]
    tails = [".".join(parts[n:]) for n in range(1, len(parts)) if not parts[n - 1].isdigit()]
    ends = [end for end in heads + tails if end in free and not end.isdigit()]
    return free[max(ends, key=len)] if ends else []
