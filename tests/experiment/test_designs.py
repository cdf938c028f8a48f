import pytest

from tempomix.errors import InputError
from tempomix.experiment.layout import lay_out
from tempomix.experiment.reading.build import describe, require_answers
from tests.support.uploads import field, read, said, topics


def named(names, sheet=None, **settings):
    names = names.split()
    ones = "\t".join("1" * len(names))
    return read("gene\t" + "\t".join(names) + f"|a\t{ones}|b\t{ones}", sheet, **settings)


def labels(text):
    return [None if label == "-" else label for label in text.split()]


@pytest.mark.parametrize(
    ("names", "times", "unit", "conditions", "replicates"),
    [
        ("WT_0min_1 WT_30min_2 ko_1hr_1", [0, 30, 60], "minute", "WT WT ko", "1 2 1"),
        (
            "T_IL4_0.5h_REP1 T_IL4_2h_rep2 T_PBS_2h_Rep1",
            [0.5, 2, 2],
            "hour",
            "IL4 IL4 PBS",
            "1 2 1",
        ),
        (
            "hot_37_1h_1 hot_37_3h_1 hot_42_1h_2 hot_42_3h_2",
            [1, 3, 1, 3],
            "hour",
            "37 37 42 42",
            "1 1 2 2",
        ),
        ("M1_0h_rep1_S3 M1_4h_rep1_S9", [0, 4], "hour", "- -", "1 1"),
        ("out/0h_1.sorted.bam out/8h_1.sorted.bam", [0, 8], "hour", "- -", "1 1"),
        ("a/0h/hits.bam a/8h/hits.bam", [0, 8], "hour", "- -", "- -"),
        ("00hr_R2ReadsPerGene.out.tab 06hr_R2ReadsPerGene.out.tab", [0, 6], "hour", "- -", "2 2"),
        ("X0h.rep1 X12h.rep1", [0, 12], "hour", "- -", "1 1"),
        ("X0h_dox_5 X3h_dox_6 X0h_no_7 X3h_no_8", [0, 3, 0, 3], "hour", "dox dox no no", "5 6 7 8"),
        ("20200101_5min_rep1 20200102_2hr_rep1", [5, 120], "minute", "- -", "1 1"),
        ("Day10_2 Day2_1 day0_1", [10, 2, 0], "day", "- - -", "2 1 1"),
        ("E12_D1_1 E12_D3_1 Z_D1_1 Z_D3_1", [1, 3, 1, 3], "day", "E12 E12 Z Z", "1 1 1 1"),
        ("D0.1 D0.2 D7.1 D7.3", [0, 0, 7, 7], "day", "- - - -", "1 2 1 3"),
        ("E9.5_1 E12.5_rep2", [9.5, 12.5], "embryonic day", "- -", "1 2"),
        ("RNA-Seq_1wk_rep2 RNA-Seq_3wk_rep2", [1, 3], "week", "- -", "2 2"),
        ("6hpf_A 2dpf_B", [6, 48], "hour after fertilisation", "- -", "A B"),
        (
            "MOCK_4hpi CoV-2_4hpi CoV-2_8hpi",
            [4, 4, 8],
            "hour after infection",
            "MOCK CoV-2 CoV-2",
            "- - -",
        ),
        ("wt_5dap wt_9dap", [5, 9], "day after pollination", "- -", "- -"),
        ("brain_ZT00_a brain_ZT08_b", [0, 8], "hour (zeitgeber)", "- -", "a b"),
        ("CT18 CT42", [18, 42], "hour (circadian)", "- -", "- -"),
        ("A_0h A_1h B_0h B_1h", [0, 1, 0, 1], "hour", "A A B B", "- - - -"),
        ("0h_M 0h_F 1h_M 1h_F", [0, 0, 1, 1], "hour", "M F M F", "- - - -"),
        (
            "wt1_0h wt2_0h ko1_0h ko2_0h wt1_1h wt2_1h ko1_1h ko2_1h",
            [0] * 4 + [1] * 4,
            "hour",
            "wt wt ko ko " * 2,
            "1 2 " * 4,
        ),
        ("wt_0h wt_2h wt_dex_0h wt_dex_2h", [0, 2, 0, 2], "hour", "wt wt wt_dex wt_dex", "- - - -"),
        ("L77_0h_D1 L12_0h_D2 L31_9h_D1 L45_9h_D2", [0, 0, 9, 9], "hour", "- - - -", "D1 D2 D1 D2"),
        ("-1h 0h 0p5h 1h30", [-1, 0, 0.5, 1.5], "hour", "- - - -", "- - - -"),
        ("t0 15m 1h", [0, 15, 60], "minute", "- - -", "- - -"),
        ("0h_5mM 2h_5mM", [0, 2], "hour", "- -", "- -"),
        ("sh1_0h sh2_0h sh1_2h sh2_2h", [0, 0, 2, 2], "hour", "sh1 sh2 sh1 sh2", "- - - -"),
        ("8wk_0h 8wk_6h", [0, 6], "hour", "- -", "- -"),
    ],
)
def test_clear_names_need_no_question(names, times, unit, conditions, replicates):
    experiment = named(names)
    assert (field(experiment, "time"), experiment.time_unit) == (times, unit)
    assert field(experiment, "condition") == labels(conditions)
    assert field(experiment, "replicate") == labels(replicates)
    assert not experiment.questions


@pytest.mark.parametrize(
    ("names", "proposed"),
    [
        ("3M 12M", [3, 12]),
        ("WT_T0_1 WT_T45_1", [0, 45]),
        ("TP1_1 TP2_1", [1, 2]),
        ("P_T_time0 P_T_time1", [0, 1]),
        ("em0.2hr em2.4hr em8.10hr", [1, 3, 9]),
        ("0-4h 8-12h", [2, 10]),
        ("D0 D7.3", [0, 7]),
        ("0h 0_5h 2h", [0, 5, 2]),
        ("CoV.2.12hpi CoV.2.24hpi", [2.12, 2.24]),
        ("day1_ZT4 day1_ZT8 day2_ZT4", [1, 1, 2]),
        ("wt_2.5_1 wt_4_1 wt_4_2", [2.5, 4, 4]),
        ("D1_x D2_x", [1, 2]),
        ("H1_D0 H9_D0 H1_D4", [0, 0, 4]),
        ("pre_1 1h_1 2h_1", [0, 1, 2]),
        ("input 1h 2h", [None, 1, 2]),
    ],
)
def test_unclear_names_get_a_proposal(names, proposed):
    experiment = named(names)
    assert (field(experiment, "time"), topics(experiment)) == (proposed, ["time"])
    assert not named(names, **experiment.questions[0].choices[0].settings).questions


@pytest.mark.parametrize(
    "names",
    ["GSM500 GSM501", "Sample_7 Sample_9", "wt_1 wt_2 ko_1 ko_2", "np1 np5", "A1 B1 C1 D1 E2"],
)
def test_names_without_times_are_not_given_any(names):
    experiment = named(names)
    assert set(field(experiment, "time")) == {None}
    assert [question.option for question in experiment.questions] == ["--samples"]


def test_a_unit_answers_the_question_and_converts_known_times():
    assert not named("t0 t30", time_unit="min").questions
    assert field(named("0min 90min", time_unit="hours"), "time") == [0, 1.5]


@pytest.mark.parametrize(
    ("sheet", "unit"),
    [
        ("sample,time|s3,90|s1,0|s9,5|s2,30", None),
        ("\ufeffSample ID;Time (min)\r|s1;0\r|s2;30,0\r|s3;90", "minute"),
        ("My sheet||Well,Library,Timepoint|A1,s1,0|A2,s2,30m|A3,s3,1.5 h", "minute"),
        ("hours\tnote|s1\t0\tx|s2\t30\ty|s3\t90\tz", "hour"),
        ("name,time,unit|S1,0,days|S2,30,days|S3,90,days|S3,90,days", "day"),
        ("file,stage|bam/s1.bam,D0|bam/s2.bam,D30|bam/s3.bam,D90", "day"),
    ],
)
def test_a_sheet_is_joined_by_name(sheet, unit):
    experiment = named("s1 s2 s3", sheet)
    assert (field(experiment, "time"), experiment.time_unit) == ([0, 30, 90], unit)
    assert not experiment.questions


@pytest.mark.parametrize("cell", ["1.440", "1,440"])
def test_a_time_that_may_have_grouped_thousands_gets_a_question(cell):
    experiment = named("a b c", f"sample;time|a;0|b;90|c;{cell}")
    assert (field(experiment, "time"), topics(experiment)) == ([0, 90, 1440], ["time"])


def test_names_altered_by_r_are_paired_and_shown():
    experiment = named("X1.a X2.a", "sample,time|2-a,8|1-a,0")
    assert field(experiment, "time") == [0, 8]
    assert "X2.a = 2-a" in said(experiment)


@pytest.mark.parametrize(
    ("names", "sheet", "words"),
    [
        ("s1 s2 s3", "sample,time|s1,0|s2,1", "no line for s3"),
        ("s1 s2 a.b", "sample,time|s1,0|s2,1|a-b,2|a b,3", "a.b cannot be paired"),
        ("s1 s2 s3", "sample,time|s1,0|s2,1|s3,later", 'Line 4 of the sheet has "later"'),
    ],
)
def test_a_sample_that_the_sheet_does_not_place_gets_a_question(names, sheet, words):
    experiment = named(names, sheet)
    assert field(experiment, "time") == [0, 1, None]
    assert words in experiment.questions[0].text


def test_the_sheet_overrules_the_name_and_says_so():
    experiment = named("0h 2h 6h", "sample,time|0h,0|2h,3|6h,6")
    assert field(experiment, "time") == [0, 3, 6]
    assert "disagree on the time of 2h" in experiment.warnings[0]


@pytest.mark.parametrize(
    ("names", "sheet", "conditions"),
    [
        (
            "a b c d",
            "sample,time,genotype,treatment|a,0,wt,x|b,1,WT,x|c,0,wt,y|d,1,wt,y",
            "x x y y",
        ),
        (
            "a b c d",
            "id,time,condition,tissue|a,0,x,gut|b,1,x,gut|c,0,x,eye|d,1,x,eye",
            "gut gut eye eye",
        ),
        ("a b c d", "sample,time,group|a,0,wt_0h|b,1,wt_1h|c,0,ko_0h|d,1,ko_1h", "wt wt ko ko"),
        ("w_0h w_1h k_0h k_1h", "sample,time|w_0h,0|w_1h,1|k_0h,0|k_1h,1", "w w k k"),
    ],
)
def test_conditions_are_never_pooled(names, sheet, conditions):
    assert field(named(names, sheet), "condition") == labels(conditions)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,time|a,0|b,1|a,2", "lines 2, 4"),
        ("a,0|b,1", "no header"),
        ("sample,time|a,0|b,1,5", "line 3"),
        ("sample,time,size factor|a,0,1|b,1,-2", 'line 3, column "size factor"'),
    ],
)
def test_a_faulty_sheet_is_refused_by_line(sheet, message):
    with pytest.raises(InputError, match=message):
        named("a b", sheet)


def test_stages_need_their_order_confirmed():
    sheet = "sample,stage|a,egg|b,adult|c,larva"
    assert topics(named("a b c", sheet)) == ["time"]
    ordered = named("a b c", sheet, stages=["egg", "larva", "adult"])
    assert (field(ordered, "time"), ordered.time_unit, ordered.questions) == (
        [1, 3, 2],
        "stage",
        (),
    )


def test_ranks_take_the_names_of_their_stages():
    assert named("a b", "sample,time,stage|a,2,larva|b,1,egg").stages == ("egg", "larva")
    assert named("a b", "sample,time,stage|a,30,larva|b,1,egg").stages == ()


def test_one_time_point_is_refused_until_it_is_corrected():
    experiment = named("x_9h_1 x_9h_2 y_9h_1")
    assert "one time point (9 hours)" in describe(experiment).problem
    with pytest.raises(InputError, match="no trajectory"):
        require_answers(experiment)
    corrected = named(
        "x_9h_1 x_9h_2 y_9h_1", design=[{"name": "x_9h_1", "time": 0, "condition": "x"}]
    )
    require_answers(corrected)
    assert "only up, down and flat" in said(corrected)


def test_a_shared_start_stays_when_conditions_are_chosen():
    experiment = named("0h a_1h a_2h b_1h b_2h", conditions=["b"], leave_out=["b_1h"])
    assert lay_out(experiment.samples).columns.tolist() == [0, 4]
    assert "shared starting point" in said(experiment)
    with pytest.raises(InputError, match="No condition is named c"):
        named("0h a_1h a_2h", conditions=["c"])


@pytest.mark.parametrize(
    ("batches", "warning"),
    [("12121212", None), ("11221122", "confounded with time"), ("11112222", "with condition")],
)
def test_confounded_batches_are_explained(batches, warning):
    names = [f"{c}_{t}h_{r}" for c in "xy" for t in (0, 1) for r in (1, 2)]
    sheet = "sample,donor|" + "|".join(map(",".join, zip(names, batches, strict=True)))
    found = [text for text in named(" ".join(names), sheet).warnings if "Batch" in text]
    assert [warning in text for text in found] == [True] * bool(warning)


@pytest.mark.parametrize(("last", "unit"), [(30, "minute"), (45, None)])
def test_a_sheet_that_bears_doubtful_names_out_takes_their_unit(last, unit):
    matrix = "id,972h_a_0min,972h_a_30min,wt_0min,wt_30min|a,1,2,3,4"
    sheet = f"sample,time|972h_a_0min,0|972h_a_30min,{last}|wt_0min,0|wt_30min,30"
    assert topics(read(matrix)) == ["time"]
    assert (read(matrix, sheet).time_unit, topics(read(matrix, sheet))) == (unit, [])
