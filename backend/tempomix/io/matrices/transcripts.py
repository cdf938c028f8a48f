"""Summing the rows of a matrix by gene."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.io.gene_names import lookup_keys
from tempomix.io.matrices.lengths import Quantities, by_gene
from tempomix.io.matrices.matrix import Matrix
from tempomix.io.tables.headers import DESCRIPTIVE, GENE_ID, SYMBOL, plain
from tempomix.io.tables.rows import TextRow, below_title, padded
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.wording import counted, listed

_MOST_COLUMNS = 20
# As Ensembl, RefSeq, FlyBase, TAIR and Trinity name them.
_TRANSCRIPT_ID = r"ENS[A-Z]*T\d{6}|[NX][MR]_\d|FBtr\d|AT\wG\d{5}\.\d|TRINITY_\w+_i\d"
_ENSEMBL_GENE, _NAMED_GENE, _UNKNOWN, _UNFIT = range(4)


def sum_transcripts(matrix: Matrix, table: list[TextRow]) -> Matrix:
    """Sum rows by gene. The table's columns are told apart by what they hold."""
    if matrix.ambiguous is not None and matrix.ambiguous.any():
        line = matrix.lines[matrix.ambiguous.any(axis=1).argmax()]
        raise InputError(
            f"Line {line} of the matrix has a number such as 1,234, which can be read in two "
            "ways. To sum transcripts, save the matrix without marks between thousands."
        )
    columns = pd.DataFrame(padded([row.cells[:_MOST_COLUMNS] for row in table]), dtype="str")
    # GENCODE's FASTA headers, which salmon keeps, go on after the id.
    wanted = lookup_keys(matrix.genes["gene"].str.replace(r"\|.*", "", regex=True))
    keys = {column: lookup_keys(columns[column]) for column in columns}
    known = pd.Index(wanted).unique()  # isin would convert these strings one by one
    n_known = {column: (known.get_indexer(keys[column]) >= 0).sum() for column in columns}
    if len(keys) < 2 or not any(n_known.values()):
        raise InputError(
            "The transcript-to-gene table needs a column of the matrix's ids, such as "
            f"{matrix.genes['gene'].iloc[0]}, and a column of genes."
        )
    source = max(n_known, key=n_known.__getitem__)
    others = _gene_and_symbol(columns, source, _headers(table, source, len(keys)))
    lookup = columns[others].set_index(keys[source])
    found = lookup[~lookup.index.duplicated()].reindex(wanted).fillna("").reset_index(drop=True)
    is_known = found[others[0]] != ""
    genes = pd.DataFrame({"gene": found[others[0]].where(is_known, matrix.genes["gene"])})
    if len(others) > 1:
        genes["symbol"] = found[others[1]]
    values, first = sum_by_id(genes["gene"], matrix.values)
    quantities = matrix.quantities or _from_length_column(matrix)
    if quantities:
        quantities = by_gene(quantities, lambda each: sum_by_id(genes["gene"], each)[0])
    genes = genes.iloc[first].reset_index(drop=True)
    notes = [f"Summed {counted(len(wanted), 'transcript')} into {counted(len(genes), 'row')}."]
    if not is_known.all():
        unknown = listed(matrix.genes["gene"][~is_known], 3)
        notes.append(f"Transcripts that the table lacks keep rows of their own: {unknown}.")
    return replace(
        matrix, genes=genes, values=values, lines=matrix.lines[first], ambiguous=None,
        notes=matrix.notes + notes, quantities=quantities,
    )  # fmt: skip


def are_transcripts(matrix: Matrix) -> bool:
    """Whether the header, or most of the first ids, say so."""
    is_named = plain(matrix.id_header).startswith(("transcript", "targetid"))
    return is_named or matrix.genes["gene"][:200].str.match(_TRANSCRIPT_ID).mean() > 0.5


def _from_length_column(matrix: Matrix) -> Quantities | None:
    """A merged matrix may give each transcript one length, for all its samples."""
    for name in matrix.genes.columns[1:]:
        if plain(name).endswith("length"):
            lengths = pd.to_numeric(matrix.genes[name], errors="coerce").to_numpy(float)[:, None]
            if (lengths > 0).all():
                return Quantities(matrix.values / lengths, lengths.repeat(len(matrix.values.T), 1))
    return None


def _headers(table: list[TextRow], source: int, width: int) -> list[str]:
    """Of the first row below any title, unless it has a transcript's digits."""
    cells = next((row.cells for row in below_title(table)), [])
    if any(map(str.isdigit, "".join(cells[source : source + 1]))):
        return [""] * width
    # R writes no header over its row numbers.
    return [""] * (width - len(cells)) + [plain(cell) for cell in cells]


def _gene_and_symbol(columns: pd.DataFrame, source: int, names: list[str]) -> list[int]:
    """Where neither headers nor ids tell, the genes come before the symbols."""

    def rank(column: int) -> int:
        cells, name = columns[column], names[column]
        if cells[1:50].str.match(r"ENS[A-Z]*G[0-9]{6}").any():
            return _ENSEMBL_GENE
        if _numbers_rows(cells) or _respells(cells, columns[source]):
            return _UNFIT
        if name.startswith(("transcript", "tx")):
            return _UNFIT
        if GENE_ID.fullmatch(name) or name == "gene":
            return _NAMED_GENE
        return _UNFIT if DESCRIPTIVE.fullmatch(name) else _UNKNOWN

    ranks = {column: rank(column) for column in columns if column != source}
    gene = min(ranks, key=ranks.__getitem__)
    symbols = [column for column in ranks if column != gene and SYMBOL.fullmatch(names[column])]
    symbols += [column for column in ranks if column != gene and ranks[column] == _UNKNOWN]
    return [gene, *symbols[:1]]


def _numbers_rows(column: pd.Series) -> bool:
    """As R and pandas do when they write a table."""
    body = column[1:]
    return body.is_unique and body.str.isdigit().all() and column[:2].isin(["0", "1"]).any()


def _respells(column: pd.Series, transcripts: pd.Series) -> bool:
    """BioMart lists a transcript's id both with and without its version."""
    body, ids = column[1:], transcripts[1:]
    return not body.equals(ids) and lookup_keys(body).equals(lookup_keys(ids))


def sum_by_id(ids: pd.Series, values: FloatArray) -> tuple[FloatArray, IntArray]:
    """One row for each id, and where each first stood. A sum with a missing term is missing."""
    sums = pd.DataFrame(values).groupby(ids.to_numpy(), sort=False).sum(skipna=False)
    return np.ascontiguousarray(sums.to_numpy()), np.flatnonzero(~ids.duplicated())
