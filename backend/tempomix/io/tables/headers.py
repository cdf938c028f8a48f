"""What the names of columns say about them, and which row holds those names."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tempomix.errors import InputError
from tempomix.io.tables.numbers import is_missing, is_number
from tempomix.io.tables.rows import TextRow

HEAD_ROWS = 50
"""How many rows `find_header` needs."""

# The patterns match a header after `plain`.
GENE_ID = re.compile(
    r"(ensembl|entrez|ncbi)?(gene|feature|transcript|target|tracking|probe|probeset|locus)?"
    r"(stable)?(id|ids|identifier)(ref|version)?|ensembl(gene)?|locustag"
)
SYMBOL = re.compile(r"(external|hgnc|mgi|official)?(gene)?(symbol|name)s?|genes?|geneshortname")
DESCRIPTIVE = re.compile(
    r"(gene|transcript|tx|exon|feature|cds|eff|effective|merged)?"
    r"(length|len|width|size|start|end|stop|strand|type|biotype|description|version)"
    r"(position|pos)?(bp|kb|nt)?|chr|chrom|chromosome(name)?|seqnames?|scaffold(name)?|contig"
    r"|pos|position|(percent|percentage)?(gene)?gc(content|percent)?|(n|num)?exons|copies"
    r"|(row|grand)?(total|sum|mean|average|avg|median|sd|variance)(counts?|reads)?"
    r"|basemean|aveexpr|logcpm|log2?(fc|foldchange)|foldchange|lfcse|stat|(adj)?[pq]val(ue)?|padj"
    r"|fdr|cluster|class|label|gweight|entrez(gene)?|[a-z]{3,}id|notes?|comments?"
    r"|time(point)?|replicate|batch|lib(rary)?size|sizefactor"
)
_ROW_LABEL = re.compile(
    r"((gene|feature|orf|probe|transcript|sample|time|point|hour|minute|day|min|h|id|name)s?)*"
)


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    """None if the table has no header. May be one short of `width`, as R writes it."""
    width: int
    body_line: int
    """The line on which the data may begin."""
    n_skipped: int
    """Lines above the data that are not the header."""
    n_label_columns: int = 0
    """How many columns the file itself declares to stand before the samples."""


def plain(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with " (2)", " (3)"... after those that repeat."""
    seen = Counter(taken)
    result = []
    for name in names:
        unique = name
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen[unique] += 1
        result.append(unique)
    return result


def is_comment(cells: list[str]) -> bool:
    """Also true of the fence around a table that was copied from Markdown."""
    return cells[0].startswith(("#", "```", "!series_matrix"))


def find_header(head: list[TextRow], name: str) -> Header:
    """Tell titles, column names and data apart in the first rows of a matrix."""
    rows = [row for row in head if not is_comment(row.cells)]
    tally = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width = max(tally, key=lambda width: (tally[width] * width, width), default=0)
    full = [row for row in rows if len(row.cells) == width]
    typical = [row for row in full if any(map(is_number, row.cells))] or full
    numeric = _numeric_columns(typical[len(typical) // 2 :][-12:], width)
    first = next((row for row in full if _is_data(row.cells, numeric)), None)
    if first is None:
        raise InputError(
            f"{name} has no rows of numbers. A matrix has a row for each gene, with its id and a "
            "column for each sample, separated by tabs, commas or semicolons."
        )

    def aligned(row: TextRow) -> list[str]:
        cells = [""] * (width - len(row.cells)) + row.cells
        return [cells[column] for column in numeric]

    above = [row for row in head if row.line < first.line and _fits(row, width)]
    naming = [row for row in above if _names_columns(aligned(row))]
    labels = [cell for cell in first.cells if not is_number(cell)]
    if labels and _ROW_LABEL.fullmatch(plain(labels[0])) and (labels[0] or not naming):
        header = first  # its sample names are numbers, such as 0, 2, 6
    elif naming:
        header = max(reversed(naming), key=lambda row: len(set(aligned(row)) - {""}))
    elif above and not is_comment(above[-1].cells) and len(above[-1].cells) == width - 1 > 1:
        header = above[-1]
    else:
        _refuse_misfit_header(rows, first, name)
        return Header(None, width, first.line, first.line - 1)

    names, used = header.cells[:width], [header]
    others = [row for row in above if row is not header and not is_comment(row.cells)]
    if len(set(aligned(header))) < len(numeric) and len(names) == width:
        for row in others[-1:]:
            if len(row.cells) == width and len(set(aligned(row)) - {""}) > 1:
                names, used = _joined(row.cells, names, numeric), [header, row]
    last = max(row.line for row in [*used, *naming])
    return Header(names, width, last + 1, last - len(used))


def _numeric_columns(rows: list[TextRow], width: int) -> list[int]:
    def is_numeric(cells: list[str]) -> bool:
        if all(map(str.isdigit, cells)):
            return bool(cells)
        return sum(map(is_number, cells)) >= max(1, (len(cells) - sum(map(is_missing, cells))) / 2)

    columns = [c for c in range(width) if is_numeric([row.cells[c] for row in rows])]
    return columns or [c for c in range(1, width) if any(_is_marker(r.cells[c]) for r in rows)]


def _is_marker(cell: str) -> bool:
    return bool(cell) and is_missing(cell)


def _is_data(cells: list[str], numeric: list[int]) -> bool:
    n_values = sum(is_number(cells[column]) or _is_marker(cells[column]) for column in numeric)
    return n_values > len(numeric) / 2


def _fits(row: TextRow, width: int) -> bool:
    return len(row.cells) >= width - 1 and not any(row.cells[width:])


def _names_columns(cells: list[str]) -> bool:
    n_words = sum(bool(cell) and not is_number(cell) and not is_missing(cell) for cell in cells)
    return n_words >= len(cells) / 2 and (n_words > 1 or not any(map(is_number, cells)))


def _joined(groups: list[str], names: list[str], numeric: list[int]) -> list[str]:
    """Names from two rows. A merged cell's text stands only in its first column."""
    joined, group = list(names), ""
    for column in numeric:
        group = groups[column] or group
        joined[column] = f"{group}_{names[column]}" if group else names[column]
    return joined


def _refuse_misfit_header(rows: list[TextRow], first: TextRow, name: str) -> None:
    above = [row for row in rows if row.line < first.line and sum(map(bool, row.cells)) > 1]
    if above and len(above[-1].cells) != len(first.cells):
        raise InputError(
            f"{name}, line {above[-1].line}: there are {len(above[-1].cells)} fields, but line "
            f"{first.line} has {len(first.cells)}. Give each column one name."
        )
