"""Only our own files are replaced, and none of them is left stale."""

import json
import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

from tests.cases import (
    command,
    contents,
    disc,
    disc_marks,
    disc_photo,
    load,
    refusal,
    report,
    save,
    save_case,
)


@pytest.mark.parametrize("name", ["disc.labels.png", "disc.report.json", "disc.mask-2.png"])
def test_the_users_own_file_is_replaced_only_on_request(tmp_path, name):
    words = "run", save_case(tmp_path), "-o", tmp_path, "--save", "masks"
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    message = refusal(*words)
    assert name in message and "-o" in message and "--overwrite" in message
    assert contents(tmp_path) == before
    command(*words, "--overwrite")
    assert (tmp_path / name).read_bytes() != b"mine"


@pytest.mark.parametrize("output", ["out", "cup.png"])
def test_a_namesake_is_refused_but_an_edited_or_moved_photo_is_not(tmp_path, output):
    home = tmp_path / "home"
    first, second = (save_case(home / f"day{day}", seed=day) for day in (1, 2))
    command("run", first, "-o", home / output)
    assert "another image" in refusal("run", second, "-o", home / output)
    save(first, disc_photo(3))
    command("run", first, "-o", home / output)
    moved = home.rename(tmp_path / "moved")
    command("run", save(moved / "day1" / "disc.png", disc_photo(4)), "-o", moved / output)
    shutil.move(moved / "day1", tmp_path / "elsewhere")
    command("run", tmp_path / "elsewhere" / "disc.png", "-o", moved / output)


def test_an_edited_output_is_kept_and_a_damaged_one_is_redone(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path / "out"
    labels = tmp_path / "out" / "disc.labels.png"
    command(*words)
    for path, size in ((labels, 0), (labels, 50), (labels.with_name("disc.report.json"), 0)):
        os.truncate(path, size)
        command(*words)
        assert np.array_equal(load(labels) == 1, disc())
    save(labels, disc_marks())
    assert "edited" in refusal(*words)
    assert np.array_equal(load(labels), disc_marks())


def test_earlier_outputs_stay_while_they_are_current_and_go_once_they_are_not(tmp_path):
    photo, out = save_case(tmp_path), tmp_path / "out"
    command("run", photo, "-o", out, "--only", "mask")
    command("run", photo, "-o", out, "--only", "labels")
    assert set(report(out)["files"]) == {"disc.mask.png", "disc.labels.png"}
    save(out / "disc.overlay.png", disc_photo())  # The user's.
    save(tmp_path / "disc.marks.png", np.roll(disc_marks(), 1, axis=1))
    command("run", photo, "-o", out, "--only", "labels")
    assert set(contents(out)) == {"disc.labels.png", "disc.report.json", "disc.overlay.png"}


def test_an_approved_result_yields_only_to_named_options_or_new_inputs(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path

    def method_after(*more, marks=None):
        command(*words, "--method", "paper")
        (tmp_path / "disc.report.json").write_text(
            json.dumps(report(tmp_path) | {"approved": True})
        )
        if marks is not None:
            save(tmp_path / "disc.marks.png", marks)
        command(*words, *more)
        return report(tmp_path)["options"]["method"], report(tmp_path)["approved"]

    assert method_after("--save", "mask") == ("paper", True)
    assert method_after("--method", "color") == ("color", False)
    assert method_after(marks=np.roll(disc_marks(), 1, axis=1)) == ("color", False)


def test_a_run_that_is_cut_short_while_replacing_can_be_repeated(tmp_path, monkeypatch):
    words = "run", save_case(tmp_path), "-o", tmp_path / "out"
    move = Path.replace

    def interrupt(path, target):
        if path.name == "disc.cutout.png":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", interrupt)
        command(*words, status=1)
    command(*words)
    assert set(contents(tmp_path / "out")) == {
        *report(tmp_path / "out")["files"],
        "disc.report.json",
    }


def test_a_report_cannot_name_files_outside_its_folder(tmp_path):
    photo, out = save_case(tmp_path), tmp_path / "out"
    command("run", photo, "-o", out)
    (precious := tmp_path / "precious").write_text("mine")
    (out / "disc.report.json").write_text(json.dumps(report(out) | {"files": ["../precious"]}))
    command("run", photo, "-o", out, "--overwrite", "--tol", 0.01)
    assert precious.exists()


def test_files_pass_through_no_private_folder(tmp_path, monkeypatch):
    """On Windows they would keep its permissions."""
    modes, move = set(), Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda path, to: modes.add(path.parent.stat().st_mode) or move(path, to)
    )
    command("run", save_case(tmp_path), "-o", tmp_path / "out")
    assert set(map(stat.S_IMODE, modes)) == {stat.S_IMODE((tmp_path / "out").stat().st_mode)}


def test_a_finished_file_replaces_neither_the_photo_nor_the_users_file(tmp_path):
    photo = save_case(tmp_path)
    assert "replace the input" in refusal("run", photo, "-o", photo, "--overwrite")
    assert "--overwrite" in refusal("run", photo, "-o", save(tmp_path / "a.png", disc_photo(9)))
