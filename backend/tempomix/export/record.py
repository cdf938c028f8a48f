"""What is kept about an analysis beside its tables: enough to cite it and to run it again."""

from pydantic import BaseModel

from tempomix.experiment.settings.analysis import Covariance, Settings
from tempomix.results.provenance import notes_of
from tempomix.results.result import Edit, Fit, Result

FORMAT_VERSION = 1


class FitName(BaseModel):
    n_clusters: int
    covariance: Covariance | None

    @classmethod
    def of(cls, fit: Fit) -> "FitName":
        return cls(n_clusters=fit.n_clusters, covariance=fit.score.covariance)


class Advice(FitName):
    reason: str
    no_change: bool
    best_bic: FitName


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    software_version: str
    """Of the Tempomix that made the fit."""
    versions: dict[str, str] = {}
    """The same with its libraries, as far as they were recorded."""
    checksum: str
    seed: int
    settings: Settings
    n_genes: int
    n_clustered: int
    fit: FitName
    """The one that the tables describe."""
    recommendation: Advice
    edits: list[Edit]
    notes: list[str]

    def settings_to_repeat(self) -> Settings:
        """Narrowed to the fit, or the one that was edited, if that would not be recommended."""
        first, advised = self.edits[0] if self.edits else self.fit, self.recommendation
        name = (first.n_clusters, first.covariance)
        if not self.edits and name == (advised.n_clusters, advised.covariance):
            return self.settings
        covariance = first.covariance or self.settings.covariance
        narrowed = {"clusters": str(first.n_clusters), "covariance": covariance}
        return self.settings.model_copy(update=narrowed)


def record_of(result: Result, fit: Fit) -> Record:
    advice = result.recommendation
    return Record(
        software_version=result.versions["Tempomix"],
        versions=result.versions,
        checksum=result.experiment.checksum,
        seed=result.settings.seed,
        settings=result.settings,
        n_genes=len(result.experiment.genes),
        n_clustered=int((fit.labels > 0).sum()),
        fit=FitName.of(fit),
        recommendation=Advice(
            **dict(FitName.of(result.recommended)),
            reason=advice.reason,
            no_change=advice.no_change,
            best_bic=FitName.of(result.fits[advice.best_bic]),
        ),
        edits=list(result.edits),
        notes=list(notes_of(result)),
    )
