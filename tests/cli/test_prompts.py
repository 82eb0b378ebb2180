"""Boxes, points and finished files, through the command."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.cases import (
    command,
    disc,
    disc_marks,
    disc_photo,
    load,
    refusal,
    report,
    save,
    save_case,
)
from tests.scenes import ball, overlap, photo_of, two_labels

BOX = "--box", "15,7,49,41"


@pytest.mark.parametrize(
    "prompt",
    [BOX, ("--point", "32,24"), ("--point", "32,24", "--background-point", "3,3")],
    ids=str,
)
def test_a_box_or_a_click_is_enough(tmp_path, prompt):
    command("run", save(tmp_path / "disc.png", disc_photo()), "-o", tmp_path, *prompt)
    assert np.mean(load(tmp_path / "disc.labels.png") == two_labels(disc())) > 0.99
    assert (report(tmp_path)["object"], report(tmp_path)["background"]) == (1, 2)


@pytest.mark.parametrize(("kept", "more"), [(1, ()), (1, BOX), (2, BOX), (2, ("--point", "32,24"))])
def test_one_kind_of_stroke_combines_with_them(tmp_path, kept, more):
    marks = save(tmp_path / "marks.png", disc_marks() * (disc_marks() == kept))
    command("run", save_case(tmp_path), "-s", marks, "-o", tmp_path, *more)
    assert overlap(load(tmp_path / "disc.labels.png") == 1, disc()) > 0.97


def test_several_boxes_are_several_objects_with_a_file_each(tmp_path):
    left, right = (ball((80, 160), (40, x), 25) for x in (40, 120))
    photo = save(tmp_path / "disc.png", photo_of(two_labels(left | right)))
    boxes = "--box", "10,10,70,70", "--box", "90,10,150,70", "--point", "120,40"
    command("run", photo, "-o", tmp_path, *boxes, "--save", "cutouts")
    assert np.mean(load(tmp_path / "disc.labels.png") == two_labels(left) + right) > 0.99
    for ending, wanted in (("cutout", left | right), ("cutout-1", left), ("cutout-3", right)):
        assert overlap(load(tmp_path / f"disc.{ending}.png")[..., 3] > 127, wanted) > 0.95


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--box", "10,10,70,40"), "outside the 64×48"),
        (("--box", "10,10,10,40"), "no area"),
        (("--point", "64,3"), "outside"),
        (("--background-point", "3,3"), "--box or --point"),
        ((*BOX, "--segments", 2), "not both"),
        ((*BOX, "--only", "labels", "--trim"), "cut-outs"),
        ((*BOX, "-o", "cup.gif"), ".webp"),
        ((*BOX, "-o", "cup.png", "--save", "mask"), "folder"),
    ],
)
def test_prompts_and_options_that_cannot_be_used_are_refused(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal("run", save(tmp_path / "disc.png", disc_photo()), *words)
    assert [path.name for path in tmp_path.iterdir()] == ["disc.png"]


@pytest.mark.parametrize(
    ("name", "more", "corner"),
    [
        ("cup.JPG", (), (255, 255, 255)),
        ("cup.webp", ("--background", "#ff0000"), (255, 0, 0)),
        ("cup.tif", ("--background", "blur"), (22, 32, 72)),
        ("cup.png", ("--background", "wall.png", "--edge", "hard"), (9, 99, 9)),
    ],
)
def test_a_finished_file_is_all_that_is_written(tmp_path, monkeypatch, name, more, corner):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "wall.png", np.full((9, 9, 3), (9, 99, 9), np.uint8))
    photo = save(tmp_path / "disc.png", disc_photo())
    command("run", photo, *BOX, "-o", f"new/{name}", *more, "--trim", 5)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]
    with Image.open(tmp_path / "new" / name) as picture:
        assert picture.format == Image.registered_extensions()[name[3:].lower()]
        assert np.allclose(picture.size, 27 + 2 * 5, atol=2)
        assert np.allclose(picture.convert("RGB").getpixel((0, 0)), corner, atol=8)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("shell", ["{} --help >/dev/full", "{} --json >/dev/full", "{} >&-"])
def test_a_full_or_closed_stdout_gets_no_traceback(tmp_path, shell):
    line = f"'{sys.executable}' -m segment run '{save_case(tmp_path)}' -o '{tmp_path}' --only mask"
    done = subprocess.run(shell.format(line), shell=True, capture_output=True, text=True)
    assert len(done.stderr.splitlines()) == ("full" in shell)
    assert done.returncode == ("full" in shell)
