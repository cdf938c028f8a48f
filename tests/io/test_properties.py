import contextlib
import csv
import gzip
import io
import re

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from tempomix.errors import InputError
from tempomix.experiment.reading.build import describe
from tests.support.uploads import field, read

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
IDS = st.from_regex(r"[A-Za-z]{2}[A-Za-z0-9 ,;.'\"é/-]{0,8}[0-9]", fullmatch=True)
CELLS = st.one_of(st.none(), st.integers(0, 10**7), st.integers(0, 10**7).map(lambda n: n / 100))


@st.composite
def tables(draw):
    times = draw(st.lists(st.integers(0, 96), min_size=2, max_size=5, unique=True))
    row = st.lists(CELLS, min_size=len(times), max_size=len(times))
    rows = draw(st.lists(st.tuples(IDS, row), min_size=1, max_size=8))
    rows.insert(draw(st.integers(0, len(rows))), ("anchor", [2.5] * len(times)))
    return times, rows


@st.composite
def written(draw, times, rows):
    """The table in a dialect drawn at random."""
    header = [*draw(st.sampled_from([["gene"], [""], []])), *(f"wt_{time}h_1" for time in times)]
    if draw(st.integers(0, 9)) == 0:
        book, content = openpyxl.Workbook(), io.BytesIO()
        for row in [["gene", *header[-len(times) :]], *([gene, *cells] for gene, cells in rows)]:
            book.active.append(row)
        book.save(content)
        return content.getvalue()
    marks = draw(st.sampled_from([",.", ".,", " ,", "'."]))
    form = draw(st.sampled_from(["", ","]))
    missing = draw(st.sampled_from(["", "NA", "NaN", "#N/A"]))

    def cell(value):
        return (
            missing if value is None else format(value, form).translate(str.maketrans(",.", marks))
        )

    text = io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text.write(draw(st.sampled_from(["", f"# counts, raw{ending}", f"Table 1{ending * 2}"])))
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t")),
        lineterminator=ending,
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([header, *([gene, *map(cell, cells)] for gene, cells in rows)])
    content = text.getvalue().encode(
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    return gzip.compress(content, mtime=0) if draw(st.booleans()) else content


@seeded
@given(st.data(), tables())
def test_every_dialect_round_trips(data, table):
    times, rows = table
    experiment = read(data.draw(written(times, rows)), values="continuous")
    assert experiment.genes["gene"].tolist() == [gene for gene, _ in rows]
    assert field(experiment, "time") == times
    np.testing.assert_array_equal(experiment.values, np.array([cells for _, cells in rows], float))


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    junk = st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"\r", b",", b"\t", b"#", b"-"])
    for _ in range(draw(st.integers(1, 4))):
        # A workbook holds the time of its saving, so its length differs from run to run.
        at = len(content) * draw(st.integers(0, 1000)) // 1000
        content[at : at + draw(st.integers(0, 6))] = draw(junk)
    return bytes(content)


@seeded
@given(st.data(), tables())
def test_a_damaged_matrix_is_read_or_refused(data, table):
    content = data.draw(damaged(data.draw(written(*table))))
    with contextlib.suppress(InputError):
        experiment = read(content)
        assert experiment.values.shape == (describe(experiment).n_genes, len(experiment.samples))
        assert not np.isinf(experiment.values).any()


SHEET = b"sample,time,condition,batch,size factor\ns1,0,wt,a,1.1\ns2,20m,wt,b,0.9\ns3,1h,ko,a,1\n"


@seeded
@given(damaged(SHEET))
def test_a_damaged_sheet_is_read_or_refused(sheet):
    with contextlib.suppress(InputError):
        assert len(describe(read("id,s1,s2,s3|g1,1,2,3|g2,4,5,6", sheet)).samples) == 3


PARTS = st.sampled_from(
    re.findall(r"\S+", "wt ko 0h 2.5h 30m D7 E9.5 T1 rep 1 2 a _ . - ZT pre 6M")
)


@seeded
@given(st.data(), st.sets(st.lists(PARTS, max_size=5).map("".join), min_size=2, max_size=6))
def test_the_order_of_columns_does_not_change_their_reading(data, names):
    def reading(order):
        ones = ",".join("1" * len(order))
        experiment = read(f"gene,{','.join(order)}|a,{ones}|b,{ones}", transpose=False)
        return set(experiment.samples), experiment.time_unit, len(experiment.questions)

    names = sorted(f"s_{name}" for name in names)
    assert reading(names) == reading(data.draw(st.permutations(names)))
