"""The reference condition: how it is chosen, and that it comes first."""

import pandas as pd
import pytest

import tempomix
from tempomix.errors import InputError
from tempomix.experiment.control_names import likeliest_controls
from tests.support.conditions import planted


@pytest.mark.parametrize(
    "names",
    [
        "wt|mut", "Wild-type|KO", "wild_type|ko", "ctr|act", "Control2|drug", "siCtrl|siTP53",
        "WTmock|WTflg22", "WT_mock|KO_mock|WT_heat|KO_heat", "wt|del80_wt|del4", "BmWt|BmKo",
        "liver_WT|liver_WT_drug", "non-treated|treated", "Unstimulated|stimulated", "noDox|Dox",
        "DMSO 0.1%|JQ1", "vehicle|E2", "0uM|10uM|1.0uM", "0 nM|50 nM", "Col-0|ctr1", "siNC|siWT1",
        "negative control|positive control", "WT.rep|KO.rep", "MZwt|MZsox",
    ],
)  # fmt: skip
def test_the_control_is_evident(names):
    control, *others = names.split("|")
    assert likeliest_controls([*others, control]) == [control]


@pytest.mark.parametrize("names", ["A|B", "growth|contact", "WT1|CTR9", "condition1|condition2"])
def test_no_control_is_made_up(names):
    assert likeliest_controls(names.split("|")) == []


@pytest.fixture(scope="module")
def tables():
    return planted(600)[:2]


def test_without_a_control_the_first_in_the_users_order_is_taken(tables):
    counts, sheet = tables
    sheet = sheet.replace({"condition": {"wt": "c"}})
    assert tempomix.inspect(counts, sheet).reference == "a"
    assert tempomix.inspect(counts, sheet[::-1]).reference == "c"
    assert tempomix.inspect(counts, sheet, conditions=["b", "a"]).reference == "b"
    assert tempomix.inspect(counts, sheet, conditions=["b"]).reference is None


def test_a_wrong_name_is_refused_with_the_choices(tables):
    with pytest.raises(InputError, match=r"WT is not .* a, b, wt\."):
        tempomix.inspect(*tables, reference="WT")
    with pytest.raises(InputError, match=r"wt is not .* a, b\."):
        tempomix.inspect(*tables, reference="wt", conditions=["a", "b"])


@pytest.mark.parametrize(("given", "order"), [(None, ["wt", "a", "b"]), ("b", ["b", "a", "wt"])])
def test_it_comes_first_whatever_the_order_of_the_upload(tables, given, order):
    counts, sheet = tables
    options = {"clusters": 3, "reference": given, "normalize": True}
    one = tempomix.fit(counts, sheet, **options)
    other = tempomix.fit(counts.iloc[::-1, ::-1], sheet[::-1], **options)
    assert list(one.trajectories["condition"].unique()) == order
    assert any(f"reference condition is {order[0]}," in note for note in one.notes)
    assert f"reference condition was {order[0]}." in one.methods.paragraph
    for name in ("genes", "fold_changes"):
        pd.testing.assert_frame_equal(
            one.table(name), other.table(name)[::-1].reset_index(drop=True)
        )
