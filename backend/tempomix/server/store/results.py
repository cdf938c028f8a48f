"""A result on disk: one file for what its fits share, and one for each fit as it finishes.

The uploaded matrix, which would be most of it, stays in the dataset's file alone.
"""

from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.io.dataset import Dataset
from tempomix.results.provenance import notes_of, warnings_of
from tempomix.results.result import Fit, Result
from tempomix.server.store.cache import FileCache
from tempomix.server.store.format import FORMAT_VERSION, load, save
from tempomix.server.store.outline import MatrixField, Outline
from tempomix.stats.arrays import FloatArray


class ResultWriter:
    """Takes a result again and again as it grows, and writes only what is new in it."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._folder, self._matrix = folder, dataset.values
        self._written: dict[tuple[int, ...], tuple[str, object]] = {}
        self._compared: tuple[Experiment, list[MatrixField]] | None = None

    def write(self, result: Result) -> Outline:
        shared = [f.name for f in fields(result) if f.name not in ("fits", "recommendation")]
        experiment = result.experiment
        as_uploaded = self._as_uploaded(experiment)
        base = replace(_with_matrix(result, as_uploaded, np.empty((0, 0))), fits=())
        n_filled = 0 if experiment.filled is None else experiment.filled.sum()
        return Outline(
            base_file=self._file_of(base, parts=[getattr(result, name) for name in shared]),
            as_uploaded=as_uploaded,
            fit_files=[self._file_of(fit, parts=[fit]) for fit in result.fits],
            scores=[fit.score for fit in result.fits],
            recommendation=result.recommendation,
            model=result.settings.model,
            n_genes=len(experiment.genes),
            n_clustered=np.count_nonzero(result.recommended.labels),
            n_missing=int(np.isnan(experiment.values).sum() + n_filled),
            notes=list(notes_of(result)),
            warnings=list(warnings_of(result)),
            format_version=FORMAT_VERSION,
            software_version=result.versions["Tempomix"],
            reference=result.prepared.layout.reference,
        )

    def _as_uploaded(self, experiment: Experiment) -> list[MatrixField]:
        """The fields that equal the uploaded matrix. They are compared once for all fits."""
        if self._compared is None or self._compared[0] is not experiment:
            same = [
                name
                for name in get_args(MatrixField)
                if (matrix := getattr(experiment, name)) is not None
                and np.array_equal(matrix, self._matrix, equal_nan=True)
            ]
            self._compared = experiment, same
        return self._compared[1]

    def _file_of(self, value: object, parts: list[Any]) -> str:
        # The parts are frozen, and kept alive here, so the same ids mean the same content.
        key = tuple(map(id, parts))
        if key not in self._written:
            name = f"{len(self._written)}.zip"
            save(self._folder / name, value)
            self._written[key] = (name, parts)
        return self._written[key][0]


def read_result(outline: Outline, folder: Path, dataset_file: Path, cache: FileCache) -> Result:
    base_file = folder / outline.base_file
    (dataset,) = cache.read(base_file, [dataset_file], partial(load, kind=Dataset))
    (base,) = cache.read(
        base_file, [base_file], partial(load, kind=Result, context=(outline, dataset))
    )
    base = _with_matrix(base, outline.as_uploaded, dataset.values)
    fit_files = [folder / name for name in outline.fit_files]
    fits = cache.read(base_file, fit_files, partial(load, kind=Fit, context=base))
    return replace(base, fits=tuple(fits), recommendation=outline.recommendation)


def _with_matrix(result: Result, names: list[MatrixField], matrix: FloatArray) -> Result:
    changes: dict[str, Any] = dict.fromkeys(names, matrix)
    return replace(result, experiment=replace(result.experiment, **changes))
