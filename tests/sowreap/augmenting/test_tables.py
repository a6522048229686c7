import json

import pytest

from paracore.errors import InputError

OFFERED = {"a tea": ["tea; hot"], "a bus": ["one bus"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_keeps_its_dialect_and_cells(augment, encoding):
    text = 'Café list\r\n\r\nid;Text;Label\r\n007;"a tea";thé\r\n;;\r\n=1;a bus ;ride'
    assert augment("d.csv", text, OFFERED, encoding).split("\r\n") == [
        "id;Text;Label;origin;quality",
        '007;"a tea";thé;1;',
        "=1;a bus ;ride;2;",
        '007;"tea; hot";thé;1;0.75',
        "=1;one bus;ride;2;0.75",
        "",
    ]


def test_a_paraphrase_that_the_encoding_lacks_is_dropped(augment):
    written = augment("d.csv", "text,n\nthé café,1\n", {"thé café": ["a → b"]}, "cp1252")
    assert written == "text,n,origin,quality\nthé café,1,1,\n"


def test_a_table_without_a_header_gets_none(augment):
    offered = {"a tea": ["the bus", "the tea"]}
    options = {"column": "2", "label": "1", "has_header": False}
    written = augment("d.tsv", "x\ta tea\ny\ta bus\n", offered, **options)
    assert written == "x\ta tea\t1\t\ny\ta bus\t2\t\nx\tthe tea\t1\t0.75\n"


def test_new_cells_are_quoted_as_the_files_own_are(augment):
    quoted = augment("a.tsv", '"text"\t"n"\n"a bus"\t"x"\n', OFFERED)
    assert quoted.splitlines()[1:] == ['"a bus"\t"x"\t1\t""', '"one bus"\t"x"\t1\t0.75']
    bare = augment("b.tsv", 'text\tn\nsay "hi"\tx\n', {'say "hi"': ['write "hi"']})
    assert bare.endswith('\nwrite "hi"\tx\t1\t0.75\n')


def test_a_second_run_adds_rows_but_no_columns(augment):
    first = augment("a.csv", "text,n\na tea,1\na bus,2\n", OFFERED)
    second = augment("b.csv", first, {"a bus": ["one bus", "some bus"], "one bus": ["no"]})
    assert second == first + "some bus,2,2,0.75\n"


def test_two_label_columns_need_the_flag(augment):
    with pytest.raises(InputError, match="both Label and category; choose one with --label"):
        augment("d.csv", "text,Label,category\na tea,1,2\n", OFFERED)


def test_json_lines_come_back_as_written(augment, models, caplog):
    text = '{"TEXT":"a bus","length":1.50,"n":"\\u00e9"}\r\n\r\nbroken\r\n{"n": 1}'
    assert augment("d.jsonl", text, OFFERED, "utf-8-sig").split("\r\n") == [
        '{"TEXT":"a bus","length":1.50,"n":"\\u00e9", "origin": 1, "quality": null}',
        "broken",
        '{"n": 1, "origin": 3, "quality": null}',
        '{"TEXT": "one bus", "length": 1.5, "n": "é", "origin": 1, "quality": 0.75}',
        "",
    ]
    assert [request.length for request in models.asked] == [None]
    assert "line 3: not JSON" in caplog.text


def test_a_second_run_on_json_lines_adds_no_keys(augment):
    first = augment("a.jsonl", '{"text": "a bus"}\n', OFFERED)
    assert augment("b.jsonl", first, OFFERED) == first


def test_json_lines_in_ascii_give_valid_utf_8(augment):
    written = augment("d.jsonl", '{"text": "a bus", "n": "\\u00e9"}\n', OFFERED)
    assert [json.loads(line)["n"] for line in written.splitlines()] == ["é", "é"]
