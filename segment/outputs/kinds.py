"""Each kind of output, as named files."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from segment.io.encoding import jpeg, npz, png, tiff
from segment.outputs.segmented import Segmented
from segment.outputs.views import Views
from segment.render.indexed import color_table, indexed
from segment.settings import Saving

Files = dict[str, bytes]
"""Contents, by what follows `NAME.` in the file's name."""


def encode_outputs(segmented: Segmented, saving: Saving, threads: int) -> Files:
    """The files of every kind in `saving`. Threads help, since Pillow releases the GIL."""
    views = Views(segmented, saving.colormap)
    makers: dict[str, Callable[[], Files]] = {
        "labels": lambda: _labels(segmented),
        "overlay": lambda: {"overlay.png": png(views.overlay())},
        "indicator": lambda: {"indicator.png": png(views.indicator())},
        "renormalized": lambda: {"renormalized.png": png(views.renormalized())},
        "cutout": lambda: {"cutout.png": png(views.cutout())},
        "constraints": lambda: {"constraints.png": png(views.constraints())},
        "mask": lambda: _mask(segmented, "mask", segmented.object_label),
        "masks": lambda: _masks(segmented),
        "arrays": lambda: _arrays(segmented),
        "panels": lambda: _panels(views),
        "thumbnail": lambda: {"thumbnail.jpg": jpeg(views.thumbnail())},
    }
    with ThreadPoolExecutor(threads) as pool:
        made = pool.map(lambda kind: makers[kind](), saving.kinds)
        return {name: content for files in made for name, content in files.items()}


def encode_finished(segmented: Segmented, saving: Saving, suffix: str) -> bytes:
    """The cut-out alone."""
    return png(Views(segmented).cutout())


def _labels(segmented: Segmented) -> Files:
    values = segmented.label_values()
    if segmented.is_stack or values.dtype not in (np.uint8, np.uint16):
        return {"labels.tif": tiff(values, segmented.photo.spacing, segmented.photo.unit)}
    if values.dtype == np.uint16:
        return {"labels.png": png(Image.fromarray(values))}
    colors = {value: segmented.colors[label] for label, value in segmented.values.items()}
    return {"labels.png": png(indexed(values, color_table(colors)))}


def _mask(segmented: Segmented, name: str, label: int) -> Files:
    mask = (segmented.result.labels == label) * np.uint8(255)
    if segmented.is_stack:
        return {f"{name}.tif": tiff(mask, segmented.photo.spacing, segmented.photo.unit)}
    return {f"{name}.png": png(Image.fromarray(mask))}


def _masks(segmented: Segmented) -> Files:
    files: Files = {}
    for label, value in segmented.values.items():
        files |= _mask(segmented, f"mask-{value}", label)
    return files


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
