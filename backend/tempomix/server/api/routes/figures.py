"""The figures of an analysis, as Plotly's JSON."""

from typing import Annotated

from fastapi import APIRouter, Query

from tempomix.figures.bic import bic_figure
from tempomix.figures.gene import gene_figure
from tempomix.figures.heatmap import heatmap_figure
from tempomix.figures.overview import overview_figure
from tempomix.figures.panel import PanelOptions
from tempomix.figures.panels import panel_figure, panels_figure
from tempomix.figures.time_axis import Spacing
from tempomix.models.model import ScaleName
from tempomix.server.api.dependencies import FitDep, ResultDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.api.routes.clusters import NamesDep

router = APIRouter(prefix="/analyses/{analysis_id}", tags=["figures"])

OF_FIT = "/fits/{n_clusters}/figures"
Position = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/figures/bic")
def get_bic_figure(result: ResultDep) -> FigureResponse:
    return FigureResponse(bic_figure(result))


@router.post(OF_FIT + "/panels")
def draw_panels(
    result: ResultDep, fit: FitDep, names: NamesDep, options: PanelOptions | None = None
) -> FigureResponse:
    """All panels. This is a POST only because a list of genes can be too long for an address."""
    return FigureResponse(panels_figure(result, fit, options, names))


@router.post(OF_FIT + "/panels/{cluster}")
def draw_panel(
    result: ResultDep, fit: FitDep, cluster: int, options: PanelOptions | None = None
) -> FigureResponse:
    """One cluster's panel, without a title."""
    return FigureResponse(panel_figure(result, fit, cluster, options or PanelOptions()))


@router.get(OF_FIT + "/overview")
def get_overview_figure(
    result: ResultDep, fit: FitDep, names: NamesDep, spacing: Spacing = "real"
) -> FigureResponse:
    """All fitted curves on one plot."""
    return FigureResponse(overview_figure(result, fit, spacing, names))


@router.get(OF_FIT + "/heatmap")
def get_heatmap_figure(
    result: ResultDep,
    fit: FitDep,
    names: NamesDep,
    scale: ScaleName = "shape",
    start: Position = 0,
    stop: Position = 10**9,
) -> FigureResponse:
    """The clustered genes from `start` to `stop`, counted from the top. Up to 40 are named."""
    return FigureResponse(heatmap_figure(result, fit, scale, start, stop, names))


@router.get(OF_FIT + "/genes/{row}")
def get_gene_figure(
    result: ResultDep, fit: FitDep, row: int, spacing: Spacing = "real"
) -> FigureResponse:
    return FigureResponse(gene_figure(result, fit, row, spacing))
