import pandas as pd

from tempomix.studies.conditions.comparison import ComparedConditions, compare_conditions, obstacle
from tempomix.studies.conditions.figure import conditions_figure
from tempomix.studies.kinds import InstantStudy, Section


def _section(compared: ComparedConditions) -> Section:
    summary = compared.summary
    rows = [
        {
            "Cluster": one.cluster,
            "Condition": one.condition,
            "Verdict": one.verdict,
            "Size ratio": _estimate(one.size_ratio, one.size_ratio_lower, one.size_ratio_upper),
            f"Delay ({summary.delay_unit})": _estimate(one.delay, one.delay_lower, one.delay_upper),
            "q": None if one.q_value is None else f"{one.q_value:.2g}",
        }
        for one in summary.contrasts
    ]
    has_bands = any(one.lower is not None for one in summary.differences)
    which = "Surest to differ" if summary.test else "Furthest apart, of those clustered"
    genes = ", ".join(gene.name for gene in summary.genes)
    return Section(
        "Conditions",
        conditions_figure(compared),
        "The mean difference of each cluster's genes from the reference."
        + " Bands and brackets are 95% intervals, with samples as the unit." * has_bands,
        f"{which}: {genes}." if genes else "",
        pd.DataFrame(rows).dropna(axis=1, how="all").fillna("–"),
        lead=f"{summary.headline}. {summary.explanation}",
    )


def _estimate(value: float | None, lower: float | None, upper: float | None) -> str | None:
    if value is None:
        return None
    interval = "" if lower is None or upper is None else f" ({lower:.2f} to {upper:.2f})"
    return f"{value:.2f}{interval}".replace("-", "−")


CONDITIONS = InstantStudy(
    name="conditions", order=5, compute=compare_conditions, obstacle=obstacle, section=_section
)
