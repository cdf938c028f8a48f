"""Uploads, and what can be seen of them before an analysis."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Body, UploadFile
from pydantic import BaseModel, Field

from tempomix.experiment.example import write_example
from tempomix.experiment.experiment import Verdict
from tempomix.experiment.quality.qc import QualityControl, check_samples
from tempomix.experiment.reading.build import Inspection, build_experiment, describe
from tempomix.experiment.reading.times import read_typed_times
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.qc import correlation_figure, depth_figure, pca_figure
from tempomix.io.dataset import Dataset, UploadedFiles, read_dataset, with_sheet
from tempomix.io.tables.uploads import Upload
from tempomix.results.filter_counts import FilterCounts, count_filtered
from tempomix.server.api.dependencies import DatasetDep, StoreDep
from tempomix.server.api.figure_response import FigureResponse
from tempomix.server.store.store import Store

router = APIRouter(tags=["datasets"])

_FIGURES = {"depth": depth_figure, "pca": pca_figure, "correlation": correlation_figure}
SettingsBody = Annotated[Settings, Body(default_factory=Settings)]


class DatasetView(Inspection):
    id: str
    name: str
    files: UploadedFiles
    has_lengths: bool = Field(description="Whether `length_correction` has anything to go by.")

    @classmethod
    def of(cls, dataset: Dataset, inspection: Inspection, dataset_id: str, name: str) -> Self:
        has_lengths = dataset.length_scaled is not None
        return cls(
            **dict(inspection),
            id=dataset_id,
            name=name,
            files=dataset.files,
            has_lengths=has_lengths,
        )


class SampleChecks(BaseModel):
    summary: str
    verdicts: list[Verdict]
    n_genes: int = Field(description="How many of the most variable genes the checks rest on.")


class TypedTimes(BaseModel):
    cells: list[str] = Field(max_length=10_000)
    unit: str | None = None


class Times(BaseModel):
    times: list[float | None]
    unit: str | None


@router.post("/datasets", status_code=201)
def upload_dataset(
    store: StoreDep,
    counts: list[UploadFile],
    samples: UploadFile | None = None,
    transcripts: UploadFile | None = None,
) -> DatasetView:
    """Read a matrix, or a file for each sample. A sheet among `counts` is recognised too."""
    tables = (_upload(file) if file else None for file in (samples, transcripts))
    return _stored(read_dataset(list(map(_upload, counts)), *tables), store)


@router.post("/datasets/example", status_code=201)
def add_example(store: StoreDep) -> DatasetView:
    """Add the simulated example."""
    with TemporaryDirectory() as folder:
        return _stored(read_dataset(*write_example(Path(folder))), store, "Simulated example")


@router.post("/datasets/times")
def read_times(typed: TypedTimes) -> Times:
    """Read times as they are typed into the sample table, such as 20m or 1.5 h."""
    times, unit = read_typed_times(typed.cells, typed.unit)
    return Times(times=times, unit=unit)


@router.get("/datasets/{dataset_id}")
def get_dataset(dataset_id: str, store: StoreDep) -> DatasetView:
    """What is read under the default settings."""
    return preview_dataset(dataset_id, store, Settings())


@router.post("/datasets/{dataset_id}/preview")
def preview_dataset(dataset_id: str, store: StoreDep, settings: SettingsBody) -> DatasetView:
    """What is read under these settings. Nothing is stored."""
    dataset, name = store.dataset(dataset_id), store.dataset_row(dataset_id).name
    inspection = describe(build_experiment(dataset, settings))
    return DatasetView.of(dataset, inspection, dataset_id, name)


@router.post("/datasets/{dataset_id}/samples", status_code=201)
def add_sample_sheet(dataset: DatasetDep, samples: UploadFile, store: StoreDep) -> DatasetView:
    """Make a new dataset of this matrix and another sample sheet."""
    return _stored(with_sheet(dataset, _upload(samples)), store)


@router.post("/datasets/{dataset_id}/qc")
def check_dataset(dataset_id: str, store: StoreDep, settings: SettingsBody) -> SampleChecks:
    """Which samples look odd, swapped or shallow."""
    qc = _quality_control(store, dataset_id, settings.model_dump_json())
    return SampleChecks(summary=qc.summary, verdicts=qc.verdicts, n_genes=qc.n_genes)


@router.post("/datasets/{dataset_id}/figures/{name}")
def draw_qc_figure(
    dataset_id: str,
    name: Literal["depth", "pca", "correlation"],
    store: StoreDep,
    settings: SettingsBody,
) -> FigureResponse:
    qc = _quality_control(store, dataset_id, settings.model_dump_json())
    return FigureResponse(_FIGURES[name](qc))


@router.post("/datasets/{dataset_id}/filter")
def count_filtered_genes(dataset: DatasetDep, settings: SettingsBody) -> FilterCounts:
    """How many genes each filter would set aside."""
    return count_filtered(build_experiment(dataset, settings), settings)


def _upload(file: UploadFile) -> Upload:
    return Upload(file.filename or "upload", file.file.read())


def _stored(dataset: Dataset, store: Store, name: str | None = None) -> DatasetView:
    inspection = describe(build_experiment(dataset, Settings()))  # may refuse, so it comes first
    name = name or dataset.name
    dataset_id = store.add_dataset(dataset, name)
    return DatasetView.of(dataset, inspection, dataset_id, name)


@lru_cache(maxsize=8)
def _quality_control(store: Store, dataset_id: str, settings: str) -> QualityControl:
    """The verdicts and the three figures are asked for together."""
    dataset = store.dataset(dataset_id)
    return check_samples(build_experiment(dataset, Settings.model_validate_json(settings)))
