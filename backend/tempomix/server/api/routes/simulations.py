"""Simulated experiments. The same options always give the same tables."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from tempomix.experiment.settings.simulation import SimulationSettings
from tempomix.io.writing import TSV
from tempomix.python_api.simulation import simulated
from tempomix.server.api.downloads import download
from tempomix.server.api.routes.options import Option, options_of

router = APIRouter(prefix="/simulations", tags=["simulations"])


@router.get("/options")
def list_simulation_options() -> list[Option]:
    return options_of(SimulationSettings)


@router.get("/files/{name}", response_class=Response, responses={200: {"content": {TSV: {}}}})
def download_simulation(
    name: Literal["counts.tsv", "samples.tsv", "truth.tsv"],
    settings: Annotated[SimulationSettings, Query()],
) -> Response:
    return download(simulated(settings).files()[name], f"simulated_{name}", TSV)
