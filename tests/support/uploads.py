"""Reading tables that a test writes out as text."""

from tempomix.experiment.reading.build import build_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.dataset import read_dataset
from tempomix.io.tables.uploads import Upload


def upload(content, name="counts.txt"):
    """In text, | stands for a line break."""
    return Upload(
        name, content.replace("|", "\n").encode() if isinstance(content, str) else content
    )


def read(matrix, sheet=None, **settings):
    """The experiment, with the question about small matrices answered."""
    matrix = upload(matrix) if isinstance(matrix, str | bytes) else matrix
    sheet = upload(sheet, "sheet.txt") if isinstance(sheet, str | bytes) else sheet
    return build_experiment(
        read_dataset(matrix, sheet), Settings(**{"normalize": False} | settings)
    )


def field(experiment, name):
    return [getattr(sample, name) for sample in experiment.samples]


def topics(experiment):
    return [question.topic for question in experiment.questions]


def said(experiment):
    return " ".join(experiment.notes)
