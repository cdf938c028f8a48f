"""What a route can ask for by the type of a parameter."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.dependencies.utils import get_flat_params
from pydantic import Field

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Covariance
from tempomix.experiment.settings.options import unknown_name
from tempomix.io.dataset import Dataset
from tempomix.results.result import Fit, Result
from tempomix.server.jobs.client import Jobs
from tempomix.server.store.errors import NotFound
from tempomix.server.store.rows import AnalysisRow
from tempomix.server.store.store import Store


async def refuse_unknown_parameters(request: Request) -> None:
    """FastAPI ignores unknown query parameters, so a mistyped filter would give every gene."""
    if request.query_params:
        known = {field.alias for field in get_flat_params(request.scope["route"].dependant)}
        if unknown := request.query_params.keys() - known:
            raise InputError(unknown_name(min(unknown), known - request.path_params.keys()))


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


JobsDep = Annotated[Jobs, Depends(_jobs)]


async def _store(jobs: JobsDep) -> Store:
    return jobs.store


StoreDep = Annotated[Store, Depends(_store)]


async def _user(request: Request) -> str:
    return request.state.user


UserDep = Annotated[str, Depends(_user)]
"""The name that a sign-on proxy vouches for, or an empty string."""


def _dataset(dataset_id: str, store: StoreDep) -> Dataset:
    return store.dataset(dataset_id)


DatasetDep = Annotated[Dataset, Depends(_dataset)]


def _analysis(analysis_id: str, store: StoreDep) -> AnalysisRow:
    return store.analysis(analysis_id)


AnalysisDep = Annotated[AnalysisRow, Depends(_analysis)]


def _result(analysis: AnalysisDep, store: StoreDep) -> Result:
    return store.result(analysis)


ResultDep = Annotated[Result, Depends(_result)]


async def _fit(
    result: ResultDep,
    n_clusters: Annotated[
        int | str, Field(union_mode="left_to_right"), Path(description="Or the `id` of a fit.")
    ],
    covariance: Annotated[Covariance | None, Query(description="Names a Gaussian fit.")] = None,
) -> Fit:
    try:
        if isinstance(n_clusters, str):
            return result.fit_by_id(n_clusters)
        return result.fit_with(n_clusters, covariance)
    except InputError as error:
        raise NotFound(str(error)) from None


FitDep = Annotated[Fit, Depends(_fit)]
