"""Clustering an analysis's genes by every model and baseline."""

from typing import Self

from pydantic import BaseModel

from tempomix.progress import Listener
from tempomix.results.result import Result
from tempomix.studies.comparison.reference import Reference
from tempomix.studies.comparison.rivals import Sweep, most_clusters, rivals_of, sweep
from tempomix.studies.kinds import Work


class BaselineRequest(BaseModel):
    """It names no reference, so one study serves every comparison of the analysis."""

    rivals: list[str]
    most_clusters: int

    @classmethod
    def of(cls, result: Result, reference: Reference) -> Self:
        most = most_clusters(result, len(reference.names))
        return cls(rivals=rivals_of(result), most_clusters=most)


def _sweep(result: Result, request: BaselineRequest, part: int, listener: Listener) -> Sweep:
    return sweep(result, request.rivals[part], request.most_clusters, listener)


RIVALS = Work("rivals", BaselineRequest, Sweep, _sweep, lambda request: len(request.rivals))
