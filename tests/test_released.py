"""What version 0.1.0 stored still opens. `released/` is as that version wrote it.

`batched` went through two batches, `approved` was saved on the page with `--method paper`, and
`drafted` has unsaved strokes.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from segment.draw.draft import read_draft
from segment.io.photos import read_photo
from segment.marks.reading import read_marks
from segment.outputs.report import read_report
from tests.cases import command, contents, disc, disc_marks, load, report, summary


@pytest.fixture
def folders(tmp_path):
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    os.utime(tmp_path / "results" / "batched.mask.png", (0, 0))  # git keeps no dates.
    return tmp_path / "photos", tmp_path / "results"


def test_marks_a_draft_and_a_report_open_whole(folders):
    photos, results = folders
    photo = read_photo(photos / "batched.png")
    assert_array_equal(read_marks(photos / "batched.marks.png", photo).array, disc_marks())
    saved = read_marks(photos / "approved.marks.png", photo)
    assert (saved.array[24, 32], saved.array[3, 32], saved.object_label) == (1, 2, 1)
    draft = read_draft(photos / ".segment-draw" / "drafted.png.json")
    assert [(stroke.value, len(stroke.points)) for stroke in draft.strokes] == [(1, 2), (2, 2)]
    opened = read_report(results / "batched.report.json")
    assert opened.items() >= report(results, "batched").items()
    assert (opened["background"], opened["approved"]) == (2, False)


def test_a_results_folder_is_ours_and_its_approved_result_is_kept(folders):
    photos, results = folders
    approved = contents(results, "approved.*")
    command("batch", photos, "-o", results, "--save", "coco", "--jobs", 1)
    assert contents(results, "approved.*") == approved
    rows = summary(results)
    assert [rows[f"{name}.png"]["status"] for name in ("approved", "batched")] == [
        "up to date",
        "done",
    ]
    assert_array_equal(load(results / "batched.labels.png") == 1, disc())
    exported = json.loads((results / "coco.json").read_bytes())
    assert {image["file_name"] for image in exported["images"]} == {"approved.png", "batched.png"}
    # No report lists the first batch's mask, so it might be the user's.
    assert not (results / "batched.mask.png").exists()
    assert (results / ".segment-earlier" / "batched.mask.png").exists()
