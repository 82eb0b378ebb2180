"""The page in a real browser: painting, looking, and the controls."""

import numpy as np
import pytest
from playwright.sync_api import expect

from segment.settings import Reading
from tests.cases import SHAPE, command, contents, disc, disc_marks, disc_photo, load, save
from tests.draw.browsing import (
    INSIDE,
    OUTSIDE,
    brushes,
    color_at,
    drag,
    hold,
    on_screen,
    paint,
    paint_both,
    press,
    release,
    settle,
    shown,
    stored,
    touch,
    wait_until_held,
)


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
    paint(page, "1", (32, 24))
    assert color_at(page, 32, 16)[0] > 190
    assert color_at(page, 8, 24)[2] < 45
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


def test_zooming_panning_and_a_click_beside_the_image_paint_nothing(visit, photo):
    page = visit(photo)
    fitted = page.inner_text("#zoom-value")
    place = np.round(on_screen(page, 20, 20))
    page.mouse.move(*place)
    page.mouse.wheel(0, -300)
    expect(page.locator("#zoom-value")).not_to_have_text(fitted)
    assert on_screen(page, 20, 20) == pytest.approx(place, abs=2)
    wanted = on_screen(page, 24, 22)
    page.get_by_role("button", name="Hide").click()
    page.keyboard.down("Space")  # Before the pointer enters the picture.
    drag(page, (20, 20), (24, 22))
    settle(page)
    assert on_screen(page, 20, 20) == pytest.approx(wanted, abs=2)
    page.keyboard.up("Space")
    press(page, "0")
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


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 340)])
def test_all_of_it_can_be_used_by_touch_on_a_phone(visit, photo, out, width, height):
    save(photo.with_name("other.png"), disc_photo())
    viewport = {"width": width, "height": height}
    page = visit(photo.parent, {"has_touch": True, "is_mobile": True, "viewport": viewport})
    assert page.locator("#status").bounding_box()["width"] > 250
    assert page.locator("#stage").bounding_box()["height"] > 220
    unreachable = page.evaluate(
        """() => [...document.querySelectorAll("button, select, input")].filter((control) => {
            if (!control.checkVisibility()) return false;
            control.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = control.getBoundingClientRect();
            const hit = document.elementFromPoint(x + width / 2, y + height / 2);
            return width < 30 || x + width > innerWidth || !control.contains(hit);
        }).map((control) => control.outerHTML)"""
    )
    assert unreachable == []
    touch(page, ("Start", INSIDE[:1]), ("Move", INSIDE[1:]), ("End", []))
    fitted = int(page.inner_text("#zoom-value")[:-1])
    # The second finger lands a second after the first.
    near, far = [(28, 24), (36, 24)], [(24, 24), (40, 24)]
    touch(page, ("Start", near[:1]), ("Start", near), ("Move", far), ("End", []))
    assert int(page.inner_text("#zoom-value")[:-1]) == pytest.approx(2 * fitted, rel=0.05)
    (line,) = stored(photo)
    assert np.allclose(line["points"], INSIDE, atol=0.3)
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("#status")).to_contain_text("Saved disc.marks.png")


def test_drawing_goes_on_during_a_solve_and_its_late_answer_does_not_stay(visit, photo, marks):
    save(marks, disc_marks())
    page = visit(photo)
    hold(page, "/overlay")
    drag(page, (54, 14), (54, 34))
    wait_until_held(page)
    with page.expect_response("**/edits"):
        drag(page, (8, 14), (8, 34))
    assert len(stored(photo)) == 2
    release(page)
    settle(page)
    assert shown(page) == shown(visit(photo))


def test_a_picture_that_fails_to_come_leaves_the_last_and_is_fetched_again(visit, photo, marks):
    save(marks, disc_marks())
    page = visit(photo)
    before = color_at(page, 32, 18)
    page.route("**/overlay?*", lambda route: route.fulfill(status=500, body="Broken."))
    press(page, "+")
    assert color_at(page, 32, 18) == pytest.approx(before, abs=8)
    expect(page.locator("#hint")).to_be_hidden()
    with page.expect_response(lambda answer: "/overlay?" in answer.url and answer.ok):
        page.unroute("**/overlay?*")
    expect(page.locator("#error")).to_be_hidden()


def test_messages_keep_off_the_picture_and_can_be_closed(visit, photo, marks):
    marks.write_bytes(b"no picture")
    page = visit(photo)
    stage = page.locator("#stage").bounding_box()
    expect(page.locator("#error")).to_contain_text("were not loaded")
    assert page.locator("#messages").bounding_box()["y"] >= stage["y"] + stage["height"]
    page.get_by_label("Close message").click()
    expect(page.locator("#error")).to_be_hidden()
    assert page.locator("#stage").bounding_box() == stage


def test_transparency_and_the_roi_show_before_any_result(visit, photo, tmp_path):
    columns = np.indices(SHAPE)[1]
    save(photo, np.dstack([np.full((*SHAPE, 3), (0, 0, 200)), 255 * (columns > 9)]).astype("u1"))
    roi = save(tmp_path / "roi.png", (255 * (columns < 50)).astype(np.uint8))
    page = visit(photo, settings={"reading": Reading(roi=roi)})
    assert min(color_at(page, 4, 24)) > 200
    assert [color_at(page, x, 24)[2] for x in (30, 58)] == [200, 40]


def test_the_tint_can_be_adjusted(visit, photo, marks):
    save(marks, disc_marks())
    page = visit(photo)
    for tint, wanted in ("0", (232, 182, 62)), ("0.5", (116, 191, 31)):
        page.get_by_label("Tint").fill(tint)
        settle(page)
        assert color_at(page, 32, 18)[:3] == pytest.approx(wanted, abs=8)


def test_holding_a_adds_one_brush_which_can_be_removed(visit, photo):
    page = visit(photo)
    for _ in range(5):
        page.keyboard.down("a")
    press(page, "a")
    expect(brushes(page)).to_have_text(["Object", "Background", "Segment 3"])
    press(page, "Delete")
    expect(brushes(page)).to_have_text(["Object", "Background"])
    assert stored(photo) == []


def test_a_rough_result_gives_way_to_the_exact_one(visit, photo, monkeypatch):
    monkeypatch.setattr("segment.draw.solver._MOST_SOLVED_DIRECTLY", 1000)
    monkeypatch.setattr("segment.draw.solver._PREVIEW_PIXELS", 800)
    page = visit(photo)
    hold(page, "/refine")
    paint(page, "1", *INSIDE)
    wait_until_held(page)
    rough = shown(page)
    assert color_at(page, 8, 24)[2] < 45
    release(page)
    page.wait_for_selector("#stage:not(.rough)")
    assert shown(page) != rough
