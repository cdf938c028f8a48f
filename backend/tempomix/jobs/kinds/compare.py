"""Clustering an analysis's genes by every model and baseline."""

from pydantic import BaseModel

from tempomix.analysis.comparing.rivals import Sweep, sweep
from tempomix.analysis.result import Result
from tempomix.jobs.kind import Study
from tempomix.progress import Listener


class Rivalry(BaseModel):
    """It names no reference, so one study serves every comparison of the analysis."""

    rivals: list[str]
    most_clusters: int


def _sweep(result: Result, rivalry: Rivalry, part: int, listener: Listener) -> Sweep:
    return sweep(result, rivalry.rivals[part], rivalry.most_clusters, listener)


RIVALS = Study("rivals", Rivalry, Sweep, _sweep, lambda rivalry: len(rivalry.rivals))
