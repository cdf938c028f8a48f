"""Gene sets from a GMT file, or from a table with a gene and a set on each line."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from tempomix.errors import InputError
from tempomix.io.tables.rows import TextRow, below_title, padded, read_rows, unclosed_quote
from tempomix.io.tables.uploads import Source, unpack_one
from tempomix.stats.arrays import IntArray

_ACCESSION = r"[A-Za-z_:-]*[0-9]{3,}"
_ONTOLOGY_TERM = r"(?:GO|HP|MP|PO|FYPO|KEGG|DOID):[0-9]+"
_NO_DESCRIPTION = r"(?i)|na|none|null|-|(?:https?://|www\.).*"
_ABOUT_HEADER = re.compile(r"(?i)name|descr|term$")
_GENE_HEADER = re.compile(r"(?i)(?:\w+[ _.])?(?:gene|symbol|locus|orf)s?(?:[ _.]?[a-z]+){0,2}")
_SET_HEADER = re.compile(
    r"(?i)(?:\w+[ _.])?(?:(?:gene[ _.]?)?set|term|pathway|go|gs|category)s?(?:[ _.]?[a-z]+){0,2}"
)


@dataclass(frozen=True)
class GeneSets:
    name: str
    sets: pd.DataFrame
    """set (its id) and name."""
    genes: pd.DataFrame
    """The column `gene`, with each id or symbol once."""
    pairs: IntArray
    """(n_memberships, 2) positions in `sets` and `genes`."""


def read_gene_sets(source: Source | pd.DataFrame, gene_column: int | None = None) -> GeneSets:
    """`gene_column` says which of a table's two columns has the genes, if that is misread."""
    if gene_column not in (None, 1, 2):
        raise InputError("gene_column must be 1 or 2.")
    if isinstance(source, pd.DataFrame):
        name, cells = "gene sets", source.astype("str").fillna("").to_numpy().tolist()
        lines = [[str(header) for header in source.columns], *cells]
        rows = [TextRow(line, cells) for line, cells in enumerate(lines, 1)]
        has_header = True
    else:
        upload = unpack_one(source)
        name, has_header = PurePosixPath(upload.name).name, False
        rows = read_rows(upload)
        rows = [row for row in rows if not row.cells[0].startswith(("#", "!"))]
        for line, cells_of_line in rows:
            # A description that opens a quotation would swallow the sets below it.
            if any("\n" in cell and "\t" in cell for cell in cells_of_line[:3]):
                raise unclosed_quote(name, line)
        if rows and not rows[0].cells[0] and _width(rows) == 3:  # R's row numbers
            rows = [TextRow(line, cells[1:]) for line, cells in rows]
    if not gene_column and (named := _by_headers(rows, name)) is not None:
        table = _memberships(named)
    elif not has_header and not gene_column and _is_gmt(rows, name):
        table = _from_gmt(rows)
    else:
        table = _memberships(_by_position(rows, name, gene_column, has_header))
    table = table[(table["set"] != "") & (table["gene"] != "")].drop_duplicates(["set", "gene"])
    if table.empty:
        raise InputError(
            f"{name} holds no gene sets. Give a GMT file (on each line a name, a description and "
            "the genes, with tabs between), or a table with a gene and a set on each line."
        )

    sets = table.drop_duplicates("set").reset_index(drop=True)
    # GO:0042254 needs its description, whereas HALLMARK_HYPOXIA says enough.
    is_described = ~sets["about"].str.fullmatch(_NO_DESCRIPTION)
    labels = sets["set"].mask(_is_code(sets["set"]) & is_described, sets["about"])
    gene_codes, genes = pd.factorize(table["gene"])
    return GeneSets(
        name=re.sub(r"(?i)(\.(gmt|tsv|csv|txt|xlsx|gz|zip))+$", "", name) or name,
        sets=pd.DataFrame({"set": sets["set"], "name": labels}),
        genes=pd.DataFrame({"gene": genes}),
        pairs=pd.DataFrame({0: pd.factorize(table["set"])[0], 1: gene_codes}).to_numpy("int32"),
    )


def _is_gmt(rows: list[TextRow], name: str) -> bool:
    if _width(rows) < 3:
        return False
    if ".gmt" in name.lower():
        return True
    # A GMT file of Entrez ids has numbers too, but not for a description.
    last_values = ("\t".join(["", *row.cells[1:]]) for row in rows[-2:])
    if all(re.fullmatch(r"(?:\t[-+.,0-9eE]+)+", values) for values in last_values):
        raise InputError(f"{name} looks like a matrix of values, not like gene sets.")
    return len({row.cells[0] for row in rows}) == len(rows) and _width(rows) > 3


def _width(rows: list[TextRow]) -> int:
    """The length of the longest row, without the empty cells that a spreadsheet pads it with."""
    width = 0
    for _, cells in rows:
        if any(cells[width:]):
            width = max(position for position, cell in enumerate(cells, 1) if cell)
    return width


def _from_gmt(rows: list[TextRow]) -> pd.DataFrame:
    lines = [(cells[0], cells[1], cells[2:]) for _, cells in rows if len(cells) > 2]
    return pd.DataFrame(lines, columns=["set", "about", "gene"]).explode("gene").astype("str")


def _from_header_on(rows: list[TextRow]) -> list[TextRow]:
    """Empty unless the row below any title names genes and sets, in words that are no data."""
    if not (rows := below_title(rows)):
        return []
    words = set(filter(None, rows[0].cells))
    names_both = any(map(_GENE_HEADER.fullmatch, words)) and any(map(_SET_HEADER.fullmatch, words))
    recurs = any(words & set(row.cells) for row in rows[1:20])
    return rows if names_both and not recurs else []


def _by_headers(rows: list[TextRow], name: str) -> pd.DataFrame | None:
    """The columns set, about and gene, wherever the headers say that they stand."""
    if ".gmt" in name.lower() or not (rows := _from_header_on(rows)):
        return None
    headers, body, width = rows[0].cells, rows[1:], _width(rows)
    of_sets = [n for n, header in enumerate(headers) if _SET_HEADER.fullmatch(header)]
    rest = [n for n in range(len(headers[:width])) if n not in of_sets]
    of_genes = [n for n in rest if width == 2 or _GENE_HEADER.fullmatch(headers[n])]
    if not of_genes or not body or _width(rows[:1]) < width:
        return None
    table = pd.DataFrame(padded([cells for _, cells in rows]), dtype="str")[1:]
    # Of a set's id, name and category, the id is the most varied, or else the most like a code.
    sets = max(of_sets, key=lambda n: (table[n].nunique(), _is_code(table[n][:100]).mean()))
    if width > 3 and table[sets].is_unique:  # as in a GMT file, whose first line is no header
        return None
    others = [n for n in range(width) if n != sets and n not in of_genes]
    about = [n for n in others if len(others) == 1 or _ABOUT_HEADER.search(headers[n])]
    columns = {"set": table[sets], "about": table[about[0]] if about else ""}
    return pd.DataFrame({**columns, "gene": table[of_genes[0]]})


def _is_code(sets: pd.Series) -> pd.Series:
    return sets.str.fullmatch(_ACCESSION)


def _by_position(
    rows: list[TextRow], name: str, gene_column: int | None, has_header: bool
) -> pd.DataFrame:
    """The first two columns hold the genes and the sets, and a third describes the set."""
    if _width(rows) > 3:
        raise InputError(
            f"{name} has {_width(rows)} columns, but is not a GMT file, which gives each set one "
            "line. Keep two columns, the gene and the set, or give them the headers gene and set."
        )
    headed = rows if has_header else _from_header_on(rows)
    body = headed[1:] if headed else rows
    table = pd.DataFrame([[*cells, "", ""][:3] for _, cells in body], columns=range(3), dtype="str")
    genes = gene_column - 1 if gene_column else _likelier_genes(table)
    return pd.DataFrame({"set": table[1 - genes], "about": table[2], "gene": table[genes]})


def _memberships(pairs: pd.DataFrame) -> pd.DataFrame:
    """A line for each, as one cell may list a set's genes or a gene's GO terms."""
    if (lists_terms := pairs["set"].str.count(_ONTOLOGY_TERM) > 1).any():
        terms = pairs["set"].str.findall(_ONTOLOGY_TERM)
        pairs = pairs.assign(set=terms.where(lists_terms, pairs["set"])).explode("set")
    pairs = pairs.reset_index(drop=True)
    return pairs.drop(columns="gene").join(_entries(pairs["gene"])).astype("str")


def _entries(cells: pd.Series) -> pd.Series:
    """A line for each entry of a list, under the index of its cell."""
    if not cells.str.contains("[,;]").any():
        return cells
    return cells.str.split("[,;]", regex=True).explode().astype("str").str.strip()


def _likelier_genes(table: pd.DataFrame) -> int:
    """Sets have ontology ids or names in words, and are fewer than genes."""

    def like_genes(column: int) -> tuple[bool, bool, int]:
        entries = _entries(table[column])
        is_term, is_phrase = entries.str.contains(_ONTOLOGY_TERM), entries.str.contains(" ")
        return is_term.mean() < 0.5, is_phrase.mean() < 0.5, entries.nunique()

    return max((0, 1), key=like_genes)
