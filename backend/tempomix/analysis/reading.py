"""From a parsed upload and the settings to an experiment, and a summary of what was read."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from tempomix.analysis.dataset import Dataset
from tempomix.analysis.design_notes import design_problem, explain_design
from tempomix.analysis.experiment import Experiment, Question
from tempomix.analysis.read_design import read_design
from tempomix.analysis.read_shape import assign_columns, check_ids, orient
from tempomix.analysis.read_sheet import stage_names
from tempomix.analysis.read_values import Values, ask_about_depth, read_values, settle_decimal_mark
from tempomix.analysis.reading_settings import ReadingSettings, Sample, ValueKind
from tempomix.analysis.remarks import Remarks
from tempomix.errors import InputError
from tempomix.tables.matrix import find_symbol_column
from tempomix.tables.wording import counted, listed


class SampleSummary(Sample):
    total: float
    """The sum of the sample's observed cells over the genes."""


class Column(BaseModel):
    """A column of the matrix that is not a sample."""

    name: str
    role: Literal["id", "symbol", "annotation"]


class Inspection(BaseModel):
    """What was read. Where there is a question, this shows the proposed reading."""

    n_genes: int
    n_missing: int
    n_repeated_ids: int
    value_kind: ValueKind
    time_unit: str | None
    notes: list[str]
    warnings: list[str]
    """Those of the notes that the user must not miss."""
    questions: list[Question]
    problem: str | None
    """Why the samples cannot be analysed as they stand."""
    columns: list[Column]
    samples: list[SampleSummary]


class UnansweredError(InputError):
    def __init__(self, questions: tuple[Question, ...]) -> None:
        super().__init__("\n".join(map(with_answers, questions)))
        self.questions = questions


def build_experiment(dataset: Dataset, settings: ReadingSettings) -> Experiment:
    """Questions that the settings do not answer stay in the experiment, read as proposed."""
    remarks = Remarks(list(dataset.notes))
    dataset = settle_decimal_mark(dataset, settings, remarks)
    dataset = orient(dataset, settings, remarks)
    dataset = assign_columns(dataset, settings)
    dataset = check_ids(dataset, settings, remarks)
    samples, unit = read_design(dataset.sample_names, dataset.sheet, settings, remarks)
    values = read_values(dataset, settings, remarks)
    samples = _without_empty(samples, values, remarks)
    explain_design(samples, unit, remarks)
    if values.kind == "counts":
        ask_about_depth(len(dataset.genes), samples, settings, remarks)
    return Experiment(
        genes=dataset.genes,
        values=values.values,
        value_kind=values.kind,
        samples=tuple(samples),
        symbol_column=find_symbol_column(dataset.genes),
        time_unit=unit,
        checksum=dataset.checksum,
        notes=tuple(remarks.notes),
        questions=tuple(remarks.questions),
        warnings=tuple(remarks.warnings),
        forced_counts=values.forced_counts,
        id_header=dataset.id_header or "gene",
        files=dataset.files,
        stages=stage_names(dataset.sheet, samples),
        unrounded=dataset.values if values.is_rounded else None,
    )


def describe(experiment: Experiment) -> Inspection:
    is_observed = ~np.isnan(experiment.values)
    totals = experiment.values.sum(axis=0, where=is_observed)
    ids = experiment.genes["gene"]
    return Inspection(
        n_genes=len(ids),
        n_missing=is_observed.size - np.count_nonzero(is_observed),
        n_repeated_ids=len(ids) - ids.nunique(),
        value_kind=experiment.value_kind,
        time_unit=experiment.time_unit,
        notes=list(experiment.notes),
        warnings=list(experiment.warnings),
        questions=list(experiment.questions),
        problem=_problem(experiment),
        columns=[Column(name=experiment.id_header, role="id")]
        + [
            Column(name=name, role="symbol" if name == experiment.symbol_column else "annotation")
            for name in experiment.genes.columns[1:]
        ],
        samples=[
            SampleSummary(**sample.model_dump(), total=total)
            for sample, total in zip(experiment.samples, totals, strict=True)
        ],
    )


def require_answers(experiment: Experiment) -> None:
    """Refuse an experiment that has open questions, or no trajectory."""
    if problem := _problem(experiment):
        raise InputError(problem)
    if experiment.questions:
        raise UnansweredError(experiment.questions)


def with_answers(question: Question) -> str:
    """The question, and how to answer it from the shell and from a script."""
    if not question.choices:
        return f"{question.text} (Option: {question.option}.)"
    answers = [
        ", ".join(f"{name}={value!r}" for name, value in choice.settings.items())
        for choice in question.choices[:2]
    ]
    return (
        f"{question.text} To agree, add {question.option}. (The setting is {answers[0]}"
        f"{f'; another answer is {answers[1]}' if answers[1:] else ''}.)"
    )


def _problem(experiment: Experiment) -> str | None:
    if any(question.topic in ("time", "orientation") for question in experiment.questions):
        return None  # the design is not known yet
    return design_problem(experiment.samples, experiment.time_unit)


def _without_empty(samples: list[Sample], values: Values, remarks: Remarks) -> list[Sample]:
    """Leave out the samples that hold nothing, and say what else is missing."""
    is_observed = ~np.isnan(values.values)
    # A column of zeros is an ordinary reference among log ratios.
    has_signal = is_observed if values.kind == "continuous" else values.values > 0
    is_empty = np.logical_not(has_signal.any(axis=0)).tolist()
    if empty := [
        s.name for s, lacks in zip(samples, is_empty, strict=True) if lacks and s.included
    ]:
        what = "reads" if values.kind == "counts" else "values"
        remarks.warn(f"Excluded {listed(empty)}: no {what} at all.")
    n_without_data = np.count_nonzero(~is_observed.any(axis=1))
    n_missing = np.count_nonzero(~is_observed) - n_without_data * len(samples)
    n_undetected = np.count_nonzero(~has_signal.any(axis=1)) - n_without_data
    if n_without_data:
        remarks.note(f"Set aside as having no data: {counted(n_without_data, 'gene')}.")
    if n_undetected:
        remarks.note(
            f"Zero in every sample, and so never detected: {counted(n_undetected, 'gene')}."
        )
    if n_missing:
        remarks.note(f"{counted(n_missing, 'missing cell')}: missing is not counted as zero.")
    return [
        sample.model_copy(update={"included": False}) if lacks else sample
        for sample, lacks in zip(samples, is_empty, strict=True)
    ]
