import math

import pytest

from input_pipeline import curation, pairs
from input_pipeline.pairs import BadLine, Pair
from paracore.errors import InputError


def read(tmp_path, content, name="p.txt", form="auto"):
    (tmp_path / name).write_text(content)
    return list(pairs.read_pairs(tmp_path / name, pairs.Reading(form)))


@pytest.mark.parametrize(
    "content",
    [
        'a "b\tc d\ne\tf\n',
        'source\ttarget\tgroup\na "b\tc d\t7\n\ne\tf\t8',
        'a "b\nc d\n\n\ne\nf\n',
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, content):
    assert [(p.source, p.target) for p in read(tmp_path, content)] == [('a "b', "c d"), ("e", "f")]


@pytest.mark.parametrize(
    "content",
    [
        '"Yes, go.",Leave.\nNo.,"Stay; ""sit""."\n',
        'My pairs;\n\nSource;Target\nYes, go.;Leave.\n;\nNo.;"Stay; ""sit""."\n',
        'sep=,\nid,target,source\n1,Leave.,"Yes, go."\n2,"Stay; ""sit"".",No.\n',
        'A title\nsentence1\tsentence2\nYes, go.\tLeave.\nNo.\tStay; "sit".\n',
    ],
)
def test_every_kind_of_table_gives_the_same_pairs(tmp_path, content):
    found = [(pair.source, pair.target) for pair in read(tmp_path, content, "p.csv")]
    assert found == [("Yes, go.", "Leave."), ("No.", 'Stay; "sit".')]


def test_bare_quotes_do_not_join_rows_but_a_spreadsheets_do(tmp_path):
    bare = read(tmp_path, 'a\tb.\n"c\td\ne"\tf\n"g\th"\n')
    assert [pair.source for pair in bare] == ["a", '"c', 'e"', '"g']
    saved = read(tmp_path, 'a\tb.\n"c\nd"\te\nf\t"g\th"\n')
    assert [(p.source, p.target) for p in saved] == [("a", "b."), ("c\nd", "e"), ("f", "g\th")]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("p.tsv", "old\tnew\nWe left.\tWe went.\n", "old,NEW"),
        (
            "p.csv",
            "ID,Original Text,Rewritten Text\nq1,We left.,We went.\n",
            "original text,Rewritten Text",
        ),
        ("p.csv", "Original Sentence,Edited\nWe left.,We went.\n", "Original Sentence,edited"),
        ("p.csv", "q1,We left.,We went.\n" * 3, "2,3"),
        ("p.txt", "We left.;We went.\nGo on.;Proceed.\n", "1,2"),
        ("p.txt", "We left. ||| We went.\nGo on. ||| Proceed.\n", "1,4"),
    ],
)
def test_a_doubtful_layout_is_read_only_once_its_columns_are_named(
    tmp_path, name, content, columns
):
    with pytest.raises(InputError, match="--columns="):
        read(tmp_path, content, name)
    first = pairs.read_test_set(tmp_path / name, pairs.Reading(columns=columns.split(",")))[0]
    assert (first.source, first.target) == ("We left.", "We went.")


def test_an_exact_heading_wins_over_one_like_it(tmp_path):
    [pair] = read(tmp_path, "input,source,ref,target\nReword.,We left.,d1,We went.\n", "p.csv")
    assert (pair.source, pair.target) == ("We left.", "We went.")


def test_named_columns_do_not_hide_a_column_of_labels(tmp_path):
    (tmp_path / "p.csv").write_text("a1,b1,label\nWe left.,We came.,0\n")
    with pytest.raises(InputError, match="--label=1"):
        pairs.read_test_set(tmp_path / "p.csv", pairs.Reading(columns=["a1", "b1"]))


def test_the_third_column_is_a_score_or_a_group(tmp_path):
    [pair] = read(tmp_path, "a\tb\t0.25", form="paranmt")
    assert (pair.source, pair.target, pair.score) == ("b", "a", 0.25)
    with pytest.raises(InputError, match="--input_format=paranmt"):
        read(tmp_path, "a\tb\t0.25")
    [pair] = read(tmp_path, "a\tb\t25")
    assert pair.group == "25" and math.isnan(pair.score)
    assert read(tmp_path, "a\tb\t0.25", form="tsv")[0].group == "0.25"


def test_bad_lines_are_reported_with_their_number(tmp_path):
    rows = read(tmp_path, "a\tb\nlonely\nc\t\n")
    assert rows[1:] == [
        BadLine(2, "the wrong number of columns"),
        BadLine(3, "a side is empty"),
    ]
    with pytest.raises(InputError, match="line 2"):
        pairs.read_test_set(tmp_path / "p.txt")


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("p.txt", "a\nb\nc\n", "line 3: .* no partner"),
        ("p.csv", "a\nc\n", "one column"),
        ("p", "\n", "empty"),
    ],
)
def test_unusable_files_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_curation_favours_faithful_reorderings():
    good = [Pair(n, f"on day {n} we met", f"we met on day {n}", "") for n in range(50)]
    bad = [Pair(n, f"we met on day {n}", f"we met on day {n + 1}", "") for n in range(50, 100)]
    chosen = curation.best_lines(good + bad, 20)
    assert len(chosen) == 20 and max(chosen) < 50


def test_curation_repeats_a_target_only_when_every_one_has_a_pair():
    found = [Pair(n, f"on day {n} we met", f"we met on day {n % 10}", "") for n in range(40)]
    for count, turns in ((10, 1), (30, 3), (99, 4)):
        targets = [line % 10 for line in curation.best_lines(found, count)]
        assert sorted(targets) == sorted(list(range(10)) * turns)


def test_a_spreadsheets_quoting_is_undone_and_quotations_are_not(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text('"Say ""no""."\tRefuse.\n"Go."\t"Leave."\t"g"\n"Stop."\t"Halt," he said.\n')
    assert [(pair.source, pair.target) for pair in pairs.read_test_set(path)] == [
        ('Say "no".', "Refuse."),
        ("Go.", "Leave."),
        ('"Stop."', '"Halt," he said.'),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "s1\nt1\ns2\n\ns3\nt3\ns4\n\n", "line 3: this sentence has no partner"),
        ("a.tsv", "1\tGo.\tLeave.\n" * 3, "--columns=2,3"),
    ],
)
def test_files_that_would_give_wrong_pairs_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        list(pairs.read_pairs(tmp_path / name))


def test_a_group_pairs_its_first_line_with_each_of_the_others(tmp_path):
    path = tmp_path / "few.groups"
    path.write_text("We left.\nWe went.\nOff we went.\n\n \nAlone.\n\nIt rained.\nRain fell.")
    assert list(pairs.read_pairs(path)) == [
        Pair(2, "We left.", "We went.", "we left."),
        Pair(3, "We left.", "Off we went.", "we left."),
        BadLine(6, "a group has only one sentence"),
        Pair(9, "It rained.", "Rain fell.", "it rained."),
    ]


def test_rows_that_may_be_no_paraphrases_must_be_selected(tmp_path):
    rows = "We left.\tWe went.\t1\nWe left.\tWe came.\t0\n"
    with pytest.raises(InputError, match="--columns=1,2,,3"):
        read(tmp_path, rows, "p.tsv")
    with pytest.raises(InputError, match="--label=1"):
        read(tmp_path, f"question1\tquestion2\tis_duplicate\n{rows}", "p.tsv")
    assert [
        p.target for p in pairs.read_pairs(tmp_path / "p.tsv", reading=pairs.Reading(label="1"))
    ] == ["We went."]


def test_a_flawed_rows_correction_is_a_paraphrase(tmp_path):
    rows = [
        "source,output,label,correction",
        "We left.,We came.,meaning,We went.",
        "Go.,Og.,grammar,",
    ]
    (tmp_path / "p.csv").write_text("\n".join(rows))
    assert [
        p.target for p in pairs.read_pairs(tmp_path / "p.csv", reading=pairs.Reading(label="good"))
    ] == ["We went."]


@pytest.mark.parametrize("label", ["1", "1.0"])
def test_a_label_is_the_same_with_a_decimal_point(tmp_path, label):
    (tmp_path / "p.csv").write_text("source,target,label\na,b,1.0\nc,d,1\ne,f,0.0\ng,h,10\n")
    found = pairs.read_test_set(tmp_path / "p.csv", pairs.Reading(label=label))
    assert [pair.source for pair in found] == ["a", "c"]
