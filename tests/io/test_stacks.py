"""Stacks and many channels, from TIFF and .npy."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from segment.errors import InputError
from segment.io.photos import photo_pixels, read_photo
from segment.marks.reading import read_marks, read_roi


def noise(*shape):
    return np.random.default_rng(0).integers(0, 4000, shape, dtype=np.uint16)


@pytest.fixture
def write(tmp_path):
    def write(array, name="stack.tif", **options):
        if name.endswith(".npy"):
            np.save(tmp_path / name, array)
        else:
            tifffile.imwrite(tmp_path / name, array, **options)
        return tmp_path / name

    return write


def test_imagej_axes_and_spacing(write):
    stack = noise(3, 2, 20, 30)
    metadata = {"axes": "ZCYX", "spacing": 6.4, "unit": "um"}
    path = write(stack, imagej=True, resolution=(2, 4), metadata=metadata)
    photo = read_photo(path)
    np.testing.assert_array_equal(photo.pixels, stack.transpose(0, 2, 3, 1))
    assert (photo.shape, photo.spacing, photo.unit) == ((3, 20, 30), (6.4, 0.25, 0.5), "um")
    assert (photo.display.shape, photo_pixels(path)) == ((3, 20, 30, 3), 1800)


def test_ome_spacing_in_mixed_units(write):
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2000}
    metadata = {"axes": "ZYX", "PhysicalSizeZUnit": "nm", **sizes}
    photo = read_photo(write(noise(5, 20, 30), "stack.ome.tif", metadata=metadata))
    assert (photo.spacing, photo.unit) == ((2, 0.5, 0.5), "µm")


def test_channels_of_a_flat_image(write):
    planes = noise(5, 20, 30)
    photo = read_photo(write(planes, imagej=True, metadata={"axes": "CYX"}))
    np.testing.assert_array_equal(photo.pixels, planes.transpose(1, 2, 0))
    assert (photo.shape, photo.spacing, photo.display.shape) == ((20, 30), None, (20, 30, 3))


def test_three_grey_pages_are_slices(tmp_path, write):
    stack = noise(3, 20, 30)
    first, *others = map(Image.fromarray, stack)
    first.save(tmp_path / "pages.tif", save_all=True, append_images=others)
    for page in stack:
        appended = write(page, "appended.tif", append=True)
    for path in (tmp_path / "pages.tif", appended, write(stack, photometric="minisblack")):
        photo = read_photo(path)
        assert photo.shape == stack.shape
        np.testing.assert_array_equal(photo.pixels, stack)


def test_a_fourth_stain_is_no_alpha(write):
    photo = read_photo(write(noise(20, 30, 4), photometric="rgb"))
    assert (photo.pixels.shape, photo.alpha) == ((20, 30, 4), None)


def test_imagejs_look_up_table_does_not_change_labels(write):
    labels = (noise(20, 30) // 100).astype(np.uint8)
    labels[labels > 2] = 0
    table = np.zeros((3, 256), np.uint16)
    table[0, 1] = table[1, 2] = 65535
    path = write(labels, "marks.tif", imagej=True, colormap=table)
    np.testing.assert_array_equal(read_marks(path, read_photo(write(noise(20, 30)))).array, labels)


def test_planar_rgb_is_colour(write):
    path = write(noise(3, 20, 30), photometric="rgb", planarconfig="separate", metadata=None)
    assert read_photo(path).pixels.shape == (20, 30, 3)


@pytest.mark.parametrize("name", ["three.npy", "three.tif"])
def test_three_planes_without_axes_ask_for_them(write, name):
    path = write(noise(3, 20, 30), name, photometric="rgb", planarconfig="separate")
    with pytest.raises(InputError, match="give --axes"):
        read_photo(path)
    assert read_photo(path, "zyx").shape == (3, 20, 30)
    assert read_photo(path, "CYX").shape == (20, 30)
    with pytest.raises(InputError, match="does not fit"):
        read_photo(path, "YX")


@pytest.mark.parametrize(
    ("stored", "shape"),
    [
        ((20, 30), (20, 30)),
        ((1, 30), (1, 30)),
        ((1, 20, 30), (20, 30)),
        ((20, 30, 3), (20, 30)),
        ((10, 20, 30), (10, 20, 30)),
        ((10, 20, 30, 2), (10, 20, 30)),
    ],
)
def test_clear_shapes_need_no_axes(write, stored, shape):
    assert read_photo(write(noise(*stored), "array.npy")).shape == shape


def test_times_and_objects_are_refused(write):
    with pytest.raises(InputError, match="one time point"):
        read_photo(write(noise(2, 5, 20, 30), imagej=True, metadata={"axes": "TZYX"}))
    with pytest.raises(InputError, match="no image"):
        read_photo(write(np.array([[{}]]), "objects.npy"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"imagej": True},
        {"ome": True},
        {"metadata": None, "compression": "zlib"},
        {"name": "a.npy"},
    ],
)
def test_a_truncated_stack_is_refused(write, options):
    path = write(noise(10, 20, 30), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated"):
        read_photo(path)


@pytest.mark.parametrize("name", ["marks.npy", "marks.tif"])
@pytest.mark.parametrize(("axes", "order"), [("ZYX", (0, 1, 2)), ("YXZ", (1, 2, 0))])
def test_marks_share_the_axes_of_their_stack(write, name, axes, order):
    labels = np.zeros((3, 20, 30), np.int32)
    labels[0, 2:5, 3], labels[2, 15, 10:20] = 1, 2
    photo = read_photo(write(noise(3, 20, 30).transpose(order), "stack.npy"), axes)
    path = write(labels.transpose(order), name, photometric="minisblack")
    np.testing.assert_array_equal(read_marks(path, photo).array, labels)
    np.testing.assert_array_equal(read_roi(path, photo), labels > 0)


def test_colours_painted_on_slices(write):
    photo = read_photo(write(noise(5, 20, 30)))
    painted = np.zeros((5, 20, 30, 3), np.uint8)
    painted[1, 5:8, 5:20, 1] = painted[3, 12:15, 5:20, 0] = 255
    marks = read_marks(write(painted, "marks.tif"), photo)
    np.testing.assert_array_equal(marks.array, painted[..., 1] // 255 + painted[..., 0] // 127)


def test_flat_marks_for_a_stack_are_refused(write):
    with pytest.raises(InputError, match="each slice"):
        read_marks(write(noise(20, 30), "marks.tif"), read_photo(write(noise(5, 20, 30))))


@pytest.mark.parametrize(("size", "unit"), [(65, "nm"), (0.065, "µm"), (0.000065, "mm")])
@pytest.mark.parametrize("axes", ["ZYX", "TYX"])
def test_a_step_that_is_missing_or_in_time_is_a_pixels_width(write, size, unit, axes):
    sizes = {f"PhysicalSize{axis}": size for axis in ("XYZ" if axes == "TYX" else "XY")}
    ome = {"axes": axes, **sizes, **{f"{key}Unit": unit for key in sizes}}
    ome |= {"PhysicalSizeZ": 7} if axes == "TYX" else {}
    imagej = {"axes": axes, "unit": unit.replace("µ", "u")}
    for path in (
        write(noise(5, 20, 30), "a.ome.tif", metadata=ome),
        write(noise(5, 20, 30), imagej=True, resolution=(1 / size,) * 2, metadata=imagej),
    ):
        assert read_photo(path).spacing == pytest.approx((size,) * 3)


def test_imagej_itself_leaves_out_a_step_of_one(write):
    options = {"description": "ImageJ=1.54f\nimages=5\nslices=5\nunit=micron\n", "metadata": None}
    assert read_photo(write(noise(5, 20, 30), resolution=(4, 4), **options)).spacing[0] == 1


@pytest.mark.parametrize(("axes", "shape"), [("YXS", (32, 48, 3)), ("ZYXS", (2, 32, 48, 3))])
def test_jpeg_compression_keeps_the_spacing(write, axes, shape):
    metadata = {"axes": axes, "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2}
    orange = np.full(shape, (250, 120, 10), np.uint8)
    photo = read_photo(write(orange, "a.ome.tif", compression="jpeg", metadata=metadata))
    assert (photo.spacing, photo.unit) == ((2, 0.25, 0.5)[-len(photo.shape) :], "µm")
    np.testing.assert_allclose(photo.pixels, orange, atol=2)


@pytest.mark.parametrize("flag", [0, 1], ids=["unflagged", "flagged"])
@pytest.mark.parametrize("metadata", [None, {}], ids=["plain", "shaped"])
def test_a_thumbnail_is_not_the_image(write, flag, metadata):
    write(noise(8, 12), subfiletype=flag, metadata=metadata)
    path = write(noise(50, 75), append=True, metadata=metadata)
    np.testing.assert_array_equal(read_photo(path).pixels, noise(50, 75))
    assert photo_pixels(path) == 50 * 75


@pytest.mark.parametrize("packed", [{0, 2, 4}, {3}, {5, 6, 7, 8, 9}], ids=str)
@pytest.mark.parametrize("metadata", [None, {}], ids=["plain", "shaped"])
def test_pages_keep_their_order_whatever_their_compression(write, packed, metadata):
    stack = noise(10, 20, 30)
    for index, page in enumerate(stack):
        compression = "zlib" if index in packed else None
        path = write(page, append=True, compression=compression, metadata=metadata)
    np.testing.assert_array_equal(read_photo(path).pixels, stack)


def test_a_stack_appended_in_pieces_is_whole(write):
    stack = noise(11, 20, 30)
    for piece in np.split(stack, [5]):
        path = write(piece, append=True)
    np.testing.assert_array_equal(read_photo(path).pixels, stack)
