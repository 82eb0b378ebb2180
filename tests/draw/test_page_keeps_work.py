"""In a real browser: no stroke is lost, whatever the server, the disk or the network does."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from segment.job import Job
from tests.cases import disc, disc_marks, disc_photo, load, save
from tests.draw.browsing import (
    INSIDE,
    OUTSIDE,
    brushes,
    color_at,
    drag,
    paint,
    paint_both,
    press,
    serving,
    settle,
    shown,
    stored,
)


def paint_dots(page, rows):
    for row in rows:
        paint(page, "2", (4.5, row))


def test_the_old_tab_notices_a_stop_and_brings_its_strokes_to_the_next_start(open_tab, photo, out):
    with serving(Job(photo, None, out)) as first:
        page = open_tab(first)
        paint_dots(page, [4, 8, 12, 16])
    expect(page.locator("#error")).to_contain_text("server has stopped")
    paint_dots(page, [20, 24, 28])
    assert color_at(page, 4.5, 28, "marks")[3] == 255
    with serving(Job(photo, None, out)) as second:
        expect(page.locator("#error")).to_be_hidden()
        expect(page.locator("#status")).to_contain_text("7 unsaved changes. Paint")
        assert len(stored(photo)) == 7
        assert page.url.startswith(second)
        assert page.request.get(first).status == 403


def test_strokes_outlast_a_tab_that_is_closed_while_the_server_is_away(open_tab, photo, out):
    with serving(Job(photo, None, out)) as first:
        page = open_tab(first)
    paint_both(page)
    page.close()
    with serving(Job(photo, None, out)) as second:
        page = page.context.new_page()
        page.goto(second)
        settle(page)
        expect(page.locator("#status")).to_contain_text("2 unsaved changes. Paint")
    assert [edit["value"] for edit in stored(photo)] == [1, 2]


def test_a_folder_that_cannot_be_written_is_named_and_tried_again(visit, photo, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    save(photo.with_name("other.png"), disc_photo())
    page = visit(photo.parent)
    with monkeypatch.context() as patch:  # Permissions do not stop an administrator.
        patch.setattr("segment.io.atomic._write", refuse)
        paint_both(page)
        expect(page.locator("#error")).to_contain_text("Make that folder writable")
        expect(page.locator("#error")).not_to_contain_text("with -o")
        press(page, "n")
        expect(page.locator("option:checked").first).to_have_text("● unsaved · disc.png")
    expect(page.locator("#error")).to_be_hidden()
    page.reload()
    expect(page.locator("#status")).to_contain_text("2 unsaved changes. Paint")


def test_a_stroke_whose_answer_is_lost_is_stored_once(visit, photo):
    page = visit(photo)
    page.route("**/edits", lambda route: (route.fetch(), route.abort()), times=1)
    paint(page, "1", *INSIDE)
    expect(page.locator("#status")).to_contain_text("1 unsaved change. Paint")
    assert len(stored(photo)) == 1


def test_marks_of_one_colour_are_shown_and_kept(visit, photo, marks):
    green = np.zeros((*disc().shape, 4), np.uint8)
    green[23:26, 26:38] = 0, 200, 0, 255
    save(marks, green)
    page = visit(photo)
    assert color_at(page, 27, 24, "marks") == [0, 200, 0, 255]
    paint(page, "2", *OUTSIDE)
    page.keyboard.press("s")
    page.get_by_role("button", name="Replace").click()
    settle(page)
    assert np.array_equal(load(marks) == 1, green[..., 3] > 0)
    assert load(marks)[4, 30] == 2


def test_an_erased_stroke_leaves_nothing_and_what_is_left_is_shown(visit, photo, marks):
    large = save(photo, np.kron(disc_photo(), np.ones((12, 12, 1), np.uint8)))
    page = visit(large)
    empty, line = shown(page, "marks"), [(101, 103), (333, 217), (612, 149)]
    page.keyboard.press("2")
    drag(page, *line, steps=7)
    paint(page, "e", *line)
    assert shown(page, "marks") == empty
    paint(page, "2", (100, 500), (300, 500))
    paint(page, "e", (100, 504), (300, 504))
    paint(page, "1", (384, 288))
    press(page, "s")
    rows, columns = np.nonzero(load(marks) == 2)
    assert set(rows) <= set(range(485, 495))
    assert color_at(page, columns[40] + 0.5, rows[40] + 0.5, "marks")[0] > 100


@pytest.mark.parametrize("suffix", [".csv", ".PNG"])
def test_it_asks_before_replacing_marks_and_then_one_file_counts(visit, photo, marks, suffix):
    theirs = marks.with_suffix(suffix)
    if suffix == ".csv":
        theirs.write_text("x,y,label\n32,24,1\n3,3,2\n")
    else:
        save(theirs, disc_marks())
    page = visit(photo)
    paint(page, "2", (4, 20), (4, 28))
    for answer in ("Cancel", "Replace"):
        assert [path.name for path in photo.parent.glob("*.marks.*")] == [theirs.name]
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#confirm")).to_contain_text(theirs.name)
        page.get_by_role("button", name=answer).click()
        settle(page)
    assert [path.name for path in photo.parent.glob("*.marks.*")] == [marks.name]
    assert load(marks)[24, [4, 32]].tolist() == [2, 1]


def test_brushes_keep_their_identity_when_all_green_is_erased(visit, photo, marks):
    page = visit(photo)
    paint_both(page)
    paint(page, "a", (54.5, 14.5))
    paint(page, "a", (12.5, 34.5))
    paint(page, "e", *INSIDE)
    press(page, "s")
    assert np.unique(load(marks)).tolist() == [0, 2, 3, 4]
    page = visit(photo)
    expect(brushes(page)).to_have_text(["Object", "Background", "Segment 3", "Segment 4"])
    paint(page, "1", *INSIDE)
    assert stored(photo)[0]["value"] == 1


def test_undo_reaches_past_a_save_and_a_restart(visit, photo, marks):
    page = visit(photo)
    paint_both(page)
    before = shown(page), shown(page, "marks")
    paint(page, "2", (32.5, 14.5), (32.5, 34.5))
    press(page, "s")
    assert load(marks)[24, 32] == 2
    page = visit(photo)
    press(page, "2")
    press(page, "z")
    assert (shown(page), shown(page, "marks")) == before
    expect(page.locator("#status")).to_contain_text("1 unsaved change")
    press(page, "y")
    expect(page.locator("#status")).to_contain_text("Saved.")
    press(page, "z")
    press(page, "s")
    assert load(marks)[[24, 14], 32].tolist() == [1, 0]


def test_a_turned_photo_opens_and_its_strokes_return_with_it(visit, photo):
    page = visit(photo)
    paint_both(page)
    save(photo, np.rot90(disc_photo()))
    page.reload()
    expect(page.locator("#error")).to_contain_text("was turned")
    paint(page, "1", (24, 32))
    assert len(stored(photo)) == 1
    save(photo, disc_photo())
    page.reload()
    expect(page.locator("#status")).to_contain_text("2 unsaved changes")


def test_a_draft_of_format_1_opens_whole(visit, tmp_path, out):
    photos = shutil.copytree(Path(__file__).parents[1] / "released" / "photos", tmp_path / "old")
    page = visit(photos / "drafted.png")
    expect(page.locator("#status")).to_contain_text("2 unsaved changes")
    press(page, "s")
    assert load(photos / "drafted.marks.png")[[24, 3], 32].tolist() == [1, 2]
    assert np.mean((load(out / "drafted.labels.png") == 1) == disc()) > 0.99


def test_an_unreadable_draft_folder_is_named(visit, photo, draft):
    draft.mkdir(parents=True)  # As unreadable to an administrator as to anyone.
    page = visit(photo.parent)
    expect(page.locator("#error")).to_contain_text("make it and its folder readable")
