"""What a fit is compared with: known classes, or the clusters of another analysis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.io.gene_names import match_genes
from tempomix.results.result import Fit, Result
from tempomix.results.tables import UNASSIGNED
from tempomix.stats.arrays import IntArray
from tempomix.wording import counted, listed

ABSENT = -1
"""The label of a gene that has no class, or that an analysis set aside."""


@dataclass(frozen=True)
class Reference:
    names: list[str]
    classes: IntArray
    """(n_genes,) in upload order: a position in `names`, or ABSENT."""
    column: str
    columns: list[str]
    """All that the table offers."""
    notes: list[str]


def symbols_of(experiment: Experiment) -> pd.Series | None:
    return experiment.genes[experiment.symbol_column] if experiment.symbol_column else None


def labels_by_row(result: Result, labels: IntArray) -> IntArray:
    """From labels of the clustered genes to those of all genes, in upload order."""
    by_row = np.full(len(result.experiment.genes), ABSENT, dtype=np.int16)
    by_row[result.prepared.rows] = labels
    return by_row


def clusters_as_classes(result: Result, fit: Fit) -> pd.DataFrame:
    names = pd.array(
        [UNASSIGNED, *(f"other cluster {k + 1}" for k in range(fit.n_clusters))], "str"
    )
    clusters = names.take(labels_by_row(result, fit.labels), allow_fill=True)
    return pd.DataFrame({"gene": result.experiment.genes["gene"].array, "cluster": clusters})


def reference_for(
    experiment: Experiment, table: pd.DataFrame, column: str | None = None
) -> Reference:
    """`table` has the genes and then columns of classes, of which the first is the default."""
    columns = list(table.columns[1:])
    column = column or columns[0]
    if column not in columns:
        raise InputError(f'"{column}" is not among the columns of classes: {listed(columns)}.')
    genes, ids, notes = table.iloc[:, 0], experiment.genes["gene"], list[str]()
    codes, names = pd.factorize(table[column])
    # Line for line, even genes whose ids repeat keep their own class.
    is_aligned = genes.reset_index(drop=True).equals(ids.reset_index(drop=True))
    classes = codes if is_aligned else _matched(experiment, genes, codes, notes)
    return Reference(names.tolist(), classes, column, columns, notes)


def _matched(
    experiment: Experiment, genes: pd.Series, codes: IntArray, notes: list[str]
) -> IntArray:
    ids = experiment.genes["gene"]
    gene_codes, distinct = pd.factorize(genes[codes != ABSENT])
    lines = pd.DataFrame({"name": gene_codes, "code": codes[codes != ABSENT]}).drop_duplicates()
    matches = match_genes(distinct.to_series(), ids, symbols_of(experiment))
    if len(misses := distinct.delete(matches["name"].unique())):
        notes.append(f"Not in this upload: {counted(len(misses), 'gene')} ({listed(misses)}).")

    pairs = matches.merge(lines)[["row", "code"]].drop_duplicates()
    torn = pairs["row"].duplicated(keep=False)
    if torn.any():
        names = ids.iloc[pairs["row"][torn].unique()]
        notes.append(
            f"Left out for having several classes: {counted(len(names), 'gene')} ({listed(names)})."
        )
    classes = np.full(len(ids), ABSENT)
    classes[pairs["row"][~torn]] = pairs["code"][~torn]
    return classes
