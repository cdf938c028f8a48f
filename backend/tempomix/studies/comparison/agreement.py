"""How far a fit, and every rival to it, agrees with a reference."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.results.result import Fit, Result
from tempomix.results.tables import UNASSIGNED
from tempomix.stats.arrays import IntArray
from tempomix.stats.rand import rand_indices
from tempomix.stats.stability import cross_table
from tempomix.studies.comparison.reference import ABSENT, Reference, labels_by_row
from tempomix.studies.comparison.rivals import Sweep
from tempomix.wording import counted


class CrossTable(BaseModel):
    """Of the genes that have a class and that the analysis did not set aside."""

    rand: float = Field(description="The share of pairs of genes on which the two agree.")
    ari: float = Field(description="The adjusted Rand index: 1 is the same, 0 is chance.")
    n_genes: int
    classes: list[str] = Field(description="In the order of the clusters that hold most of them.")
    clusters: list[int] = Field(description="0 is the noise component, which counts as a cluster.")
    counts: list[list[int]] = Field(description="A row for each class, a column for each cluster.")
    column: str = Field(description="The column of classes that was used.")
    columns: list[str]
    notes: list[str]

    def as_frame(self) -> pd.DataFrame:
        columns = [f"cluster {cluster}" if cluster else UNASSIGNED for cluster in self.clusters]
        return pd.DataFrame(self.counts, pd.Index(self.classes, name="class"), columns)


class RivalScore(BaseModel):
    method: str
    is_baseline: bool = Field(description="A heuristic, which gives no probabilities and no BIC.")
    n_clusters: int
    n_genes: int
    rand: float
    ari: float
    bic: float | None = Field(description="Comparable only among the fits of one model.")


def cross(result: Result, fit: Fit, reference: Reference) -> CrossTable:
    labels = labels_by_row(result, fit.labels)
    table = _table(reference, labels, fit.n_clusters)
    n_genes, notes = int(table.sum()), list(reference.notes)
    if n_genes < 2:
        raise InputError("Fewer than two of the clustered genes have a class to compare with.")
    if n_aside := np.count_nonzero(reference.classes != ABSENT) - n_genes:
        notes.append(f"Set aside by this analysis, so not compared: {counted(n_aside, 'gene')}.")
    if n_without := len(fit.labels) - n_genes:
        notes.append(
            f"Clustered but without a class, so not compared: {counted(n_without, 'gene')}."
        )

    clusters = [*range(1, fit.n_clusters + 1)] + [0] * bool(table[:, 0].any())
    table = table[:, clusters]
    order = sorted(
        np.flatnonzero(table.any(axis=1)),
        key=lambda row: (table[row].argmax(), -table[row].max(), reference.names[row]),
    )
    rand, ari = rand_indices(table)
    return CrossTable(
        rand=rand,
        ari=ari,
        n_genes=n_genes,
        classes=[reference.names[row] for row in order],
        clusters=clusters,
        counts=table[order].tolist(),
        column=reference.column,
        columns=reference.columns,
        notes=notes,
    )


def genes_in_cell(
    result: Result, fit: Fit, reference: Reference, class_name: str, cluster: int
) -> list[str]:
    if class_name not in reference.names:
        raise InputError(f'There is no class "{class_name}".')
    in_class = reference.classes == reference.names.index(class_name)
    in_cell = in_class & (labels_by_row(result, fit.labels) == cluster)
    return result.experiment.genes["gene"][in_cell].tolist()


def score_rivals(sweeps: Iterable[Sweep], reference: Reference) -> list[RivalScore]:
    scores = []
    for sweep in sweeps:
        for partition in sweep.partitions:
            table = _table(reference, partition.labels, partition.n_clusters)
            if table.sum() > 1:
                rand, ari = rand_indices(table)
                scores.append(
                    RivalScore(
                        method=partition.method,
                        is_baseline=partition.bic is None,
                        n_clusters=partition.n_clusters,
                        n_genes=table.sum(),
                        rand=rand,
                        ari=ari,
                        bic=partition.bic,
                    )
                )
    return scores


def _table(reference: Reference, labels: IntArray, n_clusters: int) -> IntArray:
    both = (reference.classes != ABSENT) & (labels != ABSENT)
    return cross_table(reference.classes[both], labels[both], len(reference.names) - 1, n_clusters)
