import datetime
import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tempomix
from tempomix.errors import InputError
from tempomix.io.dataset import read_dataset
from tempomix.io.tables.rows import read_rows
from tests.support.uploads import field, read, said, topics, upload

TABLE = b"id,0h,1h\na,1,2\nb,3,4\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TABLE),
        zipped({"x/m.csv.gz": gzip.compress(TABLE), "__MACOSX/._m": b"\0", "README": b"Hello"}),
        workbook(
            about=[["Made in", 2024]], data=[[], ["id", "0h", "1h"], ["a", 1, "2"], ["b", 3, 4]]
        ),
    ],
    ids=["gzip", "zip", "xlsx"],
)
def test_containers_give_the_same_dataset(content):
    dataset = read_dataset(upload(content))
    assert (dataset.sample_names, dataset.values.tolist()) == (("0h", "1h"), [[1, 2], [3, 4]])


def test_the_checksum_covers_matrix_and_sheet_but_not_their_packing():
    plain = read_dataset(upload(TABLE)).checksum
    assert read_dataset(upload(gzip.compress(TABLE))).checksum == plain
    assert read_dataset(upload(TABLE.replace(b"4", b"5"))).checksum != plain
    assert read_dataset(upload(TABLE), upload("sample,time|0h,0|1h,1")).checksum != plain


def test_a_workbook_keeps_numeric_ids_and_date_cells():
    rows = [["id", "0h", "1h"], [100503874, 1, 2], [datetime.date(2020, 3, 1), "#N/A", 4]]
    experiment = read(workbook(data=rows))
    assert experiment.genes["gene"].tolist() == ["100503874", "2020-03-01"]
    assert np.isnan(experiment.values[1, 0])
    assert "like a date" in experiment.warnings[0]


def test_files_for_each_sample_are_joined_by_id_with_the_sheet_among_them(tmp_path):
    files = {
        "s1_counts.txt": "a\t1|b\t2|__no_feature\t9",
        "s2_counts.txt": "b\t20|a\t10|c\t30",
        "design.csv": "sample,time|s2,4|s1,0",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(upload(text).content)
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.add(tmp_path, "raw")
    for source in (tmp_path, sorted(tmp_path.iterdir()), upload(content.getvalue())):
        experiment = read(source)
        np.testing.assert_array_equal(experiment.values, [[1, 10], [2, 20], [np.nan, 30]])
        assert (field(experiment, "name"), field(experiment, "time")) == (["s1", "s2"], [0, 4])


@pytest.mark.parametrize(
    ("counts", "expected"), [("99\t50\t48", 99), ("99\t95\t3", 95), ("99\t2\t96", 96)]
)
def test_star_strand_is_read_from_the_totals(counts, expected):
    text = f"N_unmapped\t7\t7\t7|N_noFeature\t1\t500\t1|a\t{counts}"
    experiment = read([upload(text, f"{time}hReadsPerGene.out.tab") for time in (0, 1)])
    assert (experiment.values.tolist(), field(experiment, "time")) == ([[expected] * 2], [0, 1])


def test_transcripts_are_summed_before_rounding():
    text = "Name\tLength\tTPM\tNumReads|ENST000001.2\t9\t5\t1.4|ENST000002.1\t9\t5\t2.4|x\t9\t5\t7"
    files = [upload(text, f"{time}h/quant.sf") for time in (0, 1)]
    table = upload("GENEID,TXNAME,symbol|G1,ENST000001,Fos|G1,ENST000002,Fos", "tx2gene.csv")
    experiment = read([*files, table, upload("x\ty", "0h/aux_info/ambig_info.tsv")])
    assert experiment.genes.to_numpy().tolist() == [["G1", "Fos"], ["x", ""]]
    assert experiment.values.tolist() == [[4, 4], [7, 7]]
    assert "Did not use 0h/aux_info" in said(experiment)


@pytest.mark.parametrize(
    "table",
    [
        '"","TXNAME","GENEID"|"1","ENST000001","G1"|"2","ENST000002","G1"|"3","ENST000003","G2"',
        "TXNAME GENEID|1 ENST000001 G1|2 ENST000002 G1|3 ENST000003 G2",
        "id,version,gene|ENST000001,ENST000001.1,G1|ENST000002,ENST000002.1,G1|"
        "ENST000003,ENST000003.1,G2",
    ],
    ids=["write.csv", "write.table", "BioMart"],
)
def test_row_numbers_and_versioned_transcripts_are_not_taken_for_genes(table):
    matrix = upload("id,0h,1h|ENST000001.1,1,2|ENST000002.1,3,4|ENST000003.1,5,6")
    dataset = read_dataset(matrix, transcripts=upload(table, "tx2gene.txt"))
    assert dataset.genes.to_numpy().tolist() == [["G1"], ["G2"]]
    assert dataset.values.tolist() == [[4, 6], [5, 6]]


@pytest.mark.parametrize(
    "table",
    [
        "tx,symbol,gene|t1,U6,{0}|t2,U6,{0}|t3,U6,{1}",
        "Gene name,Transcript stable ID,Gene stable ID|U6,t1,{0}|U6,t2,{0}|U6,t3,{1}",
        "tx,biotype,locus,gene_name|t1,snRNA,{0},U6|t2,snRNA,{0},U6|t3,snRNA,{1},U6",
        "tx,tx_name,locus,source,symbol|t1,U6-1,{0},x,U6|t2,U6-2,{0},x,U6|t3,U6-3,{1},x,U6",
        "TXNAME SYMBOL GENEID|1 t1 U6 {0}|2 t2 U6 {0}|3 t3 U6 {1}",
        "Transcripts of release 9,,||tx,symbol,gene|t1,U6,{0}|t2,U6,{0}|t3,U6,{1}",
        "tx9,G9|t1,{0},U6|t2,{0},U6|t3,{1},U6",
        "t1,{0},U6|t2,{0},U6|t3,{1},U6",
    ],
)
@pytest.mark.parametrize("genes", [("G1", "G2"), ("ENSG0000001", "ENSG0000002")])
def test_transcripts_are_summed_by_the_gene_id_wherever_its_column_stands(table, genes):
    matrix = upload("id,0h,1h|t1,1,2|t2,3,4|t3,5,6")
    dataset = read_dataset(matrix, transcripts=upload(table.format(*genes), "tx2gene.txt"))
    assert dataset.genes.to_numpy().tolist() == [[gene, "U6"] for gene in genes]
    assert dataset.values.tolist() == [[4, 6], [5, 6]]


def test_the_gene_column_of_a_dataframe_or_of_a_table_without_headers_is_found():
    matrix = upload("id,0h,1h|t1,1,2|t2,3,4")
    frame = pd.DataFrame({"tx": ["t1", "t2"], "symbol": "U6", "gene_id": ["a", "b"]})
    for table in (frame, upload("t1,U6,ENSG0000001|t2,U6,ENSG0000002")):
        assert read_dataset(matrix, transcripts=table).values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("second", ["a\t5|b\t6", "b\t6|a\t5"])
def test_an_ambiguous_mark_in_one_of_several_files_is_asked_about(second):
    files = [upload("a\t1,234|b\t12,345", "0h.txt"), upload(second, "1h.txt")]
    assert "numbers" in topics(read(files))
    assert read(files, decimal_mark="point").values.tolist() == [[1234, 5], [12345, 6]]


def test_numbers_that_a_gct_file_declares_as_annotation_are_no_sample():
    experiment = read("#1.3|2\t2\t1\t0|id\tis_landmark\t0h\t1h|a\t1\t5\t6|b\t0\t7\t8")
    assert experiment.values.tolist() == [[5, 6], [7, 8]]
    assert experiment.genes["is_landmark"].tolist() == ["1", "0"]


def test_small_tables_keep_their_line_numbers():
    rows = read_rows(upload('set 1\ta, b\tg1\tg2||"set 2"\t\tg3'))
    assert rows == [(1, ["set 1", "a, b", "g1", "g2"]), (3, ["set 2", "", "g3"])]


@pytest.mark.parametrize(
    ("variable", "limit"),
    [("ROWS", 1), ("LINES", 1), ("SAMPLES", 1), ("CELLS", 3), ("UNPACKED_BYTES", 9)],
)
def test_limits_are_configurable(monkeypatch, variable, limit):
    monkeypatch.setenv(f"TEMPOMIX_MAX_{variable}", str(limit))
    with pytest.raises(InputError, match=f"raise TEMPOMIX_MAX_{variable}"):
        read(TABLE)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a memory cap")
def test_small_files_that_unpack_huge_are_refused_under_a_memory_cap(tmp_path):
    gigabyte = gzip.compress(b"0" * 10_000_000) * 100
    far_corner = [{"A": "id"}, *[[]] * 200_000, {"XFD": 1}]
    files = {
        "gzip": gigabyte,
        "zip": zipped({"inner.gz": gigabyte}),
        "xlsx": workbook(data=far_corner),
        "just unpackable": gzip.compress(b"a,1,2\n" * 1_000_000) * 80,
        "long": gzip.compress(b"id,0h,1h\n" + b"a,1,2\n" * 3_000_000),
        "wide": gzip.compress(b"a," * 10_000_000),
    }
    (tmp_path / "bombs").mkdir()
    for name, content in files.items():
        (tmp_path / "bombs" / name).write_bytes(content)
    script = """
import pathlib, resource, sys, psutil, tempomix
tempomix.inspect(sys.argv[2])  # loads the libraries and starts their threads
cap = psutil.Process().memory_info().data + 250 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        tempomix.inspect(path)
    except ValueError as error:
        print(error)
try:
    bytes(500 * 2**20)
except MemoryError:
    print("the cap holds")
"""
    (tmp_path / "small.csv").write_bytes(TABLE)
    command = [sys.executable, "-c", script, tmp_path / "bombs", tmp_path / "small.csv"]
    output = subprocess.check_output(command, text=True)
    assert output.count("past the limit") == len(files)
    assert "the cap holds" in output


def test_counts_of_every_size_are_read_exactly():
    counts = [2**24 + 1, 2**31 + 1, 2**32 - 1, 2**32 + 1]
    for count in counts:
        values = read("id,0h,1h|" + "a,1,2|" * 9 + f"b,{count},NA").values
        np.testing.assert_array_equal(values[-1], [count, np.nan])


@pytest.mark.parametrize(("cell", "kind"), [("-3", "continuous"), ("2.5", "counts")])
def test_a_surprise_far_below_plain_counts_is_noticed(cell, kind):
    experiment = read("id,0h,1h|" + "a,100,200|" * 99 + f"b,{cell},3")
    assert (experiment.value_kind, experiment.values[-1, 0] % 1) == (kind, 0)


def test_every_whole_public_data_set_is_read_without_a_question(public_data):
    sheets = sorted(public_data.glob("*/samples.tsv"))
    assert len(sheets) >= 9
    for sheet in sheets:
        matrix = next(sheet.parent.glob("[cv]*.tsv.gz"))
        experiment = read(matrix, sheet, normalize=None)
        is_preselected = sheet.parent.name == "mouse_clock_ko"
        assert [q.topic for q in experiment.questions] == ["normalization"] * is_preselected
        assert experiment.value_kind == ("counts" if "counts" in matrix.name else "continuous")
        expected = pd.read_csv(matrix, sep="\t", index_col=0)
        np.testing.assert_allclose(experiment.values, expected, rtol=1e-14)
        times = np.array(field(experiment, "time"), dtype=float)
        np.testing.assert_array_equal(times, pd.read_csv(sheet, sep="\t")["time"])


@pytest.mark.parametrize(
    ("name", "n_genes", "n_samples", "first_gene", "first_value"),
    [
        ("counts_with_annotation.xlsx", 299, 12, "ENSG00000223972", 0),
        ("featurecounts.txt", 298, 9, "gene-ACX60_RS00005", 11588),
        ("fractional_counts_short_header.txt", 299, 16, "ENSG00000198727.2", 2309),
        ("geo_counts_with_length_column.txt", 299, 12, "497097", 438),
        ("htseq_extra_columns.tsv", 295, 1, "gene-HXD31_RS00005", 148),
        ("htseq_merged_mixed_separators.txt", 294, 6, "CPAR2_100010", 0),
        ("htseq_single", 295, 6, "b0001", 406),
        ("htseq_with_header.tsv", 294, 1, "ENSMUSG00000000001", 0),
        ("ids_in_last_column.txt", 299, 40, "CAGL0A00105g", 0),
        ("kallisto", 299, 2, "ENST00000448914.1", 0),
        ("leukemia.gct", 297, 48, "AFFX-MurIL2_at", -161.8),
        ("r_write_table_short_header.txt", 299, 24, "AT1G01010", 322),
        ("rsem", 299, 2, "ENSG00000000003.14", 0),
        ("salmon", 299, 2, "ENST00000456328.2", 7),
    ],
)
def test_public_formats(public_data, name, n_genes, n_samples, first_gene, first_value):
    experiment = read(public_data / "formats" / name)
    assert experiment.values.shape == (n_genes, n_samples)
    assert (experiment.genes["gene"][0], experiment.values[0, 0]) == (first_gene, first_value)
    assert [question.option for question in experiment.questions] == ["--samples"]


def test_a_hand_made_sheet_gives_the_published_design(public_data):
    formats = public_data / "formats"
    found = tempomix.inspect(
        formats / "ids_in_last_column.txt", formats / "sample_sheet_text_times.csv"
    )
    published = pd.read_csv(public_data / "cglabrata_phosphate/samples.tsv", sep="\t").dropna()
    assert {(s.name, s.time, s.condition) for s in found.samples if s.time is not None} == set(
        published[["sample", "time", "condition"]].itertuples(index=False, name=None)
    )


def test_an_empty_geo_matrix_points_to_the_supplementary_files(public_data):
    with pytest.raises(InputError, match=r"supplementary files.*GenewiseCounts"):
        read(public_data / "formats/GSE60450_series_matrix.txt")


def test_transcripts_are_not_summed_on_a_guess_about_thousands():
    with pytest.raises(InputError, match=r"Line 3 .* read in two ways"):
        read_dataset(upload("id;0h;1h|t1;3;4|t2;1,500;2"), None, upload("t1,g|t2,g"))
