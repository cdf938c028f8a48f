import numpy as np

from tempomix.experiment.experiment import Experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.notes import Note
from tempomix.studies.kinds import RepeatedStudy, Section, Table
from tempomix.studies.multiple_imputation.draws import (
    MultipleImputation,
    labels_of_draw,
    obstacle_in,
    summarize_draws,
)
from tempomix.studies.multiple_imputation.figure import multiple_imputation_figure
from tempomix.wording import counted


def _obstacle(experiment: Experiment, settings: Settings) -> str | None:
    if settings.cluster_on == "difference":
        return "Missing cells cannot be drawn from clusters of differences."
    is_complete = not np.isnan(experiment.values).any()
    return "No cell is missing, so there is nothing to draw." if is_complete else None


def _section(imputations: MultipleImputation) -> Section:
    return Section(
        "Missing cells",
        multiple_imputation_figure(imputations),
        "How many of each cluster's genes kept it when the missing cells were drawn from the "
        "model and the clusters were fitted again.",
        repr(imputations),
    )


def _methods(imputations: MultipleImputation) -> list[Note]:
    template = (
        "To see how far the clusters depend on missing values, these were drawn from the model in "
        "{draws} (multiple imputation), and each completed matrix was refitted from the reported "
        "fit."
    )
    draws = counted(imputations.n_draws, "draw")
    return [Note.worded("multiple imputation", template, draws=draws)]


MULTIPLE_IMPUTATION = RepeatedStudy(
    name="multiple-imputation",
    order=40,
    noun="draw",
    repeat=labels_of_draw,
    summarize=summarize_draws,
    obstacle=_obstacle,
    obstacle_in=obstacle_in,
    tables={
        "multiple_imputation": Table(
            "How often each gene kept its cluster when its missing cells were drawn",
            lambda imputations: imputations.genes,
        )
    },
    section=_section,
    methods=_methods,
)
