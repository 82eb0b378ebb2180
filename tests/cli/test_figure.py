import json

import numpy as np
import pytest
from scipy.io import savemat

from tests.cases import command, disc_marks, disc_photo, load, refusal, save, save_case


@pytest.fixture
def folder(tmp_path):
    save_case(tmp_path, "strokes")
    save(tmp_path / "points.png", disc_photo())
    save(tmp_path / "bare.png", disc_photo())
    points = np.empty((1, 3), object)
    points[0] = [np.array([[32.0, 24], [30, 22]]), np.array([[3.0, 3]]), np.array([[60.0, 44]])]
    savemat(tmp_path / "pts_points.mat", {"pts": points})
    return tmp_path


def test_a_folder_gives_a_row_for_each_marked_image_ordered_by_k(folder):
    printed = command("figure", folder, "-o", folder / "figure.png", "--json")
    rows = json.loads(printed.stdout)["images"]
    assert [(row["name"], row["pixels"], row["k"], row["points"]) for row in rows] == [
        ("strokes", 48 * 64, 2, np.count_nonzero(disc_marks())),
        ("points", 48 * 64, 3, 4),
    ]
    assert "bare.png" in printed.stderr
    picture = load(folder / "figure.png")[..., :3].astype(int)
    is_disc = (np.abs(picture - (232, 182, 62)).max(axis=-1) < 8).any(axis=1)
    assert np.count_nonzero(np.diff(is_disc)) == 2 * len(rows)


def test_a_pdf_repeats_to_the_byte(folder):
    for name in ("a.pdf", "b.pdf"):
        printed = command(
            "figure", folder / "strokes.png", "-o", folder / name, "--colormap", "jet"
        )
    assert printed.stdout.split()[:4] == ["Image", "Pixels", "k", "Points"]
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "a.pdf").read_bytes() == (folder / "b.pdf").read_bytes()


def test_a_rerun_replaces_our_figure_but_nobody_elses_file(folder):
    words = "figure", folder / "strokes.png", "-o", (output := folder / "figure.png")
    theirs = save(output, disc_photo()).read_bytes()
    assert "--overwrite" in refusal(*words)
    assert output.read_bytes() == theirs
    command(*words, "--overwrite")
    first = output.read_bytes()
    command(*words, "--colormap", "jet")
    assert output.read_bytes() not in (theirs, first)


def test_points_are_drawn_on_the_constraints_and_the_segmentation(folder):
    command("figure", folder / "points.png", "-o", folder / "figure.png", "--colormap", "gray")
    columns = np.array_split(load(folder / "figure.png")[..., :3], 5, axis=1)
    for color in (0, 0, 255), (0, 255, 0), (255, 255, 0):
        shown = [(column == color).all(axis=-1).any() for column in columns]
        assert shown == [False, True, False, False, True]


def test_refusals(folder):
    photo, output = folder / "strokes.png", folder / "figure.png"
    assert "replace the input" in refusal("figure", photo, "-o", photo)
    assert ".pdf" in refusal("figure", photo, "-o", folder / "figure.doc")
    assert "no marks" in refusal("figure", folder / "bare.png", "-o", output)
    assert "one image" in refusal("figure", folder, "-s", folder / "pts_points.mat", "-o", output)
    assert not output.exists()
