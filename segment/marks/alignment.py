"""Turn marks the same way up as the photo, and check that their size fits."""

from segment.errors import InputError
from segment.io.photos import Photo
from segment.io.raster import Raster, describe_size
from segment.marks.strokes.samples import Samples

_ROUNDING = 1.0


def turn_like(stored: Raster, photo: Photo) -> Raster:
    """The marks upright, also from an editor that ignored or kept the photo's EXIF orientation."""
    orientations = dict.fromkeys((stored.orientation, photo.orientation, 1))
    fitting = [
        orientation
        for orientation in orientations
        if _fits(stored.shape[::-1] if orientation > 4 else stored.shape, photo.shape)
    ]
    if not fitting:
        raise InputError(_mismatch(stored.turned(stored.orientation).shape, photo.shape))
    usual = stored.turned(fitting[0])
    if len(fitting) == 1 or (usual.alpha is not None and photo.alpha is None):
        return usual
    # Only a painted copy shows which way up it is.
    best, needed = usual, max(0.75, Samples(usual, photo).likeness() + 0.03)
    for orientation in fitting[1:] if needed < 1 else ():
        turned = stored.turned(orientation)
        samples = Samples(turned, photo)
        if samples.likeness() > needed and samples.is_varied():
            best, needed = turned, samples.likeness()
    return best


def _fits(shape: tuple[int, ...], photo_shape: tuple[int, ...]) -> bool:
    """Whether one scale gives both sides, to within rounding."""
    if len(shape) != 2 or len(photo_shape) != 2:
        return shape == photo_shape
    if shape != photo_shape and (shape[0] == photo_shape[0] or shape[1] == photo_shape[1]):
        return False
    (height, width), (large_height, large_width) = sorted((shape, photo_shape))
    return abs(height * large_width - width * large_height) < _ROUNDING * max(
        large_height, large_width
    )


def _mismatch(shape: tuple[int, ...], photo_shape: tuple[int, ...]) -> str:
    sizes = f"its size is {describe_size(shape)} but the photo's is {describe_size(photo_shape)}"
    if len(shape) == 3 or len(photo_shape) == 3:
        return f"{sizes}: save one slice of the same size for each slice, or check --axes."
    if _fits(shape[::-1], photo_shape):
        return f"{sizes}, so it is rotated: turn it the way the photo is shown."
    return f"{sizes}, another aspect ratio, so it may be a cropped layer: export the whole canvas."
