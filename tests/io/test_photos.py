"""Flat photos in every format, and files that are no photos."""

import gzip
import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from segment.errors import InputError, SegmentError
from segment.io.decoding import decode
from segment.io.photos import photo_pixels, read_photo
from tests.marks.painting import GREEN, PICTURE, RED, SHAPE, paint, save

RGB = np.asarray(PICTURE)
GREY = np.asarray(PICTURE.convert("L"))
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def mean_error(photo):
    return np.abs(photo.display.astype(int) - RGB).mean()


@pytest.mark.parametrize(
    "suffix", ["png", "bmp", "tif", "ppm", "jp2", "jpg", "webp", "gif", "avif"]
)
def test_formats(tmp_path, suffix):
    path = save(PICTURE, tmp_path / f"photo.{suffix}")
    photo = read_photo(path)
    assert (photo.shape, photo.pixels.shape, photo.alpha) == (SHAPE, RGB.shape, None)
    assert mean_error(photo) <= (5 if suffix in ("jpg", "webp", "gif", "avif") else 0)
    assert photo_pixels(path) == GREY.size


@pytest.mark.parametrize(
    ("mode", "name", "options"),
    [
        ("RGB", "lzw.tif", {"compression": "tiff_lzw"}),
        ("RGB", "jpeg.tif", {"compression": "jpeg"}),
        ("YCbCr", "ycbcr.tif", {"compression": "jpeg"}),
        ("YCbCr", "plain-ycbcr.tif", {}),
        ("CMYK", "cmyk.tif", {}),
        ("CMYK", "jpeg-cmyk.tif", {"compression": "jpeg"}),
        ("CMYK", "cmyk.jpg", {}),
        ("RGBA", "opaque.tif", {}),
        ("RGBA", "opaque.png", {}),
        ("P", "palette.tif", {}),
        ("P", "palette.png", {}),
        ("RGB", "really-a-png.jpg", {"format": "PNG"}),
    ],
)
def test_colour_modes_become_rgb(tmp_path, mode, name, options):
    image = PICTURE.quantize() if mode == "P" else PICTURE.convert(mode)
    photo = read_photo(save(image, tmp_path / name, **options))
    assert (photo.pixels.shape, photo.alpha) == (RGB.shape, None)
    assert mean_error(photo) < 5


def test_heic_or_the_extra_that_it_needs(tmp_path, monkeypatch):
    path = tmp_path / "photo.heic"
    path.write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    with monkeypatch.context() as patch, pytest.raises(SegmentError, match=r"install.*-heif"):
        patch.setitem(sys.modules, "pillow_heif", None)
        read_photo(path)
    pytest.importorskip("pillow_heif").from_pillow(PICTURE).save(path, quality=90)
    assert mean_error(read_photo(path)) < 5


@pytest.mark.parametrize("values", [GREY, RGB], ids=["grey", "colour"])
def test_16_bits_are_kept_and_shown_by_their_range(tmp_path, values):
    deep = values.astype(np.uint16) * 2 + 291
    (tmp_path / "deep.png").write_bytes(imagecodecs.png_encode(deep))
    tifffile.imwrite(tmp_path / "deep.tif", deep, byteorder=">")
    for name in ("deep.png", "deep.tif"):
        photo = read_photo(tmp_path / name)
        np.testing.assert_array_equal(photo.pixels, deep, strict=True)
        assert (photo.display.min(), photo.display.max()) == (0, 255)


@pytest.mark.parametrize("most", [4095, 65535])
@pytest.mark.parametrize("name", ["P2.pgm", "P3.ppm", "P5.pgm", "P6.ppm", "deep.jp2", "alpha.j2k"])
def test_deep_ppm_and_jpeg_2000_keep_their_values(tmp_path, name, most):
    deep = (GREY if name.endswith("pgm") else RGB)[:40, :50].astype(np.uint16) + 3
    alpha = np.tile(np.uint16([0, most]), (40, 25))
    if name[0] == "P":
        plain = " ".join(map(str, deep.ravel())).encode()
        content = f"{name[:2]}\n# 12 bits\n50 40\n{most}\n".encode()
        content += plain if name[1] in "23" else deep.astype(">u2").tobytes()
    else:
        samples = np.dstack([deep, alpha]) if "alpha" in name else deep
        options = {"codecformat": name[-3:], "bitspersample": most.bit_length()}
        content = imagecodecs.jpeg2k_encode(samples, reversible=True, **options)
    (tmp_path / name).write_bytes(content)
    photo = read_photo(tmp_path / name)
    np.testing.assert_array_equal(photo.pixels, deep, strict=True)
    assert photo.display.max() == 255
    np.testing.assert_equal(photo.alpha, (alpha > 0) * 255 if "alpha" in name else None)


def test_a_one_bit_palette(tmp_path):
    table = np.zeros((3, 256), np.uint16)
    table[0, 0] = table[2, 1] = 65535
    tifffile.imwrite(
        tmp_path / "a.tif",
        GREY > 99,
        photometric="minisblack",
        metadata=None,
        extratags=[(320, "H", 6, table[:, :2].ravel())],
    )
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages[0].tags["PhotometricInterpretation"].overwrite(3)
    expected = np.where(GREY[..., None] > 99, (0, 0, 255), (255, 0, 0))
    np.testing.assert_array_equal(read_photo(tmp_path / "a.tif").pixels, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_cmyk_with_alpha(tmp_path, dtype):
    samples = np.dstack([PICTURE.convert("CMYK"), GREY]).astype(dtype)
    samples *= np.iinfo(dtype).max // 255
    tifffile.imwrite(
        tmp_path / "a.tif", samples, photometric="separated", extrasamples=[2], metadata=None
    )
    photo = read_photo(tmp_path / "a.tif")
    np.testing.assert_array_equal(photo.pixels, RGB)
    np.testing.assert_array_equal(photo.alpha, GREY)


def test_nan_is_kept_and_shown_black(tmp_path):
    values = GREY * np.float32(1e-9)
    values[0, :2] = np.nan, np.inf
    tifffile.imwrite(tmp_path / "float.tif", values)
    photo = read_photo(tmp_path / "float.tif")
    np.testing.assert_array_equal(photo.pixels, values)
    assert (photo.display[0, :2].max(), photo.display.max()) == (0, 255)


def test_white_is_zero_in_a_tiff(tmp_path):
    tifffile.imwrite(tmp_path / "scan.tif", 255 - GREY, photometric="miniswhite")
    np.testing.assert_array_equal(read_photo(tmp_path / "scan.tif").pixels, GREY)


@pytest.mark.parametrize("name", ["RGBA.png", "LA.png", "P.png", "RGBA.tif", "RGBA.webp"])
def test_alpha_is_set_apart(tmp_path, name):
    layer = paint(None, [GREEN, RED]).convert(name.split(".")[0])
    photo = read_photo(save(layer, tmp_path / name))
    np.testing.assert_array_equal(photo.alpha, layer.convert("RGBA").getchannel("A"))
    assert photo.pixels.shape == (SHAPE if name == "LA.png" else RGB.shape)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp"])
def test_orientations_agree_with_pillow(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(PICTURE, tmp_path / f"turned.{suffix}", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(path.read_bytes())))
    np.testing.assert_array_equal(read_photo(path).pixels, upright)


def test_a_profile_is_kept_only_where_it_fits(tmp_path):
    for suffix in ("jpg", "tif"):
        path = save(PICTURE, tmp_path / f"photo.{suffix}", icc_profile=PROFILE)
        assert read_photo(path).icc_profile == PROFILE
    assert read_photo(save(GREY, tmp_path / "grey.png", icc_profile=PROFILE)).icc_profile is None


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "gif", "bmp", "webp", "avif"])
def test_a_truncated_file_gets_one_line(tmp_path, suffix):
    path = save(PICTURE, tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=rf"cut\.{suffix}: .*damaged[^\n]*$"):
        read_photo(path)


def test_files_that_are_no_images(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.png").write_text("Dear reader")
    causes = {"empty.png": "empty", "text.png": "not an image", "no.png": "no such", "": "folder"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_photo(tmp_path / name)


def test_a_sound_file_that_is_not_read_is_not_called_damaged(tmp_path):
    for suffix in ("pdf", "tga", "ico", "pcx", "sgi", "dds"):
        PICTURE.save(tmp_path / f"a.{suffix}")
    deep = RGB.astype(np.uint16) * 16
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(RGB[:16, :16].copy()))
    (tmp_path / "12-bit.jpg").write_bytes(imagecodecs.jpeg8_encode(deep, bitspersample=12))
    (tmp_path / "a.svg").write_text('<?xml version="1.0"?><svg width="1" height="1"/>')
    (tmp_path / "a.png.gz").write_bytes(gzip.compress(imagecodecs.png_encode(GREY)))
    np.savez(tmp_path / "a.npz", GREY)
    tifffile.imwrite(tmp_path / "lab.tif", deep, photometric="cielab")
    tifffile.imwrite(tmp_path / "a.dng", deep[..., 0], photometric="cfa")
    tifffile.imwrite(tmp_path / "thunderscan.tif", GREY)
    with tifffile.TiffFile(tmp_path / "thunderscan.tif", mode="r+") as tiff:
        tiff.pages[0].tags["Compression"].overwrite(32809)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=r"(is|is not) read: (save|export) it as PNG"):
            read_photo(path)


def run_python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def png_claiming(width, height, path):
    data = bytearray(save(PICTURE, path).read_bytes())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    return path


def test_a_108_megapixel_header_is_accepted(tmp_path):
    assert photo_pixels(png_claiming(12_000, 9_000, tmp_path / "phone.png")) == 108_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limit")
def test_huge_files_are_refused_under_a_memory_cap(tmp_path):
    png_claiming(60_000, 60_000, tmp_path / "huge.png")
    tifffile.imwrite(tmp_path / "huge.tif", GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "huge.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(60_000)
    # Pillow fills a frame that is to be cleared as soon as it meets it.
    size = struct.pack("<HH", 60_000, 60_000)
    frame = b"!\xf9\4\x08\0\0\0\0" + b",\0\0\0\0" + size + b"\0\2\2L\1\0;"
    for name, screen in (("huge.gif", size), ("huge-frame.gif", b"\1\0\1\0")):
        (tmp_path / name).write_bytes(b"GIF89a" + screen + b"\0\0\0" + frame)
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (2000, 2000, 2000)}
        np.lib.format.write_array_header_1_0(file, header)
    code = """
import pathlib, resource, sys, tifffile
from segment.io.decoding import decode
from segment.io.photos import read_photo
used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_photo(path)
    except ValueError as error:
        print(error)
"""
    assert run_python(code, tmp_path).count("over the limit") == 5


def test_plain_files_need_only_numpy_and_pillow(tmp_path):
    paths = save(PICTURE, tmp_path / "a.jpg"), save(paint(None, [GREEN, RED]), tmp_path / "b.png")
    code = """
import pathlib, sys
from segment.marks.reading import read_marks
from segment.io.decoding import decode
from segment.io.photos import read_photo
read_marks(pathlib.Path(sys.argv[2]), read_photo(pathlib.Path(sys.argv[1])))
print(sorted({"scipy", "skimage", "tifffile", "imagecodecs"} & set(sys.modules)))
"""
    assert run_python(code, *paths) == "[]\n"


def test_a_boolean_array_saved_by_tifffile_reads_as_it_was(tmp_path):
    tifffile.imwrite(tmp_path / "mask.tif", GREY > 100)
    assert ((read_photo(tmp_path / "mask.tif").pixels > 0) == (GREY > 100)).all()


@pytest.mark.parametrize("lossless", [True, False])
def test_webp_is_lossy_only_if_it_was_saved_so(tmp_path, lossless):
    Image.fromarray(GREY).save(tmp_path / "marks.webp", lossless=lossless)
    assert decode(tmp_path / "marks.webp").lossy != lossless
