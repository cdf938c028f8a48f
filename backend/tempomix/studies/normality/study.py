import pandas as pd

from tempomix.studies.kinds import InstantStudy, Section, Table
from tempomix.studies.normality.checks import TransformCheck, check_transforms, obstacle
from tempomix.studies.normality.figure import normality_figure


def _section(checks: list[TransformCheck]) -> Section:
    return Section(
        "Transforms",
        normality_figure(checks),
        "Normal quantile plots of each cluster under each transform. The straighter the lines, "
        "the better that transform suits the Gaussian model.",
    )


NORMALITY = InstantStudy(
    name="normality",
    order=10,
    compute=check_transforms,
    obstacle=obstacle,
    tables={
        "normality": Table(
            "How close to normal each transform leaves the clusters",
            lambda checks: pd.DataFrame([check.normality.model_dump() for check in checks]),
        )
    },
    section=_section,
)
