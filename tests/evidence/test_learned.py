"""The learned method, with the real model."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import InputError, Segmenter, segment_image
from tests.cases import command, disc, load, report, save_case, summary
from tests.fresh import fresh_command
from tests.scenes import overlap, sample

# CI must fail, not skip, if the extra is missing.
pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or (find_spec("torch") and find_spec("transformers"))),
    reason='needs the learned extra: pip install ".[learned]"',
)
LEARNED = ("--method", "learned")


@pytest.fixture(scope="module")
def astronaut():
    """Its features come from the hub's model, which is in the cache afterwards."""
    segmenter = Segmenter(sample("astronaut")[0], method="learned")
    segmenter.prepare()
    return segmenter


@pytest.fixture
def model_folder(astronaut, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    folder = tmp_path / "my model"
    folder.mkdir()
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(try_to_load_from_cache("facebook/dinov2-small", name)), folder)
    return folder


def test_features_join_what_colour_cannot(astronaut):
    """A stroke down the face claims the dark sides of the hair, which look like the rocket."""
    photo = sample("astronaut")[0]
    marks = np.zeros(photo.shape[:2], np.uint8)
    marks[60:165, 222:228] = marks[290:400, 97:103] = 1
    marks[30:300, 17:23] = marks[30:450, 417:423] = 2
    hair = np.s_[70:110, 280:295]
    assert np.mean(astronaut.segment(marks).labels[hair] == 1) > 0.95
    assert np.mean(segment_image(photo, marks).labels[hair] == 1) < 0.5


def test_a_well_marked_photo_gets_the_outline_that_colour_gives(astronaut):
    photo, marks = sample("astronaut")
    by_colour = segment_image(photo, marks).labels == 1
    assert overlap(astronaut.segment(marks).labels == 1, by_colour) > 0.9


def test_features_are_computed_once_an_image(astronaut, monkeypatch):
    from transformers import Dinov2Model

    monkeypatch.setattr(Dinov2Model, "forward", lambda *_, **__: pytest.fail("Computed again."))
    marks = sample("astronaut")[1]
    first, second = (astronaut.segment(marks).labels for _ in range(2))
    assert_array_equal(first[marks > 0], marks[marks > 0])
    assert_array_equal(first, second)


def test_a_model_folder_gives_the_same_labels_as_the_hub(astronaut, model_folder):
    photo, marks = sample("astronaut")
    labels = segment_image(photo, marks, method="learned", model=str(model_folder)).labels
    assert_array_equal(labels, astronaut.segment(marks).labels)


@pytest.mark.parametrize("damage", ["empty", "cut short", "pickled"])
def test_a_folder_without_whole_safetensors_is_refused(model_folder, damage):
    weights = model_folder / "model.safetensors"
    if damage == "pickled":
        import torch
        from safetensors.torch import load_file

        torch.save(load_file(weights), model_folder / "pytorch_model.bin")
        weights.unlink()
    elif damage == "cut short":
        os.truncate(weights, 100_000)
    else:
        for path in model_folder.iterdir():
            path.unlink()
    with pytest.raises(InputError, match=r"model\.safetensors"):
        segment_image(*sample("coffee", 8), method="learned", model=str(model_folder))


def test_no_network_and_no_cache_gets_a_message_that_says_what_to_do(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path / "out", *LEARNED
    empty = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE"], str(tmp_path / "cache"))
    (message,) = fresh_command(*words, status=1, HF_HUB_OFFLINE="1", **empty)[1].splitlines()
    assert "facebook/dinov2-small" in message and "--model" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("options", [(), ("--segments", 2)], ids=["marks", "no marks"])
def test_run(tmp_path, options):
    command("run", save_case(tmp_path), "-o", tmp_path, *LEARNED, *options)
    written = report(tmp_path)
    assert written["options"]["method"] == "learned"
    assert overlap(load(tmp_path / "disc.labels.png") == written["object"], disc()) > 0.9


def test_batch_with_a_model_folder(tmp_path, model_folder):
    for seed, name in enumerate("ab"):
        save_case(tmp_path / "in", name, seed)
    out = tmp_path / "out"
    command("batch", tmp_path / "in", "-o", out, "--jobs", 1, *LEARNED, "--model", model_folder)
    assert [row["status"] for row in summary(out).values()] == ["done", "done"]
    assert report(out, "b")["options"]["method"] == "learned"
    assert overlap(load(out / "b.labels.png") == 1, disc()) > 0.9


def test_figure(tmp_path):
    photo = save_case(tmp_path)
    for method in ("learned", "color"):
        command("figure", photo, "-o", tmp_path / f"{method}.png", "--method", method)
    learned, color = load(tmp_path / "learned.png"), load(tmp_path / "color.png")
    assert learned.shape == color.shape
    assert (learned != color).any()
