import numpy as np
import pandas as pd
import pytest

from tempomix.errors import InputError
from tempomix.experiment.reading.build import UnansweredError, describe, require_answers
from tests.support.uploads import field, read, said, topics

VALUES = [[3, 1400, 52], [11, 0, 7]]


@pytest.mark.parametrize(
    "text",
    [
        "id,0d,1d,4d|abc1,3,1400,52|xyz2,11,0,7",
        "\ufeffid;0d;1d;4d\r|abc1;3;1400;52\r|xyz2;11;0;7\r|",
        "id,0d,1d,4d\rabc1,3,1400,52\rxyz2,11,0,7\r",
        '"0d" "1d" "4d"|"abc1" 3 1400 52|"xyz2" 11 0 7',
        "id\t0d    1d  4d|  abc1   3  1400  52 |xyz2 11 0 7",
        '"","id","0d","1d","4d"|"1","abc1",3,1400,52|"2","xyz2",11,0,7',
        "0d\t1d\t4d\tid|3\t1400\t52\tabc1|11\t0\t7\txyz2",
        "Table 4,,,|# by a tool|,,,|Exported,2024,,|id,0d,1d,4d|abc1,3,1400,52|xyz2,11,0,7",
        "# a, comment|#id,0d,1d,4d|abc1,3,1400,52||  |# more|xyz2,11,0,7|,,,",
        "sep=;|id;0d;1d;4d|abc1;3;1400;52|xyz2;11;0;7",
        "id,0d,1d,4d|,reads,reads,reads|abc1,3,1400,52|xyz2,11,0,7|Total,14,1400,59",
        "id,0d,1d,4d|abc1,3,1400,52,|xyz2,11,0,7,",
        "id, 0d, 1d, 4d,|abc1, 3, 1400, 52|xyz2, 11, 0, 7",
        'id,0d,1d,4d|abc1,3,"1,400",52|xyz2,11,0,7',
        "id;0d;1d;4d|abc1;3,0;1.400,0;52|xyz2;11;0;7",
        "id;0d;1d;4d|abc1;3;1\u00a0400;52|xyz2;11;0;7",
        "id,0d,1d,4d|abc1,3.0,1.4E+03,52|xyz2,11,0,7",
        "id,Length,0d,1d,4d,padj|abc1,900,3,1400,52,0.1|xyz2,75,11,0,7,NA",
        "id,0d,1d,4d|__ambiguous,9,9,9|abc1,3,1400,52|xyz2,11,0,7|N_unmapped,5,5,5",
        "#1.3|2\t3\t1\t1|id\tnote\t0d\t1d\t4d|dose\tna\t1\t2\t3|abc1\tx\t3\t1400\t52|xyz2\ty\t11\t0\t7",
        '!Series_title\t"x"|!series_matrix_table_begin|"ID_REF"\t"0d"\t"1d"\t"4d"|'
        '"abc1"\t3\t1400\t52|"xyz2"\t11\t0\t7|!series_matrix_table_end|',
    ],
)
def test_dialects_give_the_same_experiment(text):
    experiment = read(text)
    assert experiment.genes["gene"].tolist() == ["abc1", "xyz2"]
    assert experiment.values.tolist() == VALUES
    assert (field(experiment, "name"), field(experiment, "time")) == (["0d", "1d", "4d"], [0, 1, 4])
    assert not experiment.questions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_ids_come_back_as_uploaded(encoding):
    ids = ["nan", "NA", "007", "1e5", "Gène µ", "=1+1"]
    text = "gene\t0h\t1h\n" + "".join(f"{gene}\t1\t2\n" for gene in ids)
    assert read(text.encode(encoding)).genes["gene"].tolist() == ids


@pytest.mark.parametrize("corner", ["gene", "", "time"])
def test_a_header_of_bare_times_is_not_a_gene(corner):
    experiment = read(f"{corner},0,15,60|a,1,2,3|b,4,5,6")
    assert (len(experiment.genes), field(experiment, "time")) == (2, [0, 15, 60])
    assert not experiment.questions


def test_a_row_of_group_names_keeps_conditions_apart():
    experiment = read(",wt,,ko,|gene,0h,1h,0h,1h|a,1,2,3,4|b,5,6,7,8")
    assert field(experiment, "condition") == ["wt", "wt", "ko", "ko"]


def test_repeated_column_names_are_replicates():
    experiment = read("gene,0h,0h,1h,1h|a,1,2,3,4|b,5,6,7,8")
    assert field(experiment, "time") == [0, 0, 1, 1]
    assert field(experiment, "condition") == [None] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# x|id,0h,1h||a,1,2|b,3,low|c,5,6", 'line 5, column "1h" \\(gene b\\): "low"'),
        ("id,0h,1h,2h|a,low,2,3|b,3,4,5|c,5,6,7", 'line 2, column "0h"'),
        ("id,0h,1h|a,1,x|b,3,y", 'line 2, column "1h"'),
        ('id,note,0h,1h|a,"two|lines",1,2|b,x,inf,4|c,x,5,6', 'line 4, column "0h"'),
        ("id,0h,1h|a,1,2|b,3|c,5,6", "line 3: there are 2 fields"),
        ("id,0h,1h|a,1|b,3,4|c,5,6", "line 2: there are 2 fields"),
        ("id,0h,1h|a,1,2,9|b,3,4|c,5,6", "line 2: there are 4 fields"),
        ("id,0h,1h,2h,3h|a,1,2|b,3,4|c,5,6", "line 1: there are 5 fields"),
        ('id,note,0h|a,x,1|b,"open,2|c,shut",3|d,x,4', "line 3: a cell runs on"),
        ("id\t0h\t1h|a\t1.5\t2.25|b\t3,5\t4", "line 3.*one decimal mark"),
        ("id,0h,1h|", "no rows"),
        (" |", "is empty"),
        (bytes(range(256)) * 9, "not a table"),
    ],
)
def test_refusals_name_the_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_rows_with_one_id_stay_apart_unless_summed():
    text = "id,0h,1h|a,1,2|7-Sep,1,1|b,3,4|a,10,20|7-Sep,2,2"
    kept = read(text)
    assert kept.genes["line"].tolist() == ["2", "3", "4", "5", "6"]
    assert "2 ids look like dates" in kept.warnings[0]
    summed = read(text, sum_duplicates=True)
    assert summed.genes["gene"].tolist() == ["a", "7-Sep", "b", "7-Sep"]
    assert summed.values.tolist() == [[11, 22], [1, 1], [3, 4], [2, 2]]


def test_annotation_travels_with_the_genes_and_roles_can_be_changed():
    text = "gene_id,gene_name,Length,GC3,0h,1h|ENSG00000000009.4,Fos,80,5,1,2|Z9.01,Jun,90,6,3,4"
    experiment = read(text, annotation_columns=["GC3"])
    assert experiment.genes.iloc[1].tolist() == ["Z9.01", "Jun", "90", "6"]
    assert [column.role for column in describe(experiment).columns[:3]] == [
        "id", "symbol", "annotation",
    ]  # fmt: skip
    rows, misses = experiment.rows_of(["ensg00000000009", "JUN", "Z9"])
    assert (rows.tolist(), misses) == ([0, 1], ["Z9"])
    assert read(text, sample_columns=["Length"]).values[:, -1].tolist() == [80, 90]


def test_a_column_that_the_sheet_lists_is_a_sample_whatever_its_name():
    experiment = read("id,start,mid,end|a,1,2,3", "sample,time|start,0|mid,1|end,2")
    assert dict(zip(field(experiment, "time"), experiment.values[0], strict=True)) == {
        0: 1,
        1: 2,
        2: 3,
    }


def test_an_exact_name_wins_over_one_in_another_case():
    assert read("id,0h,1h|dl,1,2|Dl,3,4").rows_of(["Dl"])[0].tolist() == [1]


def test_estimated_counts_are_rounded_not_truncated():
    experiment = read("id;0h;1h|a;9,6;200,2|b;0,4;31")
    assert experiment.values.tolist() == [[10, 200], [0, 31]]
    assert all(word in said(experiment) for word in ("semicolons", "decimal comma", "rounded"))


@pytest.mark.parametrize(("cell", "mark"), [("1.250", "point"), ("1,250", "comma")])
def test_an_ambiguous_number_gets_a_question(cell, mark):
    text = f"id;0h;1h|a;{cell};20|b;0;4"
    asked = read(text)
    assert topics(asked) == ["numbers"]
    assert read(text, **asked.questions[0].choices[0].settings).values[0, 0] == 1250
    assert read(text, decimal_mark=mark, values="continuous").values[0, 0] == 1.25


def test_tpm_gets_a_question_that_a_named_model_answers():
    text = "id,0h,1h|a,300000.5,100000.4|b,699999.5,899999.6"
    asked = read(text)
    assert (topics(asked), asked.value_kind) == (["values"], "normalized")
    with pytest.raises(UnansweredError, match="--values normalized"):
        require_answers(asked)
    assert read(text, model="gaussian").values[0, 0] == 300000.5
    forced = read(text, model="level")
    assert (forced.questions, forced.value_kind, forced.forced_counts) == ((), "counts", True)


@pytest.mark.parametrize(
    ("transform", "kind"),
    [
        (lambda counts: np.log2(counts + 1), "continuous"),
        (lambda counts: counts / counts.sum() * 1e4, "normalized"),
        (lambda counts: (counts / counts.sum() * 1e6).iloc[50:], "normalized"),
    ],
)
def test_logs_fpkm_and_filtered_tpm_are_not_taken_for_counts(transform, kind):
    random = np.random.default_rng(0)
    counts = random.poisson(np.exp(random.normal(4, 2, (3000, 1))), (3000, 3))
    experiment = read(transform(pd.DataFrame(counts, columns=["0h", "1h", "2h"])))
    assert (topics(experiment), experiment.value_kind) == (["values"], kind)


def test_negative_values_are_continuous_and_no_count_model_takes_them():
    text = "id,0h,1h|a,0,0.5|b,0,−1.5"
    experiment = read(text, normalize=None)
    assert experiment.values.tolist() == [[0, 0.5], [0, -1.5]]
    assert (experiment.value_kind, experiment.questions) == ("continuous", ())
    assert field(experiment, "included") == [True, True]
    with pytest.raises(InputError, match='line 3, column "1h"'):
        read(text, model="pattern")


def test_missing_is_not_zero_and_an_empty_sample_is_excluded():
    experiment = read("id,0h_1,0h_2,1h_1,1h_2|a,NA,0,,4|b,0,0,#N/A,n/a|c,2,0,5,6")
    inspection = describe(experiment)
    assert (inspection.n_missing, [s.total for s in inspection.samples]) == (4, [2, 0, 5, 10])
    assert field(experiment, "included") == [True, False, True, True]
    assert "0h_2: It has no reads" in experiment.warnings[0]


@pytest.mark.parametrize(
    ("text", "sheet"),
    [
        ("name,a,b,c|0h,1,2,3|5h,4,5,6", None),
        ("x,a,b,c|s1,1,2,3|s2,4,5,6", "sample,time|s2,5|s1,0"),
        ("sample,time,a,b,c|s1,0,1,2,3|s2,5,4,5,6", None),
    ],
)
def test_samples_in_rows_get_a_question(text, sheet):
    asked = read(text, sheet)
    assert topics(asked) == ["orientation"]
    assert (asked.values.tolist(), field(asked, "time")) == ([[1, 4], [2, 5], [3, 6]], [0, 5])
    assert not read(text, sheet, transpose=True).questions


def test_a_time_point_with_nothing_observed_is_named():
    warnings = read("id,0h,1h,2h,3h|a,1,NA,3,4|b,4,,6,7").warnings
    assert "1h: Every cell is missing" in warnings[0]
    assert "time point 1 hour" in warnings[1]


@pytest.mark.parametrize("header", ["locus,symbol", "gene_id,gene", "probe,name"])
def test_the_first_of_two_columns_of_names_is_the_id(header):
    assert read(f"{header},0h,1h|L1,Fos,1,2|L2,Jun,3,4").genes["gene"].tolist() == ["L1", "L2"]


def test_shape_alone_does_not_turn_a_matrix():
    assert topics(read("gene,s1,s2,s3,s4|a,1,2,3,4|b,5,6,7,8")) == ["time"]


@pytest.mark.parametrize(
    ("sheet", "settings", "is_asked"),
    [
        (None, {}, True),
        (None, {"normalize": True}, False),
        (None, {"control_genes": ["a"]}, False),
        ('sample,time,Library size|0h,0,"1,200,000"|1h,1,900000', {}, False),
        ("sample,time,sizeFactor|0h,0,0.8|1h,1,1.25", {}, False),
    ],
)
def test_few_genes_get_a_question_about_depth(sheet, settings, is_asked):
    experiment = read("id,0h,1h|a,1,2|b,3,4", sheet, **{"normalize": None} | settings)
    assert topics(experiment) == ["normalization"] * is_asked


def test_data_frames_and_anndata():
    import anndata

    frame = pd.DataFrame(VALUES, index=["abc1", "xyz2"], columns=["s1", "s2", "s3"])
    sheet = pd.DataFrame({"time": [4.0, 1.0, 0.0]}, index=["s3", "s2", "s1"])
    data = anndata.AnnData(frame.T.to_numpy(dtype=float))
    data.obs_names, data.var_names = list(frame.columns), list(frame.index)
    data.obs["time"], data.var["symbol"] = [0, 1, 4], ["A", "B"]
    for experiment in (read(frame, sheet), read(frame.reset_index(), sheet), read(data)):
        assert experiment.genes["gene"].tolist() == ["abc1", "xyz2"]
        assert (experiment.values.tolist(), field(experiment, "time")) == (VALUES, [0, 1, 4])
    assert experiment.symbol_column == "symbol"
