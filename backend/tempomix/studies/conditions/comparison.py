"""All that the Conditions view shows of a fit."""

from typing import NamedTuple

import pandas as pd
from pydantic import BaseModel, Field

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.results.contrasts import contrasts_table, differences_table
from tempomix.results.courses import Units
from tempomix.results.result import Fit, Result
from tempomix.studies.conditions.genes import (
    DifferingGene,
    GeneTest,
    count_differing,
    explanation,
    gene_test,
    headline,
    most_differing,
)

_NO_REFERENCE = "This analysis has no reference with which other conditions could be compared."


class ClusterContrast(BaseModel):
    """A row of the table `contrasts`. What cannot be had is null."""

    cluster: int
    condition: str
    verdict: str | None
    q_value: float | None
    size_ratio: float | None
    size_ratio_lower: float | None
    size_ratio_upper: float | None
    delay: float | None
    delay_lower: float | None
    delay_upper: float | None


class ClusterDifference(BaseModel):
    """From the reference, in log2, with its 95% interval."""

    cluster: int
    condition: str
    time: float
    difference: float | None
    lower: float | None
    upper: float | None


class ConditionsSummary(BaseModel):
    reference: str
    headline: str
    explanation: str
    test: GeneTest | None = Field(description="The column of the genes that the headline counts.")
    n_differing: int | None
    size_unit: str = Field(description="Of the differences.")
    delay_unit: str
    contrasts: list[ClusterContrast]
    differences: list[ClusterDifference]
    genes: list[DifferingGene] = Field(description="Those that differ most.")


class ComparedConditions(NamedTuple):
    result: Result
    fit: Fit
    summary: ConditionsSummary


def obstacle(experiment: Experiment, _: Settings) -> str | None:
    return _NO_REFERENCE if experiment.reference is None else None


def compare_conditions(result: Result, fit: Fit) -> ComparedConditions:
    reference, units = result.prepared.layout.reference, Units.of(result.experiment)
    if reference is None:
        raise InputError(_NO_REFERENCE)
    test = gene_test(result)
    summary = ConditionsSummary(
        reference=reference,
        headline=headline(result),
        explanation=explanation(result),
        test=test,
        n_differing=count_differing(result, test) if test else None,
        size_unit="log2" if units.has_folds else "units of the upload",
        delay_unit=f"{units.span_unit}s",
        contrasts=_rows(contrasts_table(result, fit)),
        differences=_rows(differences_table(result, fit)),
        genes=most_differing(result, fit),
    )
    return ComparedConditions(result, fit, summary)


def _rows(table: pd.DataFrame) -> list:
    return table.astype(object).where(table.notna(), None).to_dict("records")
