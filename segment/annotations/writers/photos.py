"""Photos within an export, for the trainers that look for them there.

They are copies, since some trainers repair a JPEG in place.
"""

from functools import partial
from pathlib import Path, PurePosixPath

from PIL import ExifTags, Image

from segment.annotations.model import Annotated, Dataset, File
from segment.io.encoding import jpeg, png
from segment.io.photos import read_photo

_JPEG = (".jpg", ".jpeg")
_READ_EVERYWHERE = (*_JPEG, ".png")


def photo_name(image: Annotated) -> str:
    kept = PurePosixPath(image.name).suffix.lower() in _READ_EVERYWHERE
    return image.name if kept else f"{image.stem}.png"


def photo_file(folder: str, dataset: Dataset, image: Annotated) -> File:
    make = partial(_upright, dataset.photos / image.name)
    return File(f"{folder}/{photo_name(image)}", make, image.version)


def _upright(path: Path) -> bytes:
    """Some trainers apply the EXIF orientation and some do not, so none is left to apply."""
    suffix = path.suffix.lower()
    if suffix in _READ_EVERYWHERE:
        with Image.open(path) as stored:
            if stored.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                return path.read_bytes()
    picture = Image.fromarray(read_photo(path).display)
    return jpeg(picture, quality=95) if suffix in _JPEG else png(picture)
