"""Each gene's tests of time, of condition and of their interaction, as an analysis keeps them."""

from typing import NamedTuple, Self

import numpy as np

from tempomix.experiment.layout import Layout
from tempomix.notes import Note
from tempomix.stats.arrays import FloatArray, IntArray
from tempomix.stats.design import SHARED
from tempomix.stats.testing.change import Change
from tempomix.stats.testing.false_discovery import benjamini_hochberg
from tempomix.wording import shortened


class GeneTests(NamedTuple):
    """All genes are on the first axis, in upload order. NaN where a gene had no such test."""

    q_time: FloatArray
    """Whether it changes over time in some condition."""
    q_condition: FloatArray
    """Whether the conditions differ at some time."""
    q_interaction: FloatArray
    """Whether that difference changes over time, not counting a shared start."""
    p_condition: FloatArray
    p_interaction: FloatArray
    q_against_reference: FloatArray
    """(n_genes, n_conditions - 1) whether each further condition differs from the reference at
    some time. Each column is adjusted by itself."""

    @classmethod
    def untested(cls, n_genes: int, n_conditions: int) -> Self:
        nothing = np.full((5, n_genes), np.nan)
        return cls._make([*nothing, np.full((n_genes, n_conditions - 1), np.nan)])

    @classmethod
    def of(cls, change: Change, rows: IntArray, n_genes: int) -> Self:
        """From the test of the genes in these rows of the upload."""
        terms = change.terms
        tests = cls.untested(n_genes, len(terms.against_reference) + 1)
        tests.q_time[rows] = change.q_values if terms.time is None else _adjusted(terms.time)
        tests.q_condition[rows] = _adjusted(terms.condition)
        tests.q_interaction[rows] = _adjusted(terms.interaction)
        tests.p_condition[rows], tests.p_interaction[rows] = terms.condition, terms.interaction
        for other, p_values in enumerate(terms.against_reference):
            tests.q_against_reference[rows, other] = _adjusted(p_values)
        return tests


def describe_tests(tests: GeneTests, layout: Layout, noun: str) -> list[Note]:
    """For the methods, after the test of change. It names only the tests that could be made."""
    if layout.reference is None:
        return []
    notes = [Note.of("reference", reference=shortened(layout.reference))]
    if np.isnan(tests.q_condition).all():
        return [*notes, Note.of("conditions untested", noun)]
    notes.append(Note.of("tests of time and condition", noun))
    if np.isfinite(tests.q_interaction).any():
        is_shared = SHARED in layout.design.group_conditions
        notes.append(Note.of("interaction after start" if is_shared else "interaction", noun))
    return notes


def _adjusted(p_values: FloatArray) -> FloatArray:
    q_values, tested = np.full(len(p_values), np.nan), np.isfinite(p_values)
    q_values[tested] = benjamini_hochberg(p_values[tested])
    return q_values
