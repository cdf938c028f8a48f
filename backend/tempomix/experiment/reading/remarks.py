"""What the reading of an upload has to say: notes, warnings, questions and verdicts."""

from dataclasses import dataclass, field
from typing import Any

from tempomix.experiment.experiment import Choice, Question, Verdict
from tempomix.notes import Note
from tempomix.wording import listed

_MOST_WARNINGS = 8


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    methods: list[Note] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.notes.append(text)
        self.warnings.append(text)

    def judge(self, verdicts: list[Verdict]) -> None:
        """Record them, with one warning for all the samples that share a reason."""
        self.verdicts += verdicts
        names_by_text: dict[str, list[str]] = {}
        for verdict in verdicts:
            names_by_text.setdefault(verdict.text, []).append(verdict.sample)
        reasons = list(names_by_text.items())
        for text, names in reasons[:_MOST_WARNINGS]:
            self.warn(f"{'Each of' if names[1:] else 'Sample'} {listed(names)}: {text}")
        if rest := [name for _, names in reasons[_MOST_WARNINGS:] for name in names]:
            self.warn(f"These samples need a look as well: {listed(rest, 12)}.")

    def ask(self, topic: str, text: str, option: str, choices: dict[str, dict[str, Any]]) -> None:
        """`choices` maps each answer's label to its settings, the proposed one first."""
        answers = [Choice(label=label, settings=settings) for label, settings in choices.items()]
        self.questions.append(Question(topic=topic, text=text, option=option, choices=answers))
