"""From a parsed upload and the settings to an experiment, and a summary of what was read."""

from typing import Literal

from pydantic import BaseModel

from tempomix.errors import InputError
from tempomix.experiment.experiment import Experiment, Question, VerdictKind
from tempomix.experiment.quality.checks import checked_samples
from tempomix.experiment.reading.design import read_design
from tempomix.experiment.reading.design_notes import design_problem, explain_design
from tempomix.experiment.reading.reference import read_reference
from tempomix.experiment.reading.remarks import Remarks
from tempomix.experiment.reading.shape import assign_columns, check_ids, orient
from tempomix.experiment.reading.times import stage_names
from tempomix.experiment.reading.values import (
    correct_for_length,
    read_values,
    settle_decimal_mark,
    tally_columns,
)
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.reading import ReadingSettings, Sample, ValueKind
from tempomix.io.dataset import Dataset
from tempomix.io.matrices.matrix import find_symbol_column
from tempomix.wording import counted, listed


class SampleSummary(Sample):
    total: float
    """The sum of the sample's observed cells over the genes."""
    verdict: VerdictKind | None
    """None if it looks fine. The warnings give the reason for any other."""


class Column(BaseModel):
    """A column of the matrix that is not a sample."""

    name: str
    role: Literal["id", "symbol", "annotation"]


class Inspection(BaseModel):
    """What was read. Where there is a question, this shows the proposed reading."""

    n_genes: int
    first_genes: list[str]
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
    reference: str | None
    """The condition that the others are compared with, if there are several."""

    def __repr__(self) -> str:
        size = f"{counted(self.n_genes, 'gene')} and {counted(len(self.samples), 'sample')}"
        questions = [f"Question: {with_answers(question)}" for question in self.questions]
        return "\n".join([f"{size}; values: {self.value_kind}.", *self.notes, *questions])


class UnansweredError(InputError):
    def __init__(self, questions: tuple[Question, ...]) -> None:
        super().__init__("\n".join(map(with_answers, questions)))
        self.questions = questions


def build_experiment(dataset: Dataset, settings: ReadingSettings) -> Experiment:
    """Questions that the settings do not answer stay in the experiment, read as proposed."""
    remarks = Remarks(list(dataset.notes))
    dataset = correct_for_length(dataset, settings, remarks)
    dataset = settle_decimal_mark(dataset, settings, remarks)
    dataset = orient(dataset, settings, remarks)
    dataset = assign_columns(dataset, settings)
    if annotation := list(dataset.genes.columns[1:]):
        remarks.note(f"Read as annotation, not as samples: {listed(annotation, 12)}.")
    dataset, n_repeated_ids = check_ids(dataset, settings, remarks)
    samples, unit = read_design(dataset.sample_names, dataset.sheet, settings, remarks)
    values = read_values(dataset, settings, remarks)
    samples = checked_samples(samples, values, unit, settings, remarks)
    explain_design(samples, unit, remarks)
    reference = read_reference(samples, dataset.sheet, settings, remarks)
    if values.kind == "counts" and isinstance(settings, Settings) and (idle := settings.idle):
        owners = " or ".join(dict.fromkeys(idle.values()))
        remarks.warn(f"Not used, as only the {owners} model has such settings: {listed(idle)}.")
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
        n_repeated_ids=n_repeated_ids,
        files=dataset.files,
        stages=stage_names(dataset.sheet, samples),
        unrounded=dataset.values if values.is_rounded else None,
        noun="transcript" if dataset.are_transcripts else "gene",
        methods=tuple(remarks.methods),
        verdicts=tuple(remarks.verdicts),
        reference=reference,
    )


def describe(experiment: Experiment) -> Inspection:
    totals, n_missing = tally_columns(experiment.values)
    ids = experiment.genes["gene"]
    return Inspection(
        n_genes=len(ids),
        first_genes=ids[:2].tolist(),
        n_missing=n_missing.sum(),
        n_repeated_ids=experiment.n_repeated_ids,
        value_kind=experiment.value_kind,
        time_unit=experiment.time_unit,
        notes=list(experiment.notes),
        warnings=list(experiment.warnings),
        questions=list(experiment.questions),
        problem=_problem(experiment),
        reference=experiment.reference,
        columns=[Column(name=experiment.id_header, role="id")]
        + [
            Column(name=name, role="symbol" if name == experiment.symbol_column else "annotation")
            for name in experiment.genes.columns[1:]
        ],
        samples=[
            SampleSummary(**sample.model_dump(), total=total, verdict=verdict)
            for sample, total, verdict in zip(
                experiment.samples, totals, experiment.verdict_kinds, strict=True
            )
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
