"""`tempomix.inspect`: how an upload would be read."""

from typing import Any

from tempomix.experiment.reading.build import Inspection, build_experiment, describe
from tempomix.experiment.settings.analysis import Settings
from tempomix.io.dataset import read_dataset


def inspect(
    counts: Any, samples: Any = None, *, transcripts: Any = None, **settings: Any
) -> Inspection:
    """Read the inputs as `fit` would, and return the samples, notes and open questions."""
    chosen = Settings.from_options(**settings)
    return describe(build_experiment(read_dataset(counts, samples, transcripts), chosen))
