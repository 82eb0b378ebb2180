"""Each kind of output, as named files."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from segment.io.encoding import jpeg, npz, photo_png, png
from segment.io.labels import encode_labels
from segment.io.photos import Photo
from segment.outputs.segmented import Segmented
from segment.outputs.views import Views
from segment.render.indexed import Colors
from segment.settings import Saving

_MOST_PIXELS_IN_PARALLEL = 30_000_000  # Each thread holds several copies of the picture.

Files = dict[str, bytes]
"""Contents, by what follows `NAME.` in the file's name."""


def encode_outputs(segmented: Segmented, saving: Saving, threads: int) -> Files:
    """The files of every kind in `saving`. Threads help, since encoders release the GIL."""
    from segment.outputs.cutouts import Cutouts  # Up-to-date jobs do not wait for scipy.

    views, cutouts = Views(segmented, saving.colormap), Cutouts(segmented, saving)

    def forgetful() -> Views:
        """Of a copy of the result, so that its full-size vector is freed once it is drawn."""
        return Views(replace(segmented, result=replace(segmented.result)), saving.colormap)

    makers: dict[str, Callable[[], Files]] = {
        "labels": lambda: _labels(segmented),
        "overlay": lambda: {"overlay.png": photo_png(views.overlay_pixels(), views.profile)},
        "indicator": lambda: {"indicator.png": png(forgetful().indicator())},
        "renormalized": lambda: {"renormalized.png": png(forgetful().renormalized())},
        "cutout": lambda: {"cutout.png": cutouts.file(".png")},
        "alpha": lambda: {"alpha.png": cutouts.alpha()},
        "cutouts": lambda: {f"cutout-{value}.png": file for value, file in cutouts.each().items()},
        "constraints": lambda: {"constraints.png": png(views.constraints())},
        "mask": lambda: _mask(segmented, "mask", segmented.object_label),
        "masks": lambda: _masks(segmented),
        "objects": lambda: _objects(segmented),
        "arrays": lambda: _arrays(segmented),
        "panels": lambda: _panels(views),
        "thumbnail": lambda: {"thumbnail.jpg": jpeg(views.thumbnail())},
    }
    is_huge = segmented.result.labels.size > _MOST_PIXELS_IN_PARALLEL
    with ThreadPoolExecutor(1 if is_huge else threads) as pool:
        made = pool.map(lambda kind: makers[kind](), saving.kinds)
        return {name: content for files in made for name, content in files.items()}


def _label_files(
    name: str, values: np.ndarray, photo: Photo, colors: Colors | None = None
) -> Files:
    """A calibrated flat TIFF gets a calibrated file beside the usual PNG."""
    forms = [photo]
    if values.ndim == 2 and photo.unit:
        forms.append(Photo(photo.pixels, photo.shape))
    encoded = (encode_labels(values, form, colors) for form in forms)
    return {f"{name}.{suffix}": content for suffix, content in encoded}


def _labels(segmented: Segmented) -> Files:
    colors = {value: segmented.colors[label] for label, value in segmented.values.items()}
    return _label_files("labels", segmented.label_values(), segmented.photo, colors)


def _mask(segmented: Segmented, name: str, label: int) -> Files:
    return _label_files(name, (segmented.result.labels == label) * np.uint8(255), segmented.photo)


def _masks(segmented: Segmented) -> Files:
    files: Files = {}
    for label, value in segmented.values.items():
        files |= _mask(segmented, f"mask-{value}", label)
    return files


def _objects(segmented: Segmented) -> Files:
    from segment.outputs.objects import object_files

    return object_files(segmented)


def _arrays(segmented: Segmented) -> Files:
    result = segmented.result
    content = npz(
        labels=segmented.label_values(),
        indicator=result.indicator,
        renormalized=result.renormalized,
        eigenvalues=result.eigenvalues,
        residuals=result.residuals,
    )
    return {"arrays.npz": content}


def _panels(views: Views) -> Files:
    from segment.render.figure import figure

    return {"panels.png": figure([views.strip()])}
