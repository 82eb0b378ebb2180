"""In a real browser: going through a folder, and labelling it."""

import json
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from segment.options import Options
from tests.cases import command, contents, disc, disc_marks, disc_photo, load, report, save
from tests.draw.browsing import (
    INSIDE,
    brushes,
    color_at,
    drag,
    hold,
    name_class,
    paint,
    paint_both,
    press,
    release,
    settle,
    shown,
    wait_until_held,
)

LEFT, RIGHT = ((14, 6), (50, 42)), ((78, 6), (114, 42))


@pytest.fixture
def folder(photo):
    return save(photo.with_name("other.png"), disc_photo(1)).parent


@pytest.fixture
def pair(photo):
    """Two discs, side by side."""
    return save(photo, np.hstack([disc_photo(), disc_photo(1)]))


def listed(page):
    return page.locator("#images option:checked")


def exported(out):
    coco = json.loads((out / "coco.json").read_bytes())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return names, [(names[item["category_id"]], item["bbox"][0]) for item in coco["annotations"]]


def test_a_folder_keeps_strokes_and_counts_what_is_done(visit, folder):
    page = visit(folder)
    expect(page.get_by_label("Previous image")).to_be_disabled()
    paint_both(page)
    press(page, "1")
    strokes = shown(page, "marks")
    press(page, "n")
    page.reload()
    expect(listed(page)).to_have_text("○ no marks · other.png")
    expect(page.get_by_label("Next image")).to_be_disabled()
    press(page, "p")
    assert shown(page, "marks") == strokes
    press(page, "s")
    expect(page.locator("#progress")).to_have_text("1 of 2 done")


def test_done_and_saved_hold_only_while_a_batch_would_agree(visit, folder, photo, out):
    page = visit(folder)
    paint_both(page)
    for spoil in (lambda: save(photo, disc_photo(5)), (out / "disc.labels.png").unlink):
        press(page, "s")
        expect(listed(page)).to_contain_text("done")
        spoil()
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(listed(page)).to_contain_text("has marks")
        expect(page.locator("#status")).not_to_contain_text("Saved")
    press(page, "s")
    page = visit(folder, settings={"options": Options("paper"), "named": frozenset({"method"})})
    expect(listed(page)).to_contain_text("has marks")
    expect(page.locator("#status")).not_to_contain_text("Saved")


def test_next_waits_for_a_save_and_the_list_follows_a_stroke_made_meanwhile(visit, folder):
    page = visit(folder)
    paint(page, "1", *INSIDE)
    hold(page, "/save")
    page.keyboard.press("s")
    wait_until_held(page)
    drag(page, (32, 18))
    page.keyboard.press("n")
    expect(listed(page)).to_have_text("● unsaved · disc.png")
    release(page)
    expect(page.locator("#images option")).to_have_text(
        ["● unsaved · disc.png", "○ no marks · other.png"]
    )
    expect(listed(page)).to_contain_text("other.png")


def test_a_save_that_fails_is_shown_and_not_left_behind(visit, folder, out):
    theirs = save(out / "disc.labels.png", disc_marks()).read_bytes()
    page = visit(folder)
    paint(page, "1", *INSIDE)
    hold(page, "/save")
    page.keyboard.press("s")
    page.keyboard.press("n")
    release(page)
    settle(page)
    expect(page.locator("#error")).to_contain_text("--overwrite")
    expect(listed(page)).to_contain_text("disc.png")
    assert (out / "disc.labels.png").read_bytes() == theirs


def test_the_next_image_is_prepared_while_this_one_is_painted(visit, folder):
    page = visit(folder)
    page.wait_for_function(
        "() => new Set(performance.getEntriesByType('resource').map((entry) => entry.name)"
        ".filter((name) => name.includes('/prepare'))).size === 2"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no < in a file's name.")
def test_names_are_shown_as_text_and_clashing_ones_are_listed(visit, photo):
    name = "<b>&amp; é#.png"
    photo.with_name(name).write_bytes(b"no picture")
    save(photo.with_suffix(".jpg"), disc_photo())
    page = visit(photo.parent)
    for place in ("#name", "#images option:checked", "#error"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("b").count() == 0
    press(page, "n")
    expect(listed(page)).to_have_text("⚠ name clash · disc.jpg")
    expect(page.locator("#error")).to_contain_text("disc.jpg and disc.png would share")


def test_objects_are_boxed_named_reclassified_deleted_and_exported(visit, pair, out, tmp_path):
    page = visit(pair, classes="cat,dog")
    paint(page, "b", *LEFT)
    name_class(page, "d")
    paint(page, "b", *RIGHT)
    paint(page, "b", (56, 2), (70, 12))
    expect(brushes(page)).to_have_text(["dog", "Background", "dog", "dog"])
    press(page, "Delete")
    name_class(page, "<i>fox")
    press(page, "ArrowDown")
    name_class(page, "cat")
    expect(brushes(page)).to_have_text(["cat", "Background", "<i>fox"])
    page.get_by_label("Export").select_option("coco")
    expect(page.locator("#error")).to_contain_text("save an image first")
    press(page, "s")
    page.get_by_label("Export").select_option("coco")
    expect(page.locator("#status")).to_contain_text("coco.json")
    assert exported(out) == ({1: "cat", 2: "dog", 3: "<i>fox"}, [("cat", 19), ("<i>fox", 83)])
    command("run", pair, "-o", tmp_path / "run")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")

    page = visit(pair)
    paint(page, "b", (96, 24))
    press(page, "Delete")
    press(page, "s")
    assert exported(out) == ({1: "cat", 2: "dog", 3: "<i>fox"}, [("cat", 19)])


def test_a_correction_of_imported_boxes_sticks_in_a_batch(visit, pair, out, tmp_path):
    boxes = [
        {"id": number, "image_id": 5, "category_id": 7, "bbox": [left, 6, 36, 36]}
        for number, left in ((41, 14), (42, 78))
    ]
    images, categories = [{"id": 5, "file_name": pair.name}], [{"id": 7, "name": "coin"}]
    given = tmp_path / "boxes.json"
    given.write_text(json.dumps({"images": images, "annotations": boxes, "categories": categories}))
    page = visit(pair.parent, scribbles=given)
    expect(brushes(page)).to_have_text(["coin", "Background", "coin"])
    press(page, "3")
    name_class(page, "moon")
    press(page, "s")
    command("batch", pair.parent, "-s", given, "-o", out, "--save", "coco", "--jobs", 1)
    assert exported(out) == ({7: "coin", 8: "moon"}, [("coin", 19), ("moon", 83)])
    written = json.loads((out / "coco.json").read_bytes())["annotations"]
    assert [item["id"] for item in written] == [41, 42]


def test_the_method_chosen_in_the_page_is_saved_and_approved(visit, pair, out, tmp_path):
    page = visit(pair)
    paint_both(page)
    page.get_by_label("Method").select_option("find-all")
    settle(page)
    assert color_at(page, 96, 24)[0] > 190
    press(page, "s")
    command("run", pair, "-o", tmp_path / "run", "--find-all")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")
    assert (load(out / "disc.labels.png")[24, 96], report(out)["approved"]) == (1, True)
    page = visit(pair)
    expect(page.get_by_label("Method")).to_have_value("find-all")
    expect(page.locator("#status")).to_contain_text("Saved.")
    page.get_by_label("Method").select_option("color")
    expect(page.locator("#status")).to_contain_text("Save to write this result")


def test_an_example_gives_a_result_without_marks_which_a_stroke_corrects(visit, folder, marks, out):
    save(marks, disc_marks())
    page = visit(folder / "other.png", examples=[folder / "disc.png"])
    press(page, "s")
    assert np.mean((load(out / "other.labels.png") == 1) == disc()) > 0.98
    assert not (folder / "other.marks.png").exists()
    paint(page, "2", *INSIDE)
    press(page, "s")
    assert load(out / "other.labels.png")[24, 32] == 2
