"""The page in a real browser."""

import json
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.cases import command, contents, disc, disc_marks, disc_photo, load, save
from tests.draw.browsing import drag, on_screen, paint, press, settle

INSIDE = (27.5, 24.5), (37.5, 24.5)
OUTSIDE = (60.5, 4.5), (4.5, 4.5), (4.5, 44.5), (60.5, 44.5)

expect.set_options(timeout=30_000)


def shown(page, canvas="picture"):
    return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)


def stored(photo):
    draft = photo.parent / ".segment-draw" / f"{photo.name}.json"
    return json.loads(draft.read_bytes())["strokes"] if draft.exists() else []


def paint_both(page):
    paint(page, "1", *INSIDE)
    paint(page, "2", *OUTSIDE)


def test_draw_undo_zoom_draw_save_and_reload_give_what_run_gives(visit, photo, out, tmp_path):
    page = visit(photo)
    paint_both(page)
    before = shown(page)
    paint(page, "1", (54.5, 14.5), (54.5, 34.5))
    assert shown(page) != before
    press(page, "Control+z")
    assert shown(page) == before

    press(page, "+")
    paint(page, "1", (28.5, 17.5), (36.5, 17.5))
    press(page, "s")
    expect(page.locator("#status")).to_contain_text("Saved disc.marks.png")
    marks = load(photo.with_name("disc.marks.png"))
    assert marks[[24, 4, 24, 17], [32, 32, 54, 32]].tolist() == [1, 2, 0, 1]
    assert np.flatnonzero(marks[17] == 1).tolist() == list(range(28, 37))

    press(page, "0")
    saved = shown(page), shown(page, "marks")
    page.reload()
    settle(page)
    assert (shown(page), shown(page, "marks")) == saved
    command("run", photo, "-o", tmp_path / "run")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")
    assert np.mean((load(out / "disc.labels.png") == 1) == disc()) > 0.99


def test_a_newcomer_is_led_to_a_result_with_nothing_from_elsewhere(visit, photo):
    page = visit(photo)
    expect(page.locator("#hint")).to_contain_text("Start by painting")
    drag(page, *INSIDE)
    expect(page.locator("#hint")).to_contain_text("choose Background")
    page.get_by_role("button", name="Background").click()
    drag(page, *OUTSIDE)
    expect(page.locator("#hint")).to_be_hidden()
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {name.startswith(page.url.split("#")[0]) for name in loaded} == {True}


def test_one_key_goes_round_the_four_views(visit, photo):
    save(photo.with_name("disc.marks.png"), disc_marks())
    page = visit(photo)
    seen = []
    for name in ("Overlay", "Cut-out", "Indicator", "Renormalized", "Overlay"):
        expect(page.locator("#views [aria-pressed=true]")).to_have_text(name)
        seen.append(shown(page))
        press(page, "v")
    assert len(set(seen)) == 4
    assert seen[0] == seen[-1]


def test_segments_size_eraser_and_redo_survive_a_reload_and_a_restart(visit, photo):
    page = visit(photo)
    paint(page, "a", *INSIDE)
    page.get_by_label("Brush size").fill("60")
    paint(page, "e", (32, 20), (32, 28))
    press(page, "z")
    assert len(stored(photo)) == 1
    press(page, "y")
    third, eraser = stored(photo)
    assert (third["value"], eraser["value"]) == (3, None)
    assert eraser["size"] > third["size"]
    before = shown(page, "marks")
    page.reload()
    settle(page)
    assert shown(page, "marks") == shown(visit(photo), "marks") == before


def test_erasing_a_stroke_takes_its_sign_away_and_undo_brings_both_back(visit, photo):
    page = visit(photo)
    empty = shown(page, "marks")
    paint(page, "1", *INSIDE)
    painted = shown(page, "marks")
    page.get_by_label("Brush size").fill("60")
    paint(page, "e", (20, 24.5), (45, 24.5))
    assert shown(page, "marks") == empty != painted
    press(page, "z")
    assert shown(page, "marks") == painted


def test_wheel_zooms_about_the_pointer_and_space_pans(visit, photo):
    page = visit(photo)
    fitted = page.inner_text("#zoom-value")
    place = np.round(on_screen(page, 20, 20))
    page.mouse.move(*place)
    page.mouse.wheel(0, -300)
    expect(page.locator("#zoom-value")).not_to_have_text(fitted)
    assert on_screen(page, 20, 20) == pytest.approx(place, abs=2)
    wanted = on_screen(page, 24, 22)
    page.keyboard.down("Space")
    drag(page, (20, 20), (24, 22))
    settle(page)
    assert on_screen(page, 20, 20) == pytest.approx(wanted, abs=2)
    assert stored(photo) == []


def test_a_click_beside_the_image_is_no_stroke(visit, photo):
    page = visit(photo)
    page.locator("#stage").click(position={"x": 3, "y": 3})
    settle(page)
    assert stored(photo) == []


def test_a_pen_paints(visit, photo):
    page = visit(photo)
    session = page.context.new_cdp_session(page)
    pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
    for kind, point in zip(("Pressed", "Moved", "Released"), (*INSIDE, INSIDE[1]), strict=True):
        x, y = on_screen(page, *point)
        session.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x, "y": y, **pen})
    settle(page)
    (line,) = stored(photo)
    assert np.allclose(line["points"], INSIDE, atol=0.2)


def test_one_finger_paints_and_two_zoom(visit, photo):
    page = visit(photo, has_touch=True, viewport={"width": 768, "height": 1024})
    session = page.context.new_cdp_session(page)

    def swipe(starts, ends):
        steps = [[on_screen(page, *point) for point in points] for points in (starts, ends, [])]
        for kind, places in zip(("Start", "Move", "End"), steps, strict=True):
            fingers = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(places)]
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
            )
        settle(page)

    swipe(INSIDE[:1], INSIDE[1:])
    fitted = int(page.inner_text("#zoom-value")[:-1])
    swipe([(28, 24), (36, 24)], [(24, 24), (40, 24)])
    assert int(page.inner_text("#zoom-value")[:-1]) == pytest.approx(2 * fitted, rel=0.05)
    (line,) = stored(photo)
    assert np.allclose(line["points"], INSIDE, atol=0.2)


def test_drawing_goes_on_during_a_solve_and_its_late_answer_does_not_stay(visit, photo):
    save(photo.with_name("disc.marks.png"), disc_marks())
    page = visit(photo)
    held = []

    def hold(route):
        held.append((route, route.fetch()))
        page.evaluate("document.body.dataset.held = 1")

    page.route("**/overlay?*", hold, times=1)
    drag(page, (54, 14), (54, 34))
    page.wait_for_selector("body[data-held]")
    with page.expect_response("**/strokes"):
        drag(page, (8, 14), (8, 34))
    assert len(stored(photo)) == 2
    route, late = held[0]
    route.fulfill(response=late)
    settle(page)
    assert shown(page) == shown(visit(photo))


def test_it_asks_before_replacing_foreign_marks(visit, photo):
    marks = save(photo.with_name("disc.marks.png"), disc_marks())
    theirs = marks.read_bytes()
    page = visit(photo)
    paint(page, "2", (4, 20), (4, 28))
    for answer in ("Cancel", "Replace"):
        assert marks.read_bytes() == theirs
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name=answer).click()
        settle(page)
    assert load(marks)[24, 4] == 2


def test_a_folder_keeps_strokes_and_counts_what_is_done(visit, photo):
    save(photo.with_name("other.png"), disc_photo(1))
    page = visit(photo.parent)
    expect(page.get_by_label("Previous image")).to_be_disabled()
    paint_both(page)
    strokes = shown(page, "marks")
    press(page, "n")
    page.reload()
    expect(page.locator("option:checked")).to_contain_text("other.png (no marks)")
    expect(page.get_by_label("Next image")).to_be_disabled()
    press(page, "p")
    assert shown(page, "marks") == strokes
    press(page, "s")
    expect(page.locator("#progress")).to_have_text("1 of 2 done")
    expect(page.locator("option:checked")).to_contain_text("disc.png (done)")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no < in a file's name.")
def test_file_names_are_shown_as_text(visit, photo):
    name = "<b>&amp; é#.png"
    photo.with_name(name).write_bytes(b"no picture")
    page = visit(photo.parent)
    for place in ("#name", "option:checked", "#error"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("b").count() == 0


def test_strokes_made_while_the_server_is_away_are_sent_later(visit, photo):
    page = visit(photo)
    page.route("**/strokes", lambda route: route.abort(), times=1)
    paint(page, "1", *INSIDE)
    expect(page.locator("#error")).to_contain_text("server has stopped")
    paint(page, "2", *OUTSIDE)
    expect(page.locator("#error")).to_be_hidden()
    assert [line["value"] for line in stored(photo)] == [1, 2]
