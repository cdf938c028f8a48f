"""Clustering an analysis's genes by every model and baseline."""

from typing import Self

from pydantic import BaseModel

from tempomix.analysis.result import Result
from tempomix.progress import Listener
from tempomix.studies.comparison.reference import Reference
from tempomix.studies.comparison.rivals import Sweep, most_clusters, rivals_of, sweep
from tempomix.studies.kinds import Work


class Rivalry(BaseModel):
    """It names no reference, so one study serves every comparison of the analysis."""

    rivals: list[str]
    most_clusters: int

    @classmethod
    def of(cls, result: Result, reference: Reference) -> Self:
        most = most_clusters(result, len(reference.names))
        return cls(rivals=rivals_of(result), most_clusters=most)


def _sweep(result: Result, rivalry: Rivalry, part: int, listener: Listener) -> Sweep:
    return sweep(result, rivalry.rivals[part], rivalry.most_clusters, listener)


RIVALS = Work("rivals", Rivalry, Sweep, _sweep, lambda rivalry: len(rivalry.rivals))
