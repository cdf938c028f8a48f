"""A result on disk: one file for what its fits share, and one for each fit as it finishes."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from tempomix import __version__
from tempomix.analysis.reporting.record import notes_of
from tempomix.analysis.result import Recommendation, Result, Score
from tempomix.analysis.settings import ModelName
from tempomix.store.archive import FORMAT_VERSION, write_archive


class Outline(BaseModel):
    """What the database holds of a result: its files, and enough to list it without them."""

    base_file: str
    fit_files: list[str]
    scores: list[Score]
    recommendation: Recommendation
    model: ModelName | None
    n_genes: int
    n_clustered: int
    n_missing: int
    notes: list[str]
    warnings: list[str]
    format_version: int
    software_version: str


class ResultWriter:
    """Takes a result again and again as it grows, and writes only what is new in it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[tuple[int, ...], tuple[str, object]] = {}

    def write(self, result: Result) -> Outline:
        shared = [f.name for f in fields(result) if f.name not in ("fits", "recommendation")]
        base, experiment = replace(result, fits=()), result.experiment
        n_filled = 0 if experiment.filled is None else experiment.filled.sum()
        return Outline(
            base_file=self._file_of(base, parts=[getattr(base, name) for name in shared]),
            fit_files=[self._file_of(fit, parts=[fit]) for fit in result.fits],
            scores=[fit.score for fit in result.fits],
            recommendation=result.recommendation,
            model=result.settings.model,
            n_genes=len(experiment.genes),
            n_clustered=len(result.prepared.rows),
            n_missing=int(np.isnan(experiment.values).sum() + n_filled),
            notes=list(notes_of(result)),
            warnings=list(experiment.warnings),
            format_version=FORMAT_VERSION,
            software_version=__version__,
        )

    def _file_of(self, value: object, parts: list[Any]) -> str:
        # The parts are frozen, and kept alive here, so the same ids mean the same content.
        key = tuple(map(id, parts))
        if key not in self._written:
            name = f"{len(self._written)}.zip"
            write_archive(self._folder / name, value)
            self._written[key] = (name, value)
        return self._written[key][0]
