"""Users' tables of known classes: a column of genes, and one or more columns of classes."""

import re

import pandas as pd

from tempomix.errors import InputError
from tempomix.io.gene_names import match_genes
from tempomix.io.tables.rows import below_title, padded, read_rows
from tempomix.io.tables.uploads import Source

MOST_CLASSES = 200
_NO_CLASS = ["", "NA", "N/A", "#N/A", "NaN", "nan"]
_CLASS_HEADER = re.compile(r"(?i)(class|label|cluster|group|phase|category|module)(es|s)?")
_GENE_HEADER = re.compile(r"(?i)|(gene|probe|feature)s?([ _.]?(id|name|symbol)s?)?|id|name|symbol")


def read_classes(
    source: Source | pd.DataFrame | pd.Series, ids: pd.Series, symbols: pd.Series | None
) -> pd.DataFrame:
    """Text, with the genes first and the likeliest classes second. The column of genes is the one
    that names most of these ids or symbols."""
    cells = _cells(source)
    if cells.shape[1] < 2 or len(cells) < 2:
        raise InputError("A table of classes needs two columns, the gene and its class.")
    matches = {
        column: match_genes(cells[column].drop_duplicates(), ids, symbols)["name"].nunique()
        for column in cells.columns[:20]
    }
    genes = max(matches, key=matches.__getitem__)
    if matches[genes] < 2:
        raise InputError(
            "The table of classes names fewer than two genes of this analysis, whose ids look "
            f'like "{ids.iloc[0]}".'
        )

    first, names = cells.iloc[0], [f"column {column + 1}" for column in cells]
    if _is_header(first, genes, cells.iloc[1:], ids, symbols):
        usable = (first != "") & ~first.duplicated(keep=False)
        cells, names = cells.iloc[1:], first.where(usable, pd.Series(names)).tolist()
    others = cells.set_axis(names, axis="columns").drop(columns=names[genes])
    others = others.mask(others.isin(_NO_CLASS))
    n_classes = others.nunique()
    columns = n_classes.index[(n_classes > 1) & (n_classes <= MOST_CLASSES)]
    if columns.empty:
        raise InputError(f"No column beside the genes holds from 2 to {MOST_CLASSES} classes.")
    likeliest_first = sorted(columns, key=lambda name: not _CLASS_HEADER.fullmatch(name))
    table = pd.concat([cells[genes].rename(names[genes]), others[likeliest_first]], axis="columns")
    return table.reset_index(drop=True)


def _cells(source: Source | pd.DataFrame | pd.Series) -> pd.DataFrame:
    if isinstance(source, pd.Series):
        source = source.to_frame("class")
    if isinstance(source, pd.DataFrame):
        frame = source if isinstance(source.index, pd.RangeIndex) else source.reset_index()
        body = frame.convert_dtypes().astype("string").fillna("").to_numpy().tolist()
        return pd.DataFrame([list(map(str, frame.columns)), *body], dtype="str")
    lines = [row for row in read_rows(source) if not row.cells[0].startswith("# ")]
    table = below_title(lines)
    if table and any(map(_GENE_HEADER.fullmatch, filter(None, table[0].cells))):
        lines = table
    rows = [row.cells for row in lines]
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1:  # R leaves out the row names' header
        rows[0] = ["", *rows[0]]
    return pd.DataFrame(padded(rows), dtype="str")


def _is_header(
    first: pd.Series, genes: int, rest: pd.DataFrame, ids: pd.Series, symbols: pd.Series | None
) -> bool:
    """A first line that names no gene is a header, unless its class turns up again below."""
    if not match_genes(first[[genes]], ids, symbols).empty:
        return False
    recurs = (rest == first).drop(columns=genes).any(axis=None)
    return bool(_GENE_HEADER.fullmatch(first[genes])) or not recurs
