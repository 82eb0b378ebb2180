"""Labels and masks as the kind of file that overlays their photo."""

import numpy as np
from PIL import Image

from segment.io.encoding import png, tiff
from segment.io.photos import Photo
from segment.render.indexed import Colors, color_table, indexed


def encode_labels(
    values: np.ndarray, photo: Photo, colors: Colors | None = None
) -> tuple[str, bytes]:
    """The suffix, without its dot, and the content of a file with these whole numbers.

    Args:
        colors: Each value's colour, for the formats that can show it.
    """
    if photo.geometry:
        from segment.io.formats.nifti import encode_nifti
        from segment.io.formats.nrrd import encode_nrrd

        encode = encode_nrrd if photo.geometry.suffix == "nrrd" else encode_nifti
        return photo.geometry.suffix, encode(values, photo.geometry)
    if values.ndim == 3 or photo.unit or values.dtype not in (np.uint8, np.uint16):
        return "tif", tiff(values, photo.spacing, photo.unit)
    if colors and values.dtype == np.uint8:
        return "png", png(indexed(values, color_table(colors)))
    return "png", png(Image.fromarray(values))
