import gzip

import pytest

from paracore.errors import InputError
from sowreap.augmenting import job
from sowreap.augmenting.formats import Input

TABLE = "text,n\na tea,1\na bus,2\n"


@pytest.mark.parametrize(
    ("name", "output", "reading", "message"),
    [
        ("d.csv", "out.jsonl", {}, "name it .csv"),
        ("d.csv", "out.tsv.gz", {}, "name it .csv"),
        ("d.csv", "out.xlsx", {}, "not text"),
        ("d.jsonl", "out.json", {}, "name it .jsonl"),
        ("d.csv", "d.csv", {}, "overwrite the input"),
        ("d.csv", ".", {}, "is a folder"),
        ("d.csv", "no/out.csv", {}, "does not exist"),
        ("d.csv", "out.csv", {"label": "kind"}, "no field named kind"),
        ("d.txt", "out.txt", {}, "--input_format"),
        ("d.yml", "out.yml", {"column": "text"}, "--column needs a table"),
    ],
)
def test_bad_usage_is_refused_before_any_work(
    run, models, tmp_path, name, output, reading, message
):
    (tmp_path / name).write_text(TABLE)
    with pytest.raises(InputError, match=message):
        run(name, output, **reading)
    assert not models.asked
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_standard_input_is_refused(models, tmp_path):
    with pytest.raises(InputError, match="more than once"):
        job.run(Input("-", "csv"), str(tmp_path / "o.csv"), models.serve, models.embed, 4, {}, dict)


def test_an_output_is_compressed_as_its_name_says(run, tmp_path):
    (tmp_path / "d.csv").write_text(TABLE)
    run("d.csv", "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).endswith(b"a bus,2,2,\n")


def test_a_row_that_fails_is_kept_but_a_job_in_which_all_do_writes_nothing(
    augment, tmp_path, caplog
):
    assert "a tea,1,1,\n" in augment("a.csv", TABLE, {"a tea": "too long"})
    assert "line 2: too long" in caplog.text
    with pytest.raises(InputError, match="2 of 2"):
        augment("b.csv", TABLE, {"a tea": "too long", "a bus": "too long"})
    assert not list(tmp_path.glob("*more_b*"))


def test_a_killed_job_resumes(augment, models, monkeypatch, tmp_path):
    monkeypatch.setattr("paracore.runtime.batching.CHUNK", 1)
    offered, serve = {"a tea": ["one tea"], "a bus": ["one bus"]}, models.serve

    def dies_second(requests):
        if models.asked:
            raise KeyboardInterrupt
        return serve(requests)

    models.serve = dies_second
    with pytest.raises(KeyboardInterrupt):
        augment("d.csv", TABLE, offered)
    assert not (tmp_path / "more_d.csv").exists()
    models.serve = serve
    assert augment("d.csv", TABLE, offered).endswith("one tea,1,1,0.75\none bus,2,2,0.75\n")
    assert [request.text for request in models.asked] == ["a tea", "a bus"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["d.csv", "more_d.csv"]


@pytest.mark.parametrize(("name", "text"), [("d.csv", TABLE), ("d.jsonl", '{"text": "a tea"}\n')])
def test_a_big_endian_file_comes_back_big_endian(run, tmp_path, name, text):
    (tmp_path / name).write_bytes(f"\ufeff{text}".encode("utf-16-be"))
    run(name, f"new-{name}")
    written = (tmp_path / f"new-{name}").read_bytes().decode("utf-16-be")
    assert written.rfind("\ufeff") == 0 and "a tea" in written
