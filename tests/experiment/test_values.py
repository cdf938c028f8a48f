"""Values with decimals are taken for estimated counts only if they look like them."""

import numpy as np
import pytest

import tempomix

COUNTS, SHEET, _ = tempomix.simulate(genes=2500)
EVEN = (COUNTS + 1) / COUNTS.sum() * 3e6
UNEVEN = np.linspace(1, 1.8, len(SHEET))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        pytest.param(np.log2(EVEN) + 18, "continuous", id="logged intensities"),
        pytest.param(EVEN, "normalized", id="intensities"),
        pytest.param((EVEN / 100 + 1) * UNEVEN, "normalized", id="FPKM of expressed genes"),
    ],
)
def test_other_values_get_a_question(values, kind):
    [question] = tempomix.inspect(values, SHEET).questions
    assert question.choices[0].settings == {"values": kind}


def test_counts_that_were_scaled_for_length_are_counts():
    inspection = tempomix.inspect(COUNTS * 1.037, SHEET)
    assert (inspection.value_kind, inspection.questions) == ("counts", [])
