"""A result as the tables that every interface gives out."""

from typing import Any

import numpy as np
import pandas as pd

from tempomix.preparation.prepared import Status
from tempomix.results.peaks import peak_times
from tempomix.results.responses import gene_responses
from tempomix.results.result import Fit, Result

UNASSIGNED = "unassigned"
_STATUS_LABELS = pd.array([*(status.label for status in Status), UNASSIGNED], dtype="str")


def genes_table(result: Result, fit: Fit) -> pd.DataFrame:
    """A row for every uploaded gene, in upload order, with its annotation and then its response."""
    genes, prepared = result.experiment.genes, result.prepared
    labels = np.zeros(len(genes), dtype=int)
    labels[prepared.rows] = fit.labels
    posteriors = np.full((fit.n_clusters, len(genes)), np.nan)
    posteriors[:, prepared.rows] = fit.posteriors.T
    posteriors = posteriors.round(7)  # as far as they are stored
    status = prepared.status.copy()
    status[prepared.rows[fit.labels == 0]] = len(Status)

    columns = {
        "gene": genes["gene"].array,
        "cluster": pd.arrays.IntegerArray(labels, mask=labels == 0),
        "posterior": np.where(labels > 0, posteriors.max(axis=0), np.nan),
        "status": _STATUS_LABELS.take(status),
        **{f"p_{cluster}": column for cluster, column in enumerate(posteriors, 1)},
        "q_value": prepared.q_values,
    }
    responses = {name: column.array for name, column in gene_responses(result, fit).items()}
    for name in genes.columns[1:]:
        header = name
        while header in columns or header in responses:
            header += " (uploaded)"
        columns[header] = genes[name].array
    return pd.DataFrame(columns | responses)


def clusters_table(result: Result, fit: Fit) -> pd.DataFrame:
    errors = fit.parameters.loc[fit.parameters["parameter"] == "proportion", "standard_error"]
    return pd.DataFrame(
        {
            "cluster": np.arange(1, fit.n_clusters + 1),
            "proportion": fit.proportions,
            "n_genes": np.bincount(fit.labels, minlength=fit.n_clusters + 1)[1:],
            "proportion_se": errors.to_numpy(),
            "peak_time": peak_times(fit.curves, result.prepared.layout),
        }
    )


def trajectories_table(result: Result, fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(trajectory_rows(result, fit))


def trajectory_rows(result: Result, fit: Fit) -> list[dict[str, Any]]:
    """The fitted curves at the times that were sampled."""
    rows = as_rows(fit.trajectory_records)
    return [row | {"scale": result.scale} for row in rows if row.pop("sampled")]


def as_rows(records: np.ndarray) -> list[dict[str, Any]]:
    return [dict(zip(records.dtype.names or (), row, strict=True)) for row in records.tolist()]


def bic_table(result: Result) -> pd.DataFrame:
    rows = [
        fit.score.model_dump(exclude={"id"})
        | {
            "recommended": fit is result.recommended,
            "flaws": "; ".join(map(str, fit.score.flaws)),
            "near_copies": "; ".join(f"{a} and {b}" for a, b in fit.score.near_copies),
        }
        for fit in result.fits
    ]
    first = ["n_clusters", "log_likelihood", "n_parameters", "bic", "recommended"]
    table = pd.DataFrame(rows).dropna(axis=1, how="all")
    later = sorted(table.columns.drop(first), key=lambda name: name == "stability")
    return table[first + later]
