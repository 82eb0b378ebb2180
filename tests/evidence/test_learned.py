"""The learned method, with the real model. Encoding is slow, so tests share a few pictures."""

import json
import logging
import os
import pickle
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from segment import InputError, Segmenter, segment_image
from segment.graph.grid import boundaries
from segment.prompts import Box, Prompts, with_roles
from tests.cases import command, disc, load, report, save_case
from tests.fresh import fresh_command
from tests.scenes import overlap, sample

# CI must fail, not skip, if the extra is missing.
pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or (find_spec("torch") and find_spec("transformers"))),
    reason='needs the learned extra: pip install ".[learned]"',
)
LEARNED = ("--method", "learned")
ROWS, COLUMNS = np.indices((1200, 1600), sparse=True)
CENTRES = [(200 + 400 * row, 200 + 400 * column) for row in range(3) for column in range(4)]


def cog(centre):
    """Its teeth are finer than SAM's masks."""
    down, across = ROWS - centre[0], COLUMNS - centre[1]
    return np.hypot(down, across) < 120 + 3 * np.sin(50 * np.arctan2(down, across))


def box_round(centre):
    return centre[1] - 130, centre[0] - 130, centre[1] + 130, centre[0] + 130


@pytest.fixture(scope="module")
def astronaut():
    return Segmenter(sample("astronaut")[0], method="learned")


@pytest.fixture(scope="module")
def cogs():
    """Twelve of them, and a strip at the bottom that is outside the region of interest."""
    inside = np.any([cog(centre) for centre in CENTRES], axis=0)
    noise = np.random.default_rng(0).integers(0, 12, (*inside.shape, 3))
    photo = (np.where(inside[..., None], (220, 150, 60), (40, 70, 110)) + noise).astype(np.uint8)
    return Segmenter(photo, method="learned", roi=np.broadcast_to(ROWS < 1180, inside.shape))


@pytest.fixture
def model_copy(tmp_path):
    from segment.evidence.sam_files import model_folder

    folder = tmp_path / "my model"
    folder.mkdir()
    shutil.copy(model_folder(None) / "config.json", folder)
    (folder / "model.safetensors").symlink_to(model_folder(None) / "model.safetensors")
    return folder


FACE, HAIR, SUIT = np.s_[110:140, 205:245], np.s_[70:110, 280:290], np.s_[330:400, 80:130]
FLAG, SHUTTLE = np.s_[20:150, 10:60], np.s_[40:200, 400:440]


def stroke_on_face_and_suit():
    marks = np.zeros((512, 512), np.uint8)
    marks[60:330, 222:228] = 1
    return marks


@pytest.mark.parametrize(
    "prompt",
    [{"marks": stroke_on_face_and_suit()}, {"boxes": [(20, 12, 365, 512)]}],
    ids=["one stroke", "a box"],
)
def test_a_person_is_one_object_whatever_her_colours(astronaut, prompt):
    labels = astronaut.segment(**prompt).labels
    assert all(np.mean(labels[part] == 1) > 0.95 for part in (FACE, HAIR, SUIT))
    assert all(np.all(labels[part] == 2) for part in (FLAG, SHUTTLE))


def test_a_correction_takes_a_part_away_and_an_agreeing_stroke_changes_little(astronaut):
    marks = stroke_on_face_and_suit()
    first = astronaut.segment(marks).labels == 1
    marks[340:390, 100:104] = 1
    assert overlap(astronaut.segment(marks).labels == 1, first) > 0.98
    marks[:200] = 0
    marks[100:150, 222:228] = marks[30:36, 200:250] = 2
    labels = astronaut.segment(marks, background=2).labels
    assert np.mean(labels[FACE] == 2) > 0.95 and np.mean(labels[SUIT] == 1) > 0.95


def test_two_labels_without_roles_may_come_in_either_order(astronaut):
    marks = sample("astronaut")[1]
    swapped = np.array([0, 2, 1], np.uint8)[marks]
    assert (
        overlap(astronaut.segment(swapped).labels == 2, astronaut.segment(marks).labels == 1) > 0.98
    )


def test_three_segments_keep_their_marks_and_the_result_pickles(astronaut):
    marks = stroke_on_face_and_suit()
    marks[30:140, 30:34], marks[50:190, 418:422] = 2, 3
    result = pickle.loads(pickle.dumps(astronaut.segment(marks)))
    for label, part in enumerate((SUIT, FLAG, SHUTTLE), start=1):
        assert np.mean(result.labels[part] == label) > 0.9
    assert_array_equal(result.labels[marks > 0], marks[marks > 0])
    assert_array_equal(result.probabilities.argmax(axis=0) + 1, result.labels)
    assert_allclose(result.probabilities.sum(axis=0), 1, atol=1e-5)
    assert result.indicator[FLAG].mean() * result.indicator[SHUTTLE].mean() < 0


def test_the_same_marks_again_ask_the_network_nothing(astronaut, monkeypatch):
    from segment.evidence.sam_network import Embedding

    first = astronaut.segment(stroke_on_face_and_suit()).labels
    for stage in ("_encode", "_decode"):
        monkeypatch.setattr(Embedding, stage, lambda *_: pytest.fail("Computed again."))
    assert_array_equal(astronaut.segment(stroke_on_face_and_suit()).labels, first)


def test_a_click_gives_an_outline_that_lies_on_the_edges(cogs):
    labels = cogs.segment(points=[CENTRES[5][::-1]]).labels
    outline = boundaries(2 - cog(CENTRES[5]))
    assert boundaries(labels)[outline].mean() > 0.95  # To the pixel.
    assert overlap(labels == 1, cog(CENTRES[5])) > 0.995
    assert not labels[1180:].any() and labels[:1180].all()


def test_many_boxes_are_many_objects(cogs):
    result = cogs.segment(boxes=map(box_round, CENTRES))
    found = [result.labels[centre] for centre in CENTRES]
    assert sorted(found) == [1, *range(3, 14)]
    for label, centre in zip(found, CENTRES, strict=True):
        assert overlap(result.labels == label, cog(centre)) > 0.98


def test_a_first_guess_chooses_what_in_its_box_is_meant(cogs):
    rough = ndimage.shift(cog(CENTRES[1]), (6, -6), order=0)[50:350, 50:750]
    box = Box(1, (50, 50), (350, 750), rough)
    prompts = Prompts(np.zeros((1200, 1600), np.uint8), with_roles([1, 2], 1, 2), boxes=(box,))
    assert overlap(cogs.segment(prompts).labels == 1, cog(CENTRES[1])) > 0.98


def test_a_grey_picture_that_sam_cannot_read_gets_the_colour_methods_result():
    """Its marks lie on bright and dark spots, and outline no thing."""
    noise = ndimage.gaussian_filter(np.random.default_rng(0).random((96, 128)), 1.5)
    marks = (noise > np.quantile(noise, 0.97)) + np.uint8(2) * (noise < np.quantile(noise, 0.03))
    marks[40:60, 50:70] = 0
    marks[50, 40:80], marks[47, 40:80], marks[53, 40:80] = 1, 2, 2
    result = segment_image(noise, marks, background=2, method="learned")
    assert_array_equal(result.labels, segment_image(noise, marks, background=2).labels)
    assert "colour method" in result.notes[-1]


def test_without_marks(tmp_path):
    command("run", save_case(tmp_path), "-o", tmp_path, *LEARNED, "--segments", 2)
    assert overlap(load(tmp_path / "disc.labels.png") == report(tmp_path)["object"], disc()) > 0.9


def test_a_later_command_needs_neither_the_network_nor_transformers(astronaut, tmp_path):
    astronaut.prepare()
    words = "run", save_case(tmp_path), "-o", tmp_path, *LEARNED
    modules, messages = fresh_command(*words, HF_HUB_OFFLINE="1")
    assert "transformers" not in modules and "Warning" not in messages
    assert overlap(load(tmp_path / "disc.labels.png") == 1, disc()) > 0.95


def test_a_model_folder_gives_the_hubs_labels_and_logs_nothing(
    astronaut, model_copy, tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr(
        "huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "assets")
    )
    marks, photo = stroke_on_face_and_suit(), sample("astronaut")[0]
    labels = segment_image(photo, marks, method="learned", model=str(model_copy)).labels
    assert_array_equal(labels, astronaut.segment(marks).labels)
    assert capfd.readouterr().err == ""
    assert logging.getLogger("transformers").level == logging.WARNING


@pytest.mark.parametrize("damage", ["pickled", "cut short", "another model"])
def test_a_folder_without_sams_whole_safetensors_is_refused(model_copy, damage):
    weights = model_copy / "model.safetensors"
    if damage == "pickled":
        weights.rename(model_copy / "pytorch_model.bin")
    elif damage == "cut short":
        with weights.open("rb") as file:
            start = file.read(100_000)
        weights.unlink()
        weights.write_bytes(start)
    else:
        (model_copy / "config.json").write_text(json.dumps({"model_type": "dinov2"}))
    with pytest.raises(InputError, match=r"model\.safetensors|is not SAM 2\.1"):
        segment_image(*sample("coffee", 8), method="learned", model=str(model_copy))


def test_no_network_and_no_cache_gets_a_message_that_says_what_to_do(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path / "out", *LEARNED
    empty = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE"], str(tmp_path / "cache"))
    (message,) = fresh_command(*words, status=1, HF_HUB_OFFLINE="1", **empty)[1].splitlines()
    assert "facebook/sam2.1-hiera-tiny" in message and "--model" in message
    assert not (tmp_path / "out").exists()
