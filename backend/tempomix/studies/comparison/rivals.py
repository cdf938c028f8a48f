"""The same genes, clustered by every model and baseline at each number of clusters."""

from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import BaseModel

from tempomix.errors import InputError
from tempomix.experiment.settings.analysis import Settings
from tempomix.models.registry import models_for
from tempomix.progress import Listener, Progress
from tempomix.results.result import Result
from tempomix.results.scales import additive
from tempomix.results.sweep import run_analysis
from tempomix.stats.arrays import IntArray
from tempomix.stats.baselines import BASELINES
from tempomix.studies.comparison.reference import Reference, labels_by_row

_USUAL_MOST_CLUSTERS, _MOST_CLUSTERS_FOR_CLASSES = 10, 20
_PARTICULAR_TO_A_MODEL = ("algorithm", "start", "start_values", "distribution", "curve", "degree")


@dataclass(frozen=True)
class Partition:
    method: str
    n_clusters: int
    labels: IntArray
    """(n_genes,) in upload order, as `labels_by_row` gives them."""
    bic: float | None = None


@dataclass(frozen=True)
class Sweep:
    partitions: list[Partition] = field(default_factory=list)
    refusal: str | None = None
    """Why a model could not be fitted to these genes."""


class BaselineRequest(BaseModel):
    """It names no reference, so one study serves every comparison of the analysis."""

    rivals: list[str]
    most_clusters: int

    @classmethod
    def of(cls, result: Result, reference: Reference) -> Self:
        """Asks for enough clusters to cover the analysis's fits and go just past the classes."""
        for_classes = min(len(reference.names) + 2, _MOST_CLUSTERS_FOR_CLASSES)
        wanted = max(_USUAL_MOST_CLUSTERS, result.fits[-1].n_clusters, for_classes)
        most = max(2, min(wanted, len(result.prepared.rows) // 2))
        rivals = [*BASELINES, *models_for(result.experiment.value_kind)]
        return cls(rivals=rivals, most_clusters=most)


def sweep(result: Result, request: BaselineRequest, part: int, listener: Listener) -> Sweep:
    """Run one of the rivals, from 2 clusters to the most that were asked for."""
    rival, most = request.rivals[part], request.most_clusters
    if rival in BASELINES:
        return _baseline(result, rival, range(2, most + 1), listener)
    try:
        rerun = _with_model(result, rival, most, listener)
    except InputError as error:
        return Sweep(refusal=f"The {rival} model was left out. {error}")
    if rerun.recommendation.no_change:
        return Sweep(refusal=f"The {rival} model finds no change over time.")
    partitions = []
    for fit in rerun.fits:
        if 2 <= fit.n_clusters <= most:
            method = f"{rival} {fit.score.covariance or ''}".strip()
            labels = labels_by_row(rerun, fit.labels)
            partitions.append(Partition(method, fit.n_clusters, labels, fit.score.bic))
    return Sweep(partitions)


def _baseline(result: Result, name: str, numbers: range, listener: Listener) -> Sweep:
    profiles = additive(result, result.scaled).astype(float)
    partitions = list[Partition]()
    if len(profiles) < 2:
        return Sweep()
    for labels in BASELINES[name](profiles, numbers, result.settings.seed):
        listener(Progress(len(partitions) / len(numbers), f"Running {name}"))
        if labels is not None:
            partitions.append(Partition(name, int(labels.max()), labels_by_row(result, labels)))
    return Sweep(partitions)


def _with_model(result: Result, model: str, most: int, listener: Listener) -> Result:
    settings, numbers = result.settings, {fit.n_clusters for fit in result.fits}
    is_own = model == settings.model and not settings.start_values
    if is_own and settings.covariance == "auto" and numbers >= set(range(2, most + 1)):
        return result
    reset = () if is_own else _PARTICULAR_TO_A_MODEL
    defaults = {name: getattr(Settings(), name) for name in reset}
    # The result's experiment has been imputed already.
    changes: dict[str, object] = {
        "model": model,
        "clusters": f"2-{most}",
        "covariance": "auto",
        "impute": None,
    }
    changes["min_stability"] = 0  # Rivals are judged by the classes, at every number of clusters.
    return run_analysis(
        result.experiment,
        settings.model_copy(update=defaults | changes),
        lambda now: listener(replace(now, message=f"{model}: {now.message.lower()}", result=None)),
    )
