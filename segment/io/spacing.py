"""The size of a pixel or voxel, from a TIFF's ImageJ or OME metadata."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tifffile import TiffFile

Spacing = tuple[tuple[float, ...] | None, str | None]

_MICROMETRES = {
    "Å": 1e-4,
    "nm": 1e-3,
    **dict.fromkeys(("µm", "μm", "um", "micron", "microns", "\\u00B5m"), 1.0),
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
}


def read_spacing(tiff: "TiffFile", dimensions: int) -> Spacing:
    """The spacing along (Z,) Y and X, and its unit; both None if the file has none."""
    if tiff.ome_metadata:
        steps = _ome_steps(tiff.ome_metadata)
    elif tiff.imagej_metadata:
        steps = _imagej_steps(tiff, tiff.imagej_metadata)
    else:
        return None, None
    steps = steps[-dimensions:]
    if not steps or not all(0 < size < math.inf for size, _ in steps):
        return None, None
    unit = steps[-1][1]
    spacing = tuple(size * _conversion(own_unit, unit) for size, own_unit in steps)
    if unit is None and set(spacing) == {1}:
        return None, None
    return spacing, "µm" if unit == "\\u00B5m" else unit


def _conversion(unit: str | None, target: str | None) -> float:
    if unit in _MICROMETRES and target in _MICROMETRES:
        return _MICROMETRES[unit] / _MICROMETRES[target]
    return 1.0


def _ome_steps(xml: str) -> list[tuple[float, str | None]]:
    from xml.etree import ElementTree

    pixels = ElementTree.fromstring(xml).find(".//{*}Pixels")
    if pixels is None:
        return []
    sizes = {axis: pixels.get(f"PhysicalSize{axis}") for axis in "ZYX"}
    if not any(sizes.values()):
        return []
    return [
        (float(size or sizes["X"] or 1), pixels.get(f"PhysicalSize{axis}Unit", "µm"))
        for axis, size in sizes.items()
    ]


def _imagej_steps(tiff: "TiffFile", metadata: dict) -> list[tuple[float, str | None]]:
    unit = metadata.get("unit")
    per_x, per_y = tiff.pages.first.resolution
    return [
        (abs(float(metadata.get("spacing", 1))), metadata.get("zunit", unit)),
        (1 / per_y if per_y else 1.0, metadata.get("yunit", unit)),
        (1 / per_x if per_x else 1.0, unit),
    ]
