"""Texts as people save them, through `bulk.run` with a stand-in for the model."""

import csv
import gzip
import json
import os
from pathlib import Path

import filelock
import pytest

from paracore.errors import InputError
from paracore.io import bulk, progress, result_files, texts
from paracore.runtime import batching
from paracore.types import Paraphrase, Request, Result

SENTENCES = ["Zoë came, and left.", 'He said "no"; we went.']


def shouting(asked):
    found = (
        Paraphrase(text=r.text.upper(), score=0, similarity=1, quality=1, order=[], rules=[])
        for r in asked
    )
    return [
        Result(id=r.id, source=r.text, paraphrases=[p]) for r, p in zip(asked, found, strict=True)
    ]


def run(source, output, serve=shouting, form="auto", **settings):
    chosen = texts.Source(None, str(source), **settings)
    bulk.run(chosen, {}, serve, str(output), form, False, dict)


def read(tmp_path, name, content, **settings):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(texts.Source(None, str(tmp_path / name), **settings).items())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '\r\nZoë came, and left.\r\n \r\nHe said "no"; we went.\r\n\r\n'),
        ("a.csv", 'label,text\n1,"Zoë came, and left."\n,\n0,"He said ""no""; we went."\n'),
        ("a.csv", 'Survey;\n\n Text ;n\nZoë came, and left.;1\n"He said ""no""; we went.";2\n'),
        ("a.csv", 'text\nZoë came, and left.\n"He said ""no""; we went."\n'),
        ("a.tsv", 'A title\nsentence\tn\nZoë came, and left.\t1\nHe said "no"; we went.\t2'),
        ("a.jsonl", "\n\n".join(json.dumps({"text": s}, ensure_ascii=False) for s in SENTENCES)),
    ],
)
def test_every_form_gives_the_same_requests(tmp_path, name, content, encoding):
    found = read(tmp_path, name, content.encode(encoding))
    assert [item.request for item in found] == [
        Request(s, id=n) for n, s in enumerate(SENTENCES, 1)
    ]


@pytest.mark.parametrize(
    ("name", "content", "settings", "message"),
    [
        ("a.csv", "a,b\n1,2\n", {}, r"line 1 holds a \| b. Give --column"),
        ("a.csv", "a,b\n1,2\n", {"column": "3"}, "no column 3"),
        (
            "a.csv",
            "Review ID,Review Text\n1,It broke.\n",
            {"column": "2"},
            "--header or --noheader",
        ),
        ("a.csv", "review\nIt broke at once.\n", {}, "--header or --noheader"),
        ("a.csv", "id,body\n1,Go.\n2,text\n3,Stay.\n", {"column": "text"}, "no column named text"),
        ("a.csv", "text,text\n1,2\n", {}, "two columns"),
        ("a.csv", 'text,n\n"open,2\nmore,3\n', {}, "line 2: a quote"),
        ("a.json", '[{"text": "a"}]', {}, "one object on each line"),
        ("a.txt", "x" * 1_000_001, {}, "line 1: longer than"),
        ("a.trees", "(S (NN a))\n(S (NN b)\n", {}, "line 2: this tree is never closed"),
        ("a.txt", "2 3 1\n1 2 3\na b c\n", {}, "two lines of ranks and two sentences"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_ambiguous_file_is_explained(tmp_path, name, content, settings, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, **settings)


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("sentence,kind\nA b.,image\nC d.,text\n", ["A b.", "C d."]),
        ("text\nIt cost 1,000.\nYes,no.\n", ["It cost 1,000.", "Yes,no."]),
        ('text\n"A, b.\nC."\nD, e.\n', ["A, b.\nC.", "D, e."]),
        ("n,text\n1,A b.\nn,text\n", ["A b.", "text"]),
        ("id|text\n1|Yes, go.\n2|No.\n", ["Yes, go.", "No."]),
        ("n,text\n1,A\0 b.\n" + "2,C d.\n" * 30, ["A\0 b."] + ["C d."] * 30),
        ("n,text\n1," + "a " * 99_999 + "a", ["a " * 99_999 + "a"]),
    ],
    ids=[
        "a heading's word as data",
        "commas",
        "two lines",
        "a row like the header",
        "pipes",
        "a stray zero byte",
        "a long cell",
    ],
)
def test_cells_come_whole(tmp_path, content, wanted):
    assert [item.request.text for item in read(tmp_path, "a.csv", content)] == wanted


def test_our_own_outputs_can_be_read_again(tmp_path):
    (tmp_path / "in.csv").write_text('text,n\n"a\tb\nc",1\nd,2\n')
    run(tmp_path / "in.csv", tmp_path / "out.tsv")
    found = texts.Source(None, str(tmp_path / "out.tsv"), column="paraphrase").items()
    assert [item.request.text for item in found] == ["A\tB\nC", "D"]
    with pytest.raises(InputError, match="is a table"):
        result_files.read_outputs(str(tmp_path / "out.tsv"), 2)
    (tmp_path / "out.txt").write_text("a\nb\n\n\nc\n\n")
    assert result_files.read_outputs(str(tmp_path / "out.txt"), 3) == [["a", "b"], [], ["c"]]


def test_columns_are_kept_under_an_unknown_extension(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"review": "a", "label": 7}')
    run(tmp_path / "in.jsonl", tmp_path / "more.out", column="review")
    assert json.loads((tmp_path / "more.out").read_text())["label"] == 7


TREE = "(ROOT\n  (S (NP-SBJ (PRP We))\n    (VP (VBD did) (RB n't) (NP (-NONE- *)))\n    (. .)))\n"
ROWS = [("We", 2), ("did", 0), ("n't", 2), (".", 2)]


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("a.mrg", TREE),
        (
            "a.txt",
            f"Sentence #1 (4 tokens):\nWe didn't.\n\nTokens:\n[Text=We]\n\n"
            f"{TREE}\nroot(ROOT-0, did-2)\n\n",
        ),
        (
            "a.conllu",
            "".join(f"{n}\t{w}\t_\t_\t_\t_\t{h}\t_\t_\t_\n" for n, (w, h) in enumerate(ROWS, 1))
            + "\n",
        ),
    ],
)
def test_every_parsed_sentence_is_an_input_with_its_parse(tmp_path, name, block):
    found = [item.request for item in read(tmp_path, name, block * 3)]
    assert [request.text for request in found] == ["We didn't."] * 3
    assert [token.text for token in found[0].tokens] == [word for word, _ in ROWS]
    assert found[0].heads == (2, 0, 2, 2) or found[0].tree.chains()[0, 1] == ("NP",)


def test_conllu_without_a_text_is_spaced_by_its_marks(tmp_path):
    words = [("A", "_"), ("go", "SpaceAfter=No"), ("-", "SpaceAfter=No"), ("kart", "_"), ("!", "_")]
    rows = (f"{n}\t{word}" + "\t_" * 7 + f"\t{misc}\n" for n, (word, misc) in enumerate(words, 1))
    assert read(tmp_path, "a.conllu", "".join(rows))[0].request.text == "A go-kart !"


@pytest.mark.parametrize(
    "record", ["3 1 2\n1 2\nwe can't go\nx y\n\n", "we can't go\nx y\n3 1 2\n1 2\n\n"]
)
def test_given_orders_rank_the_files_own_tokens(tmp_path, record):
    found = read(tmp_path, "a.txt", record * 2, form="orders")
    assert [(len(i.request.tokens), i.request.order) for i in found] == [(3, [3, 1, 2])] * 2


@pytest.mark.parametrize(("has_header", "first"), [(True, "It broke."), (False, "Review Text")])
def test_a_flag_says_whether_numbered_columns_have_a_header(tmp_path, has_header, first):
    content = "Review ID,Review Text\n1,It broke.\n"
    found = read(tmp_path, "a.csv", content, column="2", has_header=has_header)
    assert found[0].request.text == first


def test_a_table_keeps_its_columns_and_only_our_cells_are_guarded(tmp_path):
    (tmp_path / "in.csv").write_text('label;review;note\n-1;"=a\nb";@x\n2;c;d; e\n')
    run(tmp_path / "in.csv", tmp_path / "out.csv", column="review")
    with (tmp_path / "out.csv").open(newline="") as stream:
        header, first, second = csv.reader(stream, delimiter=";")
    assert header == ["label", "review", "input_note", "paraphrase", "rank", "note"]
    assert first == ["-1", "=a\nb", "@x", "'=A\nB", "1", ""]
    assert second[:5] == ["2", "c", "d; e", "", ""] and "4 cells, not 3" in second[5]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_a_table_comes_back_in_its_own_form(tmp_path, monkeypatch, delimiter, encoding):
    monkeypatch.setattr(batching, "CHUNK", 1)
    rows = [
        ["", "Text", "phone"],
        ["", "café", "+44 20 7946 0958"],
        ['"  007 "', '"b"', '"-1,234.50\r\nnet"'],
    ]
    added = [["paraphrase", "rank", "note"], ["CAFÉ", "1", ""], ["B", "1", ""]]

    def saved(table):
        return "".join(delimiter.join(row) + "\r\n" for row in table).encode(encoding)

    (tmp_path / "in.csv").write_bytes(saved(rows))
    run(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == saved(map(list.__add__, rows, added))


def test_a_big_endian_table_comes_back_big_endian(tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK", 1)
    (tmp_path / "in.csv").write_bytes("\ufefftext,n\ncafé,1\nb,2\n".encode("utf-16-be"))
    run(tmp_path / "in.csv", tmp_path / "out.csv")
    saved = "\ufefftext,n,paraphrase,rank,note\ncafé,1,CAFÉ,1,\nb,2,B,1,\n"
    assert (tmp_path / "out.csv").read_bytes() == saved.encode("utf-16-be")


def test_text_that_comes_from_no_table_stays_text_in_one(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "=a", "@b": "+c"}')
    run(tmp_path / "in.jsonl", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "text,'@b,paraphrase,rank,note\n'=a,'+c,'=A,1,\n"


@pytest.mark.parametrize("value", ["1e999", "[" * 600 + "]" * 600], ids=["huge", "deep"])
def test_a_value_that_could_not_be_written_back_fails_only_its_record(tmp_path, value):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "a", "id": {value}}}\n{{"text": "b"}}')
    run(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    first, second = result_files.read_results(tmp_path / "out.jsonl")
    assert first.error and second.paraphrases[0].text == "B"


def test_joined_shards_are_scored_in_the_order_of_their_ids(tmp_path):
    def outputs(ids):
        records = ({"id": n, "paraphrases": [{"text": str(n)}]} for n in ids)
        (tmp_path / "o.jsonl").write_text("\n".join(map(json.dumps, records)))
        return result_files.read_outputs(str(tmp_path / "o.jsonl"), 3)

    assert outputs([2, 1, 3]) == [["1"], ["2"], ["3"]]
    with pytest.raises(InputError, match="more than one record with the id 1"):
        outputs([1, 2, 1])


def test_a_logged_job_reports_its_progress(numbers, monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS", 0)
    with caplog.at_level("INFO", "sowreap"):
        run(*numbers)
    assert "finished 6 of 10 inputs" in caplog.text


def test_json_carries_other_keys_and_refuses_a_misspelt_control(tmp_path):
    lines = [{"text": "a", "label": [1], "source": "web"}, {"text": "b", "lenght": 3}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run(tmp_path / "in.jsonl", tmp_path / "out.jsonl.gz")
    first, second = map(
        json.loads, gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()
    )
    assert (first["label"], first["source"], first["input_source"]) == ([1], "a", "web")
    assert "did you mean 'length'" in second["error"]


@pytest.fixture
def numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK", 3)
    (tmp_path / "in.txt").write_text("".join(f"n{n}\n" for n in range(10)))
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "in.txt", tmp_path / "out.csv"


def interrupted(asked):
    if asked[0].id > 6:
        raise KeyboardInterrupt
    return shouting(asked)


def test_a_killed_job_resumes_with_no_line_lost_or_repeated(numbers, tmp_path):
    source, output = numbers
    with pytest.raises(KeyboardInterrupt):
        run(source, output, interrupted)
    assert output.read_text() == "old"
    with open(f"{output}.partial", "a") as stream:
        stream.write("half a li")
    seen = []
    run(source, output, lambda asked: seen.extend(r.id for r in asked) or shouting(asked))
    run(source, tmp_path / "whole.csv")
    assert seen == [7, 8, 9, 10] and output.read_text() == (tmp_path / "whole.csv").read_text()
    assert len(list(tmp_path.iterdir())) == 3


def test_another_job_never_discards_finished_rows(numbers):
    source, output = numbers
    with pytest.raises(KeyboardInterrupt):
        run(source, output, interrupted)
    source.write_text(source.read_text().replace("n", "m"))
    finished = output.with_suffix(".csv.partial").read_text()
    with pytest.raises(InputError, match=r"6 finished inputs.*delete .*out\.csv\.progress"):
        run(source, output, form="text")
    assert output.with_suffix(".csv.partial").read_text() == finished
    output.with_suffix(".csv.progress").unlink()
    run(source, output, form="text")
    assert output.read_text().split() == [f"M{n}" for n in range(10)]


def test_unfinished_output_is_as_private_as_the_file_that_it_will_replace(numbers):
    source, output = numbers
    output.chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        run(source, output, interrupted)
    assert output.with_suffix(".csv.partial").stat().st_mode & 0o777 == 0o600


def test_shards_part_the_input_and_keep_its_ids(numbers):
    ids = []
    for index in range(3):
        with pytest.raises(InputError, match="each shard its own --output"):
            run(*numbers, shard=f"{index}/3")
        numbers[1].unlink()
        run(*numbers, form="jsonl", shard=f"{index}/3")
        ids.append([json.loads(line)["id"] for line in numbers[1].read_text().splitlines()])
    assert ids == [[1, 4, 7, 10], [2, 5, 8], [3, 6, 9]]
    numbers[1].unlink()
    with pytest.raises(InputError, match="from 0 to n - 1"):
        run(*numbers, shard="3/3")


def test_outputs_that_cannot_be_written_are_named(numbers, tmp_path):
    source, output = numbers
    os.link(source, tmp_path / "link.txt")
    with pytest.raises(InputError, match="overwrite the input"):
        run(source, tmp_path / "link.txt")
    with pytest.raises(InputError, match="overwrite the input"):
        run(source.replace(tmp_path / "a.partial"), tmp_path / "a")
    (tmp_path / "a.partial").replace(source)
    with filelock.FileLock(f"{output}.lock"), pytest.raises(InputError, match="another job"):
        run(source, output)
    if os.path.exists("/dev/full"):
        with pytest.raises(InputError, match="cannot write /dev/full: No space left"):
            run(source, "/dev/full")


def test_a_text_gets_its_lines_number_beside_its_id(tmp_path):
    (tmp_path / "in.txt").write_text("a\n\nb\n")
    run(tmp_path / "in.txt", tmp_path / "out.jsonl")
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(record["id"], record["line"]) for record in records] == [(1, 1), (2, 3)]


@pytest.mark.parametrize("name", ["out.json", "out.xlsx"])
def test_nothing_is_written_under_the_name_of_another_format(numbers, tmp_path, name):
    with pytest.raises(InputError, match="name it"):
        run(numbers[0], tmp_path / name)


def test_a_job_ends_cleanly_where_an_open_file_cannot_be_deleted(tmp_path, monkeypatch):
    """Windows is such a system."""

    def unlink(path, missing_ok=False, really=Path.unlink):
        if path.suffix == ".lock":
            try:
                with filelock.FileLock(path, timeout=0):
                    pass
            except filelock.Timeout as error:
                raise PermissionError("another process is using the file") from error
        really(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink)
    (tmp_path / "in.txt").write_text("We left.\n")
    run(tmp_path / "in.txt", tmp_path / "out.jsonl")
    assert {path.name for path in tmp_path.iterdir()} == {"in.txt", "out.jsonl"}
