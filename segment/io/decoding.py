"""Open a file, and hand it to the decoder that its first bytes call for."""

import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from segment.errors import InputError, SegmentError
from segment.io.formats import arrays, pictures
from segment.io.formats.signatures import SIGNATURE_BYTES, identify, not_read
from segment.io.names import files_in, is_dicom, is_dicom_folder
from segment.io.raster import Raster, naming

if TYPE_CHECKING:
    from segment.io.formats.scans import Scan

_SCAN_FORMATS = ("NIFTI", "NRRD", "DICOM")
# How decoders say that a file is sound, but of a variant that they lack.
_UNSUPPORTED = re.compile(r"unsupported|not supported|cannot handle|not implemented", re.IGNORECASE)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The open file; any failure to decode it becomes an `InputError`."""
    try:
        if path.is_dir():
            raise InputError("this is a folder: name a file in it.")
        file = path.open("rb")
    except FileNotFoundError:
        raise InputError("no such file: check the path.") from None
    except OSError as error:
        raise InputError(f"cannot open it ({error.strerror}): check the path.") from error
    with file, _decoding():
        if not file.peek(1):
            raise InputError("the file is empty: save or copy it again.")
        yield file


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (SegmentError, MemoryError):
        raise
    except Exception as error:  # On damaged data, decoders raise errors of every type.
        cause = str(error).partition("\n")[0][:80] or type(error).__name__
        if isinstance(error, NotImplementedError) or _UNSUPPORTED.search(cause):
            raise not_read(f"a rare variant of its format ({cause})") from error
        raise InputError(
            f"the file is truncated or damaged ({cause}): save or copy it again."
        ) from error


def decode(path: Path, axes: str | None = None, *, expected_axes: str | None = None) -> Raster:
    """Decode a picture, a stack or a scan.

    Args:
        axes: The file's axes as the user states them.
        expected_axes: The spatial axes of the photo that this file belongs to.
    """
    if is_dicom_folder(path):
        with _decoding():
            return _open_series(path).decode(axes)
    with opened(path) as file:
        kind = _format(file, path)
        if kind in _SCAN_FORMATS:
            return _open_scan(file, path, kind).decode(axes)
        if kind == "NPY":
            return arrays.decode_npy(file, axes, expected_axes)
        if kind == "TIFF":
            from segment.io.formats import tiff

            return tiff.decode_tiff(file, axes, expected_axes)
        if axes is not None and axes.upper() not in ("YX", "YXC", "YXS"):
            raise InputError(f"a flat picture cannot have the axes {axes}: leave out --axes.")
        return pictures.decode_picture(file, kind)


def count_pixels(path: Path) -> int:
    """The number of pixels or voxels, from the header alone."""
    if is_dicom_folder(path):
        with _decoding():
            return _open_series(path).count_pixels()
    with opened(path) as file:
        kind = _format(file, path)
        if kind in _SCAN_FORMATS:
            return _open_scan(file, path, kind).count_pixels()
        if kind == "NPY":
            return arrays.count_npy_pixels(file)
        if kind == "TIFF":
            from segment.io.formats import tiff

            return tiff.count_tiff_pixels(file)
        return math.prod(pictures.open_picture(file, kind).size)


def _open_scan(file: BinaryIO, path: Path, kind: str) -> "Scan":
    from segment.io.formats import dicom, nifti, nrrd

    if kind == "DICOM":
        return dicom.open_dicom(dicom.image_header(file, path))
    return nrrd.open_nrrd(file, path) if kind == "NRRD" else nifti.open_nifti(file)


def _open_series(folder: Path) -> "Scan":
    from segment.io.formats import dicom

    headers = []
    for path in filter(is_dicom, files_in(folder)):
        with naming(Path(path.name)), opened(path) as file:
            headers += dicom.image_header(file, path)
    return dicom.open_dicom(headers)


def _format(file: BinaryIO, path: Path) -> str:
    start = file.read(SIGNATURE_BYTES)
    file.seek(0)
    kind = identify(start)
    if kind == "GZIP":
        inner = zlib.decompressobj(31).decompress(file.read(1 << 16), SIGNATURE_BYTES)
        file.seek(0)
        kind = "NIFTI" if identify(inner) == "NIFTI" else "a gzip archive"
    if kind is None and is_dicom(path):  # Old scanners write no preamble.
        return "DICOM"
    if kind is None:
        raise InputError("not an image in a format that is read: save it as PNG, JPEG or TIFF.")
    if not kind.isupper():
        raise not_read(kind)
    return kind
