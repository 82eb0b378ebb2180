import csv
import json
from unittest.mock import Mock

import numpy as np
import pytest

from segment import examples
from tests.cases import (
    agreement,
    command,
    contents,
    disc,
    disc_marks,
    disc_photo,
    load,
    refusal,
    save,
    save_case,
    summary,
)

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "it's $my #photos"
    for seed, name in enumerate("ab"):
        save_case(folder, name, seed)
    return folder


def statuses(out):
    return {name: row["status"] for name, row in summary(out).items()}


def test_outputs_are_those_of_run(photos, out, tmp_path):
    printed = command("batch", photos, "-o", out, "--json")
    command("run", photos / "b.png", "-o", tmp_path / "single")
    assert contents(out, "b.*.png") == contents(tmp_path / "single", "*.png")
    area = (load(out / "a.labels.png") == 1).sum()
    assert summary(out)["a.png"]["areas"] == f"1={area} 2={48 * 64 - area}"
    assert json.loads(printed.stdout)["images"][0]["areas"]["1"] == area


def test_each_problem_is_named_and_costs_that_image_alone(photos, out):
    save_case(photos, "torn").write_bytes(b"not a picture")
    save(photos / "b.jpg", disc_photo())
    save(photos / "bare.png", disc_photo())
    save(photos / "lost.marks.png", disc_marks())
    (photos / "junk.png").write_bytes(b"not a picture")
    save_case(photos, "drafted")
    (photos / ".segment-draw").mkdir()
    (photos / ".segment-draw/drafted.png.json").write_text('{"strokes": [{"label": 1}]}')
    save(photos / "face.mask.jpg", disc_photo())
    save(photos / "face.mask.marks.png", disc_marks())
    printed = command("batch", photos, "-o", out, status=1)
    problems = {
        "junk.png": "failed",
        "drafted.png": "unsaved strokes",
        "b.jpg": "failed",
        "b.png": "failed",
        "torn.png": "failed",
        "bare.png": "no marks",
        "lost.marks.png": "no image",
    }
    assert statuses(out) == {"a.png": "done", "face.mask.jpg": "done", **problems}
    assert {line.partition(":")[0] for line in printed.stderr.splitlines()} == set(problems)
    page = (out / "index.html").read_text(encoding="utf-8")
    assert page.index("torn.png") < page.index("bare.png") < page.index("a.thumbnail.jpg")


def test_a_rerun_redoes_only_what_changed(photos, out):
    def redone(*arguments):
        command("batch", photos, "-o", out, *arguments)
        return [name for name, status in statuses(out).items() if status == "done"]

    both = ["a.png", "b.png"]
    assert redone() == both
    (photos / "a.png").touch()
    assert redone() == []
    save(photos / "a.png", disc_photo(9))
    assert redone() == ["a.png"]
    save(photos / "b.marks.png", disc_marks(outside=3))
    assert redone() == ["b.png"]
    (out / "a.cutout.png").unlink()
    assert redone() == ["a.png"]
    (out / "b.report.json").write_text("")
    assert redone() == ["b.png"]
    assert redone("--force") == both
    assert redone("--save", "mask") == both
    assert redone("--save", "coco") == []
    assert redone("--spacing", "1,2") == both
    assert redone("--spacing", "1,2") == []


def test_an_unrelated_json_beside_the_marks_is_no_input(photos, out):
    marks = (photos / "a.marks.png").rename(photos / "strokes.png")
    (photos / "strokes.json").write_text("{}")
    command("run", photos / "a.png", "--scribbles", marks, "-o", out)
    assert set(json.loads((out / "a.report.json").read_text())["inputs"]) == {"photo", "marks"}


def test_outputs_among_the_photos_are_not_taken_for_photos(photos):
    save_case(photos / "sub", "a")
    for _ in range(2):
        command("batch", photos, "-o", photos, "--recursive", "--segments", 2, "--save", "masks")
    assert statuses(photos) == dict.fromkeys(["a.png", "b.png", "sub/a.png"], "up to date")
    assert 'src="sub/a.thumbnail.jpg"' in (photos / "index.html").read_text(encoding="utf-8")


def test_a_colour_keeps_its_label_where_others_are_missing(photos, out):
    for name, outside in (("a", (255, 0, 0)), ("b", (0, 0, 255))):
        paints = np.array([(0, 0, 0, 0), (255, 255, 0, 255), (*outside, 255)], np.uint8)
        save(photos / f"{name}.marks.png", paints[disc_marks()])
    command("batch", photos, "-o", out)
    first, second = load(out / "a.labels.png"), load(out / "b.labels.png")
    assert first[24, 32] == second[24, 32]
    assert first[0, 0] == 2 != second[0, 0]


def test_truth_is_a_label_image_or_a_plain_mask(photos, out, tmp_path):
    smaller = disc(radius=10)
    save(
        tmp_path / "truth/a.png", np.where(smaller, 1, np.where(disc(radius=16), 0, 2)).astype("u1")
    )
    save(tmp_path / "truth/b.png", smaller * np.uint8(255))
    printed = command("batch", photos, "-o", out, "--truth", tmp_path / "truth", "--only", "mask")
    assert float(summary(out)["a.png"]["iou"]) == 1
    wanted = smaller.sum() / np.count_nonzero(load(out / "b.mask.png"))
    assert float(summary(out)["b.png"]["iou"]) == pytest.approx(wanted, abs=1e-4)
    assert "mean IoU" in printed.stdout
    save(tmp_path / "truth/b.png", smaller[1:])
    command("batch", photos, "-o", out, "--truth", tmp_path / "truth", status=1)
    assert "size" in summary(out)["b.png"]["error"]


def test_a_folder_with_nothing_to_do_is_refused(tmp_path, out):
    assert "--recursive" in refusal("batch", tmp_path, "-o", out)
    save(tmp_path / "bare.png", disc_photo())
    assert "--segments" in refusal("batch", tmp_path, "-o", out)
    assert not out.exists()


def test_names_stay_text(tmp_path, out):
    name = "=1+1 &lt;#%"
    save_case(tmp_path / "in", name)
    save(tmp_path / "in/@&bare.png", disc_photo())
    command("batch", tmp_path / "in", "-o", out, "--only", "labels")
    assert list(summary(out)) == [f"'{name}.png", "'@&bare.png"]
    page = (out / "index.html").read_text(encoding="utf-8")
    assert "=1+1 &amp;lt;" in page and "@&amp;bare" in page
    assert 'src="%3D1%2B1%20%26lt%3B%23%25.thumbnail.jpg"' in page


def test_the_objects_of_all_images_are_in_one_table(photos, out):
    command("batch", photos, "-o", out, "--only", "objects,coco")
    with (out / "objects.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["image"], row["object"]) for row in rows] == [("a.png", "1"), ("b.png", "1")]
    assert int(rows[1]["area"]) == (load(out / "b.labels.png") == 1).sum()
    assert summary(out)["a.png"]["counts"].endswith("1=1")


def test_an_example_is_fitted_once_and_serves_images_without_marks(photos, out, monkeypatch):
    (photos / "b.marks.png").unlink()
    learn = Mock(wraps=examples.learn)
    monkeypatch.setattr(examples, "learn", learn)
    command("batch", photos, "-o", out, "--example", photos / "a.png", "--only", "coco")
    assert learn.call_count == 1
    assert agreement(load(out / "b.labels.png") == 1, disc()) > 0.95
    assert len(json.loads((out / "coco.json").read_bytes())["annotations"]) == 2
