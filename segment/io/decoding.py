"""Open a file, and hand it to the decoder that its first bytes call for."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from segment.errors import InputError
from segment.io import pictures, stacks
from segment.io.raster import Raster

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_NPY_SIGNATURE = b"\x93NUMPY"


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
    with file:
        if not file.peek(1):
            raise InputError("the file is empty: save or copy it again.")
        try:
            yield file
        except (InputError, MemoryError):
            raise
        except Exception as error:  # On damaged data, decoders raise errors of every type.
            cause = str(error).partition("\n")[0][:80] or type(error).__name__
            raise InputError(
                f"the file is truncated or damaged ({cause}): save or copy it again."
            ) from error


def decode(path: Path, axes: str | None = None, *, expected_axes: str | None = None) -> Raster:
    """Decode a picture or a stack.

    Args:
        axes: The file's axes as the user states them.
        expected_axes: The spatial axes of the photo that this file belongs to.
    """
    with opened(path) as file:
        signature = _signature(file)
        if signature == _NPY_SIGNATURE:
            return stacks.decode_npy(file, axes, expected_axes)
        if signature.startswith(_TIFF_SIGNATURES):
            return stacks.decode_tiff(file, axes, expected_axes)
        if axes is not None and axes.upper() not in ("YX", "YXC", "YXS"):
            raise InputError(f"a flat picture cannot have the axes {axes}: leave out --axes.")
        return pictures.decode_picture(file)


def count_pixels(path: Path) -> int:
    """The number of pixels or voxels, from the header alone."""
    with opened(path) as file:
        signature = _signature(file)
        if signature == _NPY_SIGNATURE:
            return stacks.count_npy_pixels(file)
        if signature.startswith(_TIFF_SIGNATURES):
            return stacks.count_tiff_pixels(file)
        return math.prod(pictures.open_picture(file).size)


def _signature(file: BinaryIO) -> bytes:
    signature = file.read(len(_NPY_SIGNATURE))
    file.seek(0)
    return signature
