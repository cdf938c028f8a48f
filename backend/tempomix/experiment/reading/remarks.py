"""What the reading of an upload has to say: notes, warnings and questions."""

from dataclasses import dataclass, field
from typing import Any

from tempomix.experiment.experiment import Choice, Question


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.notes.append(text)
        self.warnings.append(text)

    def ask(self, topic: str, text: str, option: str, choices: dict[str, dict[str, Any]]) -> None:
        """`choices` maps each answer's label to its settings, the proposed one first."""
        answers = [Choice(label=label, settings=settings) for label, settings in choices.items()]
        self.questions.append(Question(topic=topic, text=text, option=option, choices=answers))
