"""The genes that differ between conditions: how many, in a sentence, and which differ most."""

from typing import Literal

import numpy as np
from pydantic import Field

from tempomix.results.named_genes import NamedGene, named_genes
from tempomix.results.result import Fit, Result
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import SHARED
from tempomix.wording import counted, listed, shortened

N_LISTED = 20

GeneTest = Literal["q_interaction", "q_condition"]


class DifferingGene(NamedGene):
    cluster: int | None = Field(description="Null if it has none.")
    q_value: float | None
    difference: float | None = Field(description="Its largest from the reference, in log2.")
    condition: str | None
    time: float | None = Field(description="With `condition`, where that difference is.")


def gene_test(result: Result) -> GeneTest | None:
    """The test that finds the genes that respond differently. None if neither could be made."""
    tests, design = result.prepared.tests, result.prepared.layout.design
    # After a shared start any difference is one of response, and the interaction misses a step.
    if SHARED not in design.group_conditions and np.isfinite(tests.q_interaction).any():
        return "q_interaction"
    return "q_condition" if np.isfinite(tests.q_condition).any() else None


def count_differing(result: Result, test: GeneTest) -> int:
    return int(np.sum(getattr(result.prepared.tests, test) <= result.settings.fdr))


def headline(result: Result) -> str:
    layout, noun, test = result.prepared.layout, result.prepared.noun, gene_test(result)
    reference, *others = (shortened(name or "unnamed") for name in layout.conditions)
    if test is None:
        if layout.design.is_replicated:
            return f"With this design, single {noun}s cannot be tested against {reference}"
        return f"Without replicates, {listed(others)} cannot be tested against {reference}"
    n = count_differing(result, test)
    is_response = test == "q_interaction" or SHARED in layout.design.group_conditions
    verb, rest = ("respond", " differently") if is_response else ("differ", "")
    # With several conditions the test does not say which of them differ.
    where = f"in {others[0]}" if len(others) == 1 else f"among {listed(layout.conditions)}"
    if n == 0:
        return f"No {noun} was found to {verb}{rest} {where}"
    return f"{counted(n, noun)} {verb}{'s' * (n == 1)}{rest} {where}"


def explanation(result: Result) -> str:
    """What the headline rests on."""
    layout, noun, test = result.prepared.layout, result.prepared.noun, gene_test(result)
    reference = f"The reference is {shortened(layout.conditions[0])}."
    if test is None:
        return f"{reference} A size that has no verdict may be noise."
    rate = f"at a false discovery rate of {100 * result.settings.fdr:g}%"
    if test == "q_interaction":
        return (
            f"{reference} The count is from the test of interaction, {rate}. The test of "
            "condition, which also counts a constant difference in level, finds "
            f"{counted(count_differing(result, 'q_condition'), noun)}."
        )
    is_shared = SHARED in layout.design.group_conditions
    why = " The conditions share their start, so any difference arose after it." * is_shared
    return f"{reference} The count is from the test of condition, {rate}.{why}"


def most_differing(result: Result, fit: Fit) -> list[DifferingGene]:
    """Those that pass the test, surest first. Without one, the clustered genes furthest apart."""
    prepared, test = result.prepared, gene_test(result)
    design = prepared.layout.design
    q_values = getattr(prepared.tests, test or "q_condition")
    rows = np.flatnonzero(q_values <= result.settings.fdr) if test else prepared.rows
    gaps, groups = _largest_differences(result, rows)
    if test:
        order = np.lexsort((-np.abs(gaps), q_values[rows]))
    else:
        order = np.argsort(-np.abs(gaps))[: np.isfinite(gaps).sum()]
    best = order[:N_LISTED]
    rows, gaps, groups = rows[best], gaps[best], groups[best]
    labels = np.zeros(len(q_values), int)
    labels[prepared.rows] = fit.labels
    return [
        DifferingGene(
            **dict(gene),
            cluster=labels[gene.row] or None,
            q_value=q_values[gene.row] if test else None,
            difference=gap if known else None,
            condition=prepared.layout.conditions[design.group_conditions[group]] if known else None,
            time=design.group_times[group] if known else None,
        )
        for gene, gap, group, known in zip(
            named_genes(result, rows), gaps, groups, np.isfinite(gaps), strict=True
        )
    ]


def _largest_differences(result: Result, rows: IntArray) -> tuple[FloatArray, IntArray]:
    """Each with its group. NaN if no group has a value at a time at which the reference has."""
    design, profiles = result.prepared.layout.design, result.prepared.profiles[rows]
    gaps = np.full(profiles.shape, np.nan)
    for ours in design.groups_of(0):
        theirs = (design.group_times == design.group_times[ours]) & (design.group_conditions > 0)
        gaps[:, theirs] = profiles[:, theirs] - profiles[:, [ours]]
    groups = np.fmax(np.abs(gaps), -1).argmax(axis=1)
    return gaps[np.arange(len(rows)), groups], groups
