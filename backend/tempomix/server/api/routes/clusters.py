"""A fit's clusters: what they are like, and what users call them."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, ConfigDict, Field

from tempomix.figures.panel import lines_per_condition
from tempomix.figures.theme import cluster_color
from tempomix.figures.time_axis import condition_dash
from tempomix.figures.traces import ClusterNames
from tempomix.models.model import ScaleName
from tempomix.results.courses import Units, short_unit
from tempomix.results.descriptions import describe_clusters
from tempomix.results.named_genes import NamedGene, strongest_responders, typical_genes
from tempomix.results.provenance import bands_in_words
from tempomix.results.scales import scale_titles
from tempomix.server.api.dependencies import AnalysisDep, FitDep, ResultDep, StoreDep

router = APIRouter(prefix="/analyses/{analysis_id}/fits/{n_clusters}", tags=["clusters"])


class ClusterName(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str = Field(max_length=120)
    note: str = Field(max_length=5000)


class Cluster(ClusterName):
    cluster: int
    color: str
    n_genes: int
    proportion: float
    description: str
    stability: float | None = Field(description="Its predicted overlap with a repeat, up to 1.")
    n_core: int | None = Field(description="Its genes with a stability of 0.9 or more.")
    typical_genes: list[NamedGene] = Field(description="Those closest to its curve.")
    responders: list[NamedGene] = Field(description="Those that make its move most strongly.")


class Condition(BaseModel):
    name: str
    dash: str


class ScaleOnOffer(BaseModel):
    name: ScaleName
    title: str


class Clusters(BaseModel):
    clusters: list[Cluster]
    n_unassigned: int = Field(description="Genes left to the noise component.")
    conditions: list[Condition]
    scales: list[ScaleOnOffer] = Field(description="The first is that of the fitted curves.")
    most_lines: int = Field(description="How many of a cluster's genes a panel draws at most.")
    has_bands: bool
    bands: str = Field(description="What the bands are, in words.")
    has_imputed: bool
    time_unit: str | None
    stages: list[str] = Field(description="The names of times 1, 2, 3..., if they are stages.")
    has_folds: bool = Field(description="Whether changes are in log2, or in the upload's units.")


def _names(analysis: AnalysisDep, fit: FitDep, store: StoreDep) -> ClusterNames:
    return {cluster: row.name for cluster, row in store.cluster_names(analysis.id, fit).items()}


NamesDep = Annotated[ClusterNames, Depends(_names)]


@router.get("/clusters")
def list_clusters(
    analysis: AnalysisDep, result: ResultDep, fit: FitDep, store: StoreDep
) -> Clusters:
    named = store.cluster_names(analysis.id, fit)
    sizes = np.bincount(fit.labels, minlength=fit.n_clusters + 1)
    found = fit.stability
    typical, responders = typical_genes(result, fit), strongest_responders(result, fit)
    units = Units.of(result.experiment)
    return Clusters(
        clusters=[
            Cluster(
                cluster=cluster,
                color=cluster_color(cluster),
                n_genes=sizes[cluster],
                proportion=fit.proportions[cluster - 1],
                description=description,
                stability=found.of_clusters[cluster - 1] if found else None,
                n_core=found.core_sizes(fit.labels)[cluster - 1] if found else None,
                typical_genes=typical[cluster - 1],
                responders=responders[cluster - 1],
                name=named[cluster].name if cluster in named else "",
                note=named[cluster].note if cluster in named else "",
            )
            for cluster, description in enumerate(describe_clusters(result, fit), start=1)
        ],
        n_unassigned=sizes[0],
        conditions=[
            Condition(name=name, dash=condition_dash(index))
            for index, name in enumerate(result.prepared.layout.conditions)
        ],
        scales=[ScaleOnOffer(name=key, title=title) for key, title in scale_titles(result).items()],
        most_lines=lines_per_condition(result),
        has_bands=np.isfinite(fit.trajectory_records["lower"]).any(),
        bands=bands_in_words(fit),
        has_imputed=result.experiment.filled is not None and result.experiment.filled.any(),
        time_unit=units.time_unit and short_unit(units.time_unit),
        stages=list(units.stages),
        has_folds=units.has_folds,
    )


@router.put("/clusters/{cluster}")
def name_cluster(
    analysis: AnalysisDep,
    fit: FitDep,
    cluster: Annotated[int, Path(ge=1)],
    texts: ClusterName,
    store: StoreDep,
) -> ClusterName:
    """Give a cluster a name and a note, for everyone who opens this fit."""
    store.name_cluster(analysis.id, fit, cluster, texts.name, texts.note)
    return texts
