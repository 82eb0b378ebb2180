import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from segment.io.encoding import png, tiff
from segment.io.labels import encode_labels
from segment.io.photos import Photo, read_photo


@pytest.mark.parametrize("shape", [(1, 1, 3), (9000, 1, 3), (1, 9000, 4), (900, 900, 4), (9, 9, 2)])
def test_png_keeps_noise_and_the_profile(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    picture = Image.fromarray(pixels)
    picture.info["icc_profile"] = b"a profile"
    read = Image.open(io.BytesIO(png(picture)))
    assert (np.asarray(read) == pixels).all()
    assert read.info == {"icc_profile": b"a profile"}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
def test_tiff_keeps_values_axes_and_spacing(dtype):
    stack = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (3, 5, 4), dtype)
    with tifffile.TiffFile(io.BytesIO(tiff(stack, (3, 0.5, 0.25), "µm"))) as file:
        assert (file.asarray() == stack).all()
        assert file.series[0].axes == "ZYX"
        assert file.pages[0].resolution == (4, 2)
        assert (file.imagej_metadata or file.shaped_metadata[0])["spacing"] == 3


def test_a_label_stack_reads_back_with_its_unit(tmp_path):
    (tmp_path / "s.tif").write_bytes(tiff(np.ones((3, 5, 4), np.uint8), (3, 0.5, 0.5), "µm"))
    photo = read_photo(tmp_path / "s.tif")
    assert (photo.shape, photo.spacing, photo.unit) == ((3, 5, 4), (3, 0.5, 0.5), "µm")


@pytest.mark.parametrize(("unit", "suffix"), [("µm", "tif"), (None, "png")])
def test_a_calibrated_picture_gets_calibrated_labels(tmp_path, unit, suffix):
    labels = np.eye(4, 6, dtype=np.uint8)
    encoded = encode_labels(labels, Photo(labels, (4, 6), spacing=(0.5, 0.25), unit=unit))
    (tmp_path / "labels").write_bytes(encoded[1])
    with Image.open(tmp_path / "labels") as read:
        assert encoded[0] == suffix and np.array_equal(read, labels)
        assert read.info.get("resolution") == ((4, 2) if unit else None)
    assert read_photo(tmp_path / "labels").unit == unit
