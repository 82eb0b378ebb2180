"""Picking channels, and showing them."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from segment.errors import InputError
from segment.io.display import to_display
from segment.io.photos import read_photo

PLANES = np.random.default_rng(0).integers(0, 4000, (3, 20, 30), dtype=np.uint16)
NAMES = ["DAPI", "GFP", "488"]


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"axes": "CYX", "Channel": {"Name": NAMES}}},
        {"imagej": True, "metadata": {"axes": "CYX", "Labels": NAMES}},
    ],
    ids=["OME", "ImageJ"],
)
def test_channels_by_name_or_number(tmp_path, options):
    path = tmp_path / "cells.tif"
    tifffile.imwrite(path, PLANES, **options)
    assert read_photo(path).channel_names == tuple(NAMES)
    np.testing.assert_array_equal(read_photo(path, None, ["gfp"]).pixels, PLANES[1], strict=True)
    photo = read_photo(path, None, ["488", "1"])
    np.testing.assert_array_equal(photo.pixels, np.dstack([PLANES[2], PLANES[0]]))
    assert photo.channel_names == ("488", "DAPI")
    with pytest.raises(InputError, match=r"no channel '0'.* 1, 2, 3, DAPI, GFP, 488"):
        read_photo(path, None, ["0"])


def test_a_colour_of_a_picture_and_the_one_channel_of_a_grey_one(tmp_path):
    rgb = np.dstack(PLANES // 16).astype(np.uint8)
    Image.fromarray(rgb).save(tmp_path / "rgb.png")
    Image.fromarray(rgb[..., 0]).save(tmp_path / "grey.png")
    green = read_photo(tmp_path / "rgb.png", None, ["Green"])
    np.testing.assert_array_equal(green.pixels, rgb[..., 1])
    np.testing.assert_array_equal(green.original.pixels, rgb)
    assert read_photo(tmp_path / "grey.png", None, ["1"]).pixels.shape == (20, 30)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("count", [2, 3, 4, 14])
def test_every_stain_shows_however_dim(tmp_path, count, dtype):
    planes = np.zeros((count, count, 10), dtype)
    for index in range(count):
        planes[index, index] = 250 if index == 0 else 2 + index
    tifffile.imwrite(tmp_path / "a.tif", planes, imagej=True, metadata={"axes": "CYX"})
    assert (read_photo(tmp_path / "a.tif").display.max(axis=-1) == 255).all()


def test_deep_colour_keeps_its_balance_unless_a_channel_would_vanish():
    ramp = np.linspace(0, 1, 300_000).reshape(500, 600, 1)
    warm, lopsided = (np.uint16(ramp * tops) for tops in ((4000, 2000, 1000), (4000, 2000, 50)))
    np.testing.assert_allclose(to_display(warm), ramp * (255, 127.5, 63.75), atol=1.5)
    np.testing.assert_allclose(to_display(lopsided), ramp * (255, 255, 255), atol=6)
