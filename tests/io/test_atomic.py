import errno
from pathlib import Path

import pytest

from segment.errors import SegmentError
from segment.io.atomic import check_folder, claimed, write_files
from tests.cases import contents


def test_files_replace_earlier_ones(tmp_path):
    write_files(tmp_path / "new", {"a": b"1", "b": b"2", "c": b"3"})
    write_files(tmp_path / "new", {"a": b"4"}, obsolete=["a", "b"])
    assert contents(tmp_path / "new") == {"a": b"4", "c": b"3"}


def test_a_full_disk_leaves_the_earlier_set_whole(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": b"old", "b": b"old"})
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        write_bytes(path, content[:1])
        if path.name == "b":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(SegmentError, match="No space left"):
        write_files(tmp_path, {"a": b"new", "b": b"new"})
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_an_interrupted_replacement_leaves_no_report(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": b"old", "b": b"old", "report": b"old"})
    replace = Path.replace

    def interrupt(path, target):
        if path.name == "b":
            raise KeyboardInterrupt
        replace(path, target)

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, {"a": b"new", "b": b"new", "report": b"new"})
    assert contents(tmp_path, "[!.]*") == {"a": b"new", "b": b"old"}
    assert claimed(tmp_path / "report") == ["a", "b", "report"]


def test_inputs_are_neither_replaced_nor_removed(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "input").write_bytes(b"mine")
    inputs = [tmp_path / "sub" / ".." / "input"]
    with pytest.raises(SegmentError, match="replace the input"):
        write_files(tmp_path, {"other": b"", "input": b""}, inputs)
    assert not (tmp_path / "other").exists()
    write_files(tmp_path, {"other": b""}, inputs, obsolete=["input"])
    assert (tmp_path / "input").read_bytes() == b"mine"


def test_a_folder_is_checked_without_being_made(tmp_path):
    check_folder(tmp_path / "a" / "b")
    assert contents(tmp_path) == {}
    (tmp_path / "a").touch()
    with pytest.raises(SegmentError, match="not a folder"):
        check_folder(tmp_path / "a" / "b")
