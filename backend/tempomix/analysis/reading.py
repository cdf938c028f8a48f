"""From a parsed upload and the settings to an experiment."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from tempomix.analysis.dataset import Dataset
from tempomix.analysis.experiment import Experiment, Question
from tempomix.analysis.reading_settings import ReadingSettings, Sample, ValueKind
from tempomix.errors import InputError


class SampleSummary(Sample):
    total: float


class Column(BaseModel):
    name: str
    role: Literal["id", "symbol", "annotation"]


class Inspection(BaseModel):
    n_genes: int
    n_missing: int
    value_kind: ValueKind
    time_unit: str | None
    notes: list[str]
    warnings: list[str]
    questions: list[Question]
    samples: list[SampleSummary]


class UnansweredError(InputError):
    def __init__(self, questions: tuple[Question, ...]) -> None:
        super().__init__(" ".join(question.text for question in questions))
        self.questions = questions


def build_experiment(dataset: Dataset, settings: ReadingSettings) -> Experiment:
    lines = {} if dataset.sheet is None else dataset.sheet.set_index("sample").to_dict("index")
    samples = settings.design or [
        Sample(
            name=name,
            **{k: v for k, v in lines.get(name, {}).items() if v and k in Sample.model_fields},
        )
        for name in dataset.sample_names
    ]
    kind: ValueKind = "continuous" if (dataset.values < 0).any() else "counts"
    return Experiment(
        dataset.genes, dataset.values, settings.values or kind, tuple(samples),
        checksum=dataset.checksum,
    )  # fmt: skip


def describe(experiment: Experiment) -> Inspection:
    totals = np.nansum(experiment.values, axis=0)
    return Inspection(
        n_genes=len(experiment.genes),
        n_missing=int(np.isnan(experiment.values).sum()),
        value_kind=experiment.value_kind,
        time_unit=experiment.time_unit,
        notes=list(experiment.notes),
        warnings=list(experiment.warnings),
        questions=list(experiment.questions),
        samples=[
            SampleSummary(**sample.model_dump(), total=total)
            for sample, total in zip(experiment.samples, totals, strict=True)
        ],
    )


def require_answers(experiment: Experiment) -> None:
    if experiment.questions:
        raise UnansweredError(experiment.questions)
