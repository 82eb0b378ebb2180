import json
import os

import numpy as np
import pytest

from tests.cases import SHAPE, command, contents, disc, disc_marks, disc_photo, load, report, save
from tests.draw.asking import INSIDE, OUTSIDE, Page, stroke


@pytest.mark.parametrize("more", [[], [stroke(3, (56, 20), (56, 28))]])
def test_save_gives_what_run_gives(photo, out, tmp_path, more):
    page = Page(photo, out)
    page.add(INSIDE, OUTSIDE, *more)
    assert page.save().json == {"marks": "disc.marks.png", "outputs": str(out)}
    command("run", photo, "-o", tmp_path / "run")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")
    apart = {"seconds": 0, "places": 0, "confidence": 0}
    assert report(out) | apart == report(tmp_path / "run") | apart | {"approved": True}
    assert np.mean((load(out / "disc.labels.png") == 1) == disc()) > 0.99
    assert len(report(out)["areas"]) == 2 + len(more)


def test_the_background_alone_is_not_saved(photo, out, marks):
    page = Page(photo, out)
    page.add(OUTSIDE)
    assert "Mark an object" in page.save().text
    assert not marks.exists()


def test_foreign_marks_are_replaced_only_when_asked_and_a_copy_is_kept(photo, out, marks, draft):
    theirs = save(marks, disc_marks()).read_bytes()
    page = Page(photo, out)
    page.add(stroke(2, (4, 24)))
    assert page.save().status_code == 428
    assert marks.read_bytes() == theirs
    assert not out.exists()
    assert page.save(replace=True).status_code == 200
    assert load(marks)[24, 4] == 2
    assert (load(marks) == disc_marks())[disc_marks() > 0].all()
    assert list(contents(draft.parent, "*.png").values()) == [theirs]


def test_foreign_marks_without_new_strokes_stay_as_they_are(photo, out, marks):
    theirs = save(marks, disc_marks()).read_bytes()
    assert Page(photo, out).save().status_code == 200
    assert marks.read_bytes() == theirs
    assert (out / "disc.labels.png").exists()


def test_its_own_marks_are_replaced_after_a_restart_until_someone_edits_them(photo, out, marks):
    for new in ([INSIDE, OUTSIDE], [stroke(2, (60, 24))]):
        page = Page(photo, out)
        page.add(*new)
        assert page.save().status_code == 200
    save(marks, disc_marks())
    page.add(stroke(1, (32, 20)))
    assert page.save().status_code == 428


def test_marks_that_appear_while_the_page_is_open_are_not_overwritten(photo, out, marks):
    page = Page(photo, out)
    revision = page.add(INSIDE, OUTSIDE).json["revision"]
    theirs = save(marks, disc_marks()).read_bytes()
    assert page.post("save", revision=revision, replace=False).status_code in (409, 428)
    assert marks.read_bytes() == theirs


def test_unreadable_marks_are_reported_and_kept(photo, out, marks):
    marks.write_bytes(b"no picture")
    page = Page(photo, out)
    assert "disc.marks.png" in page.state()["notice"]
    page.add(INSIDE, OUTSIDE)
    assert page.save().status_code == 428


@pytest.mark.parametrize(
    ("inside", "outside", "unmarked", "dtype"), [(1, 0, 255, np.uint8), (300, 900, 0, np.uint16)]
)
def test_existing_marks_keep_their_values(photo, out, marks, inside, outside, unmarked, dtype):
    save(marks, disc_marks(inside, outside, unmarked, dtype))
    page = Page(photo, out)
    assert [brush["value"] for brush in page.state()["brushes"][:2]] == [inside, outside]
    page.add(stroke(outside, (4, 24)))
    assert page.save(replace=True).status_code == 200
    assert load(marks)[24, [4, 12, 30]].tolist() == [outside, unmarked, inside]


def test_the_eraser_removes_saved_marks(photo, out, marks):
    save(marks, disc_marks())
    page = Page(photo, out)
    page.add(stroke(None, (0, 44), (64, 44), size=9))
    page.save(replace=True)
    assert not load(marks)[40:].any()
    assert np.array_equal(load(marks)[:40], disc_marks()[:40])


def test_scribbles_names_the_folder_for_marks(photo, out, tmp_path):
    (scribbles := tmp_path / "scribbles").mkdir()
    page = Page(photo.parent, out, scribbles)
    page.add(INSIDE, OUTSIDE)
    page.save()
    assert (scribbles / "disc.marks.png").exists()
    assert list(photo.parent.iterdir()) == [photo]


def test_strokes_survive_a_restart(photo, out, draft):
    Page(photo, out).add(INSIDE, OUTSIDE)
    assert Page(photo, out).state()["edits"] == [INSIDE, OUTSIDE]
    assert json.loads(draft.read_bytes()) == {
        "format_version": 2,
        "saved": [],
        "undone": 0,
        "shape": list(SHAPE),
        "saved_sha256": None,
        "strokes": [INSIDE, OUTSIDE],
    }


@pytest.mark.parametrize(
    ("content", "words"), [('{"format_version": 3}', "another version"), ("{", "Cannot read")]
)
def test_a_draft_that_cannot_be_read_is_left_alone(photo, out, draft, content, words):
    draft.parent.mkdir()
    draft.write_text(content)
    page = Page(photo.parent, out)
    assert words in page.add(INSIDE).text
    assert draft.read_text() == content


def test_changes_from_two_tabs_add_up_and_count_once(photo, out):
    page, other = Page(photo, out), Page(photo, out)
    page.add(INSIDE)
    assert other.add(OUTSIDE, INSIDE).json["edits"] == [INSIDE, OUTSIDE]
    assert page.add(*[{"undo": INSIDE["id"]}] * 2).json["edits"] == [OUTSIDE]


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_marks_in_another_format_give_way_to_one_file(photo, out, marks, draft, suffix):
    colors = np.array([(255, 255, 255), (0, 200, 0), (230, 0, 0)], np.uint8)
    theirs = save(marks.with_suffix(suffix), colors[disc_marks()], quality=98).read_bytes()
    page = Page(photo, out)
    page.add(stroke(2, (4, 24)))
    assert [page.save(replace=answer).status_code for answer in (False, True)] == [428, 200]
    assert list(photo.parent.glob("*.marks.*")) == [marks]
    assert list(contents(draft.parent, f"*{suffix}").values()) == [theirs]


def test_undoing_every_save_gives_back_the_marks_that_were_replaced(photo, out, marks):
    save(marks, disc_marks())
    steps = stroke(None, (0, 44), (64, 44), size=9), {"id": "x", "value": 1, "name": "coin"}
    for step in steps:
        page = Page(photo, out)
        page.add(step)
        page.save(replace=True)
    assert marks.with_suffix(".json").exists()
    page.add(*({"undo": step["id"]} for step in steps))
    assert page.statuses() == {"disc.png": "unsaved"}
    assert page.save().status_code == 200
    assert np.array_equal(load(marks), disc_marks())
    assert not marks.with_suffix(".json").exists()


def test_the_brushes_roles_hold_where_the_layout_suggests_others(photo, out, tmp_path):
    page = Page(photo, out)
    page.add(OUTSIDE | {"value": 3}, INSIDE | {"value": 2})
    page.save()
    command("run", photo, "-o", tmp_path / "run")
    assert report(tmp_path / "run")["background"] == 2


def test_pixels_that_the_marks_exclude_stay_excluded(photo, out, marks):
    theirs = disc_marks(dtype=np.int32)
    theirs[:, :3] = -1
    save(marks.with_suffix(".tif"), theirs)
    page = Page(photo, out)
    page.add(stroke(2, (0, 24), (8, 24)))
    assert page.save(replace=True).status_code == 200
    assert load(out / "disc.labels.png")[24, [1, 6]].tolist() == [0, 2]


def test_saving_an_example_teaches_the_other_images(photo, out, marks):
    save(marks, disc_marks())
    save(photo.with_name("other.png"), disc_photo(1))
    page = Page(photo.parent, out, examples=[photo])
    page.save(1)
    page.add(stroke(1, (4, 3), (60, 3), size=5), stroke(1, (4, 44), (60, 44), size=5))
    page.add(stroke(2, (24, 24), (40, 24), size=5))
    assert page.save(replace=True).status_code == 200
    assert page.statuses() == {"disc.png": "done", "other.png": "empty"}
    page.save(1)
    assert load(out / "other.labels.png")[24, [4, 32]].tolist() == [1, 2]


def test_a_folder_tells_which_images_are_done(photo, out):
    for name in ("a", "b", "c"):
        save(photo.with_name(f"{name}.png"), disc_photo())
    save(photo.with_name("c.marks.png"), disc_marks())
    page = Page(photo.parent, out)
    page.add(INSIDE, OUTSIDE, index=0)
    page.add(INSIDE, index=1)
    page.save(0)
    wanted = {"a.png": "done", "b.png": "unsaved", "c.png": "marked", "disc.png": "empty"}
    assert page.statuses() == Page(photo.parent, out).statuses() == wanted


def test_done_goes_by_the_content_of_the_marks_and_not_their_date(photo, out, marks):
    save(marks, disc_marks())
    page = Page(photo, out)
    page.save()
    os.utime(marks, (2**32, 2**32))
    assert page.statuses() == {"disc.png": "done"}
    os.utime(save(marks, disc_marks(2, 1)), (0, 0))
    assert page.statuses() == {"disc.png": "marked"}


def test_an_image_that_is_replaced_on_disk_is_read_again(photo, out, tmp_path):
    page = Page(photo, out)
    revision = page.add(INSIDE, OUTSIDE).json["revision"]
    save(photo, np.roll(disc_photo(), 4, axis=1), compress_level=0)
    assert page.post("save", revision=revision, replace=False).status_code == 200
    command("run", photo, "-o", tmp_path / "run")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")
