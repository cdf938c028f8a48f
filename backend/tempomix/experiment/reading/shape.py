"""Which way round the matrix is, which columns are samples, and rows that share an id."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.settings.reading import ReadingSettings
from tempomix.io.dataset import Dataset
from tempomix.io.matrices.transcripts import sum_by_id
from tempomix.io.sheets.sample_names import read_names
from tempomix.io.sheets.sample_sheet import LINE, columns_for, pair_samples
from tempomix.io.tables.headers import distinct, plain
from tempomix.io.tables.limits import limits
from tempomix.io.tables.workbooks import cell_text
from tempomix.wording import counted, listed

_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = (
    rf"\d{{1,2}}[-./ ]+{_MONTH}[a-z]*\.?([-./ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{2}}"
    r"|\d{4}-\d\d-\d\d([ T]00:00:00)?|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}"
)


def orient(dataset: Dataset, settings: ReadingSettings, remarks: Remarks) -> Dataset:
    """The dataset with genes in rows."""
    transpose = settings.transpose
    if transpose is None and (reason := _why_transposed(dataset)):
        transpose = True
        remarks.ask(
            "orientation",
            f"The samples seem to be in rows and the genes in columns: {reason}. Turn the "
            "matrix round?",
            "--transpose",
            {"Samples are in rows": {"transpose": True}, "Genes are in rows": {"transpose": False}},
        )
    if transpose:
        dataset = _transposed(dataset, remarks)
    limits().check("samples", len(dataset.sample_names), dataset.name)
    return dataset


def assign_columns(dataset: Dataset, settings: ReadingSettings) -> Dataset:
    """Move the columns that the user names between the samples and the annotation."""
    to_annotation = list(dict.fromkeys(settings.annotation_columns or []))
    to_samples = list(dict.fromkeys(settings.sample_columns or []))
    # A sample may be named "start", or "hybrid", and so have been taken for annotation.
    if dataset.sheet is not None and len(dataset.genes.columns) > 1:
        entries = dataset.sheet[columns_for("sample", dataset.sheet.columns)].to_numpy().ravel()
        in_sheet = dataset.genes.columns[1:].intersection(entries)
        to_samples += [name for name in in_sheet if name not in to_annotation + to_samples]
    if not to_annotation and not to_samples:
        return dataset
    genes = dataset.genes.copy()
    table = pd.DataFrame(dataset.values, columns=dataset.sample_names)
    if unknown := {*to_annotation, *to_samples} - {*genes.columns[1:], *table.columns}:
        raise InputError(f"The matrix has no column named {listed(sorted(unknown))}.")
    for name in genes.columns[1:].intersection(to_samples).difference(table.columns):
        cells = genes.pop(name)
        table[name] = pd.to_numeric(cells, errors="coerce").astype(float)
        if (is_bad := ~np.isfinite(table[name]) & ~cells.isin(["", "NA"])).any():
            raise InputError(
                f'Column "{name}" cannot be a sample: line {dataset.lines[is_bad.argmax()]} has '
                "no number there."
            )
    for name in table.columns.intersection(to_annotation):
        label = distinct([name], taken=genes.columns)[0]
        genes[label] = table.pop(name).astype(object).fillna("").map(cell_text).astype("str")
    if table.columns.empty:
        raise InputError("At least one column must be a sample.")
    names, values = tuple(table.columns), table.to_numpy()
    return replace(dataset, genes=genes, values=values, sample_names=names, are_plain_counts=False)


def check_ids(dataset: Dataset, settings: ReadingSettings, remarks: Remarks) -> tuple[Dataset, int]:
    """Also returns how many rows repeated the id of an earlier one."""
    ids = dataset.genes["gene"]
    # A date begins with a digit or is as long as Mar-01, which spares most ids the slow pattern.
    is_date = ((ids < ":") | (ids.str.len() == 6)).to_numpy(copy=True)
    if is_date.any():
        is_date[is_date] = ids[is_date].str.match(f"^(?i:{_DATE})$").to_numpy()
    if is_date.any():
        verb = "looks like a date" if is_date.sum() == 1 else "look like dates"
        remarks.warn(
            f"{counted(is_date.sum(), 'id')} {verb} ({listed(ids[is_date].unique(), 4)}). Excel "
            "does that to symbols such as MARCH1 and SEPT2. They are kept as they are and never "
            "merged, as different genes give one date."
        )
    n_repeated = len(ids) - len(ids.unique())
    if not n_repeated:
        return dataset, 0
    repeats = ids.duplicated(keep=False).to_numpy()
    genes = dataset.genes.copy()
    if settings.sum_duplicates and (repeats & ~is_date).any():
        keys = ids.where(~is_date, ids + "\n" + ids.index.astype("str"))
        values, rows = sum_by_id(keys, dataset.values)
        remarks.note(
            f"Summed the rows that share an id: {listed(ids[repeats & ~is_date].unique())}."
        )
        genes = genes.iloc[rows].reset_index(drop=True)
        return replace(dataset, genes=genes, values=values, lines=dataset.lines[rows]), n_repeated
    example = ids[repeats].iloc[0]
    remarks.note(
        f"Duplicate ids: {counted(repeats.sum(), 'row')} repeat an id, as {example} does on lines "
        f"{listed(dataset.lines[ids == example])}. All are kept, told apart by line number."
        + " They can be summed instead (--sum-duplicates)."
        * bool((repeats & ~is_date).any())
    )
    genes[distinct(["line"], taken=genes.columns)[0]] = pd.Series(dataset.lines).astype("str")
    return replace(dataset, genes=genes), n_repeated


def _why_transposed(dataset: Dataset) -> str | None:
    if len(dataset.genes) > limits().max_samples:
        return None
    rows, columns = dataset.genes["gene"].tolist(), list(dataset.sample_names[:1000])
    if dataset.sheet is not None:
        in_rows, in_columns = (
            sum(row is not None for row in pair_samples(dataset.sheet, names).rows)
            for names in (rows, columns)
        )
        if in_rows > in_columns:
            return "the row names match the sample sheet"
        if in_columns:
            return None
    if _carry_times(columns):
        return None
    if _carry_times(rows):
        return "the row names carry times and the column names do not"
    if columns_for("time", dataset.genes.columns[1:]):
        return "a column holds times"
    if re.fullmatch(
        r"samples?(id|name)?|time(point)?(h|min)?|hours?|days?", plain(dataset.id_header)
    ):
        return (
            f'the first column is named "{dataset.id_header}"' if len(columns) > len(rows) else None
        )
    return None


def _carry_times(names: list[str]) -> bool:
    reading = read_names(names)
    known = [time for time in reading.times if time is not None]
    is_timed = bool(reading.unit) or known[:1] == [0] or any(n[:1] in "tT" for n in names[:1])
    return len(known) > len(names) / 2 and is_timed and not reading.doubts.about_times


def _transposed(dataset: Dataset, remarks: Remarks) -> Dataset:
    names = distinct(dataset.genes["gene"])
    annotation = dataset.genes.iloc[:, 1:]
    sheet = dataset.sheet
    if sheet is None and columns_for("time", annotation.columns):
        sheet = annotation.assign(sample=pd.Series(names), **{LINE: dataset.lines})
    elif not annotation.columns.empty:
        remarks.note(f"Left out the columns that describe samples: {listed(annotation.columns)}.")
    remarks.note("Transposed the matrix: its rows are the samples.")
    return replace(
        dataset,
        genes=pd.DataFrame({"gene": pd.Series(dataset.sample_names, dtype="str")}),
        values=np.ascontiguousarray(dataset.values.T),
        sample_names=tuple(names),
        lines=np.arange(len(dataset.sample_names)) + 2,
        sheet=sheet,
        id_header="gene",
        are_transcripts=False,
    )
