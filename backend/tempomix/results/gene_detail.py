"""All that is known of one gene."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.preparation.prepared import Status
from tempomix.results.agreement import misfit_rule
from tempomix.results.descriptions import describe_gene
from tempomix.results.gene_search import GeneIndex, GeneRow
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import BoolArray, FloatArray
from tempomix.stats.numerics.profiles import correlations

N_SIMILAR = 10


class Measurement(BaseModel):
    sample: str
    condition: str | None
    time: float | None
    value: float | None = Field(description="As uploaded, or as imputed; null if missing.")
    normalized: float | None
    imputed: bool


class SimilarGene(BaseModel):
    gene: GeneRow
    correlation: float


class GeneDetail(BaseModel):
    gene: GeneRow
    annotations: dict[str, str]
    reason: str | None = Field(description="Why it has no cluster, or why to doubt the one it has.")
    description: str | None = Field(description="Its own course, if it was found to change.")
    measurements: list[Measurement]
    similar: list[SimilarGene] = Field(description="The clustered genes of most similar shape.")


class Replicates(NamedTuple):
    """A gene in each sample of the layout."""

    values: FloatArray
    normalized: FloatArray
    imputed: BoolArray


def replicates(result: Result, row: int) -> Replicates:
    experiment, columns = result.experiment, result.prepared.layout.columns
    if not 0 <= row < len(experiment.values):
        raise InputError(
            f"There is no gene in row {row}: rows are 0 to {len(experiment.values) - 1}."
        )
    values, filled = experiment.values[row, columns], experiment.filled
    imputed = np.zeros(len(columns), bool) if filled is None else filled[row, columns]
    return Replicates(values, values / result.prepared.size_factors, imputed)


def gene_detail(result: Result, fit: Fit, row: int) -> GeneDetail:
    experiment, prepared = result.experiment, result.prepared
    samples = [experiment.samples[column] for column in prepared.layout.columns]
    measurements = [
        Measurement(
            sample=sample.name,
            condition=sample.condition,
            time=sample.time,
            value=None if np.isnan(value) else value,
            normalized=None if np.isnan(value) else normalized,
            imputed=imputed,
        )
        for sample, value, normalized, imputed in zip(
            samples, *replicates(result, row), strict=True
        )
    ]
    likeness = correlations(prepared.profiles[prepared.rows], prepared.profiles[[row]])[:, 0]
    candidates = np.flatnonzero((prepared.rows != row) & (likeness > 0))
    nearest = candidates[np.argsort(-likeness[candidates])[:N_SIMILAR]]
    gene, *similar = GeneIndex(result, fit).describe(np.r_[row, prepared.rows[nearest]])
    annotations = (
        experiment.genes.iloc[row].drop(["gene", experiment.symbol_column or "gene"]).dropna()
    )
    return GeneDetail(
        gene=gene,
        annotations={str(name): str(text) for name, text in annotations.items() if text != ""},
        reason=_reason(result, gene),
        description=describe_gene(result, row),
        measurements=measurements,
        similar=[
            SimilarGene(gene=other, correlation=correlation)
            for other, correlation in zip(similar, likeness[nearest], strict=True)
        ],
    )


def _reason(result: Result, gene: GeneRow) -> str | None:
    settings = result.settings
    if gene.cluster == 0:
        return "The noise component explains it better than any cluster does."
    if gene.fits_no_cluster:
        return f"{misfit_rule(result)} Its posterior only says which cluster is least far."
    reason = {
        Status.NO_DATA: "It has too few observed values.",
        Status.NEVER_DETECTED: "Its count is 0 in every sample.",
        Status.NOT_IN_LIST: "It is not in the list of genes that this analysis was asked for.",
        Status.LOW_COUNT: f"Its mean count reaches {settings.min_count:g} at no time point.",
        Status.NO_CHANGE: "It varies no more than noise would, at a false discovery rate of "
        f"{100 * settings.fdr:g}%.",
        Status.SMALL_CHANGE: f"It changes less than {settings.min_fold_change:g}-fold."
        if settings.min_fold_change > 1
        else "No gene could be tested, and it is not among those that move most.",
        Status.ONE_REPLICATE: "Most of its change rests on one sample, which is far from its "
        "replicates.",
        Status.NO_DIFFERENCE: "It differs between the conditions no more than noise would.",
    }.get(Status(result.prepared.status[gene.row]))
    if reason and gene.cluster:
        return f"{reason} It has a cluster only because one was asked for."
    return reason
