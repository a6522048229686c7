import gzip
import lzma

import pytest

from paracore.errors import InputError
from paracore.io.lines import TextFile, read_lines


@pytest.mark.parametrize(
    ("name", "pack"), [("f", bytes), ("f.gz", gzip.compress), ("f.XZ", lzma.compress)]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_what_notepad_saves_reads_right(tmp_path, name, pack, encoding):
    (tmp_path / name).write_bytes(pack("é…\fa\r\n\nb".encode(encoding)))
    assert list(read_lines(tmp_path / name)) == [(1, "é…\fa"), (2, ""), (3, "b")]


def test_any_other_encoding_can_be_named(tmp_path):
    (tmp_path / "f").write_bytes("привет".encode("cp1251"))
    assert list(read_lines(tmp_path / "f", "cp1251")) == [(1, "привет")]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("f", b"caf\xe9 au lait", "utf-8", "name its --encoding"),
        ("f", b"a", "klingon", "unknown encoding"),
        ("f.xlsx", b"PK\x03\x04\0\0\0\x08\0", None, "Save a workbook as CSV"),
        ("f.gz", gzip.compress(b"a\n" * 99, mtime=0)[:-9], None, "is damaged"),
    ],
)
def test_an_unreadable_file_is_explained(tmp_path, name, content, encoding, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name, encoding))


def test_plain_ascii_counts_as_utf_8(tmp_path):
    """So it is written back as such, and a stream may go on with any letter."""
    (tmp_path / "a.txt").write_text("text,n\nhello,1\n")
    assert TextFile(tmp_path / "a.txt").encoding == "utf-8"
