"""The size of a pixel or voxel and the names of channels, from ImageJ or OME metadata."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from tifffile import TiffFile

Spacing = tuple[tuple[float, ...] | None, str | None]
_Step = tuple[float, str | None]

_MICROMETRES = {
    "Å": 1e-4,
    "nm": 1e-3,
    **dict.fromkeys(("µm", "μm", "um", "micron", "microns", "\\u00B5m"), 1.0),
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
}
_UNIT_NAMES = {"\\u00B5m": "µm", "pixel": None, "pixels": None, "": None}
_SCRIPTED_IMAGEJ = "1.11a"  # The version that tifffile claims.


def read_spacing(tiff: "TiffFile", dimensions: int, in_time: bool) -> Spacing:
    """The spacing along (Z,) Y and X, and its unit; both None if the file has none.

    A step that is not given, and one in time, is a pixel's width. So the unit does not matter.
    """
    if tiff.ome_metadata:
        depth, height, width = _ome_steps(tiff)
    elif tiff.imagej_metadata:
        depth, height, width = _imagej_steps(tiff, tiff.imagej_metadata)
    else:
        return None, None
    if not (depth or height or width):
        return None, None
    width = width or height or (1.0, "µm")
    steps = [width if in_time else depth or width, height or width, width][-dimensions:]
    unit = _UNIT_NAMES.get(width[1] or "", width[1])
    spacing = tuple(size * _conversion(own_unit, unit) for size, own_unit in steps)
    if not all(0 < size < math.inf for size in spacing) or (unit is None and set(spacing) == {1}):
        return None, None
    return spacing, unit


def read_channel_names(tiff: "TiffFile", count: int) -> tuple[str, ...]:
    """A name or "" for each of `count` channels."""
    if tiff.ome_metadata:
        pixels = _ome_pixels(tiff)
        channels = [] if pixels is None else pixels.findall("{*}Channel")
        names = [channel.get("Name") or channel.get("Fluor") or "" for channel in channels]
    else:
        # ImageJ labels every plane, and its channels come first.
        labels = (tiff.imagej_metadata or {}).get("Labels", [])
        names = [label.partition("\n")[0] for label in labels] if isinstance(labels, list) else []
    return tuple(names[:count]) if len(names) >= count else ("",) * count


def _conversion(unit: str | None, target: str | None) -> float:
    if unit in _MICROMETRES and target in _MICROMETRES:
        return _MICROMETRES[unit] / _MICROMETRES[target]
    return 1.0


def _ome_pixels(tiff: "TiffFile") -> "Element | None":
    from xml.etree import ElementTree

    return ElementTree.fromstring(tiff.ome_metadata or "").find(".//{*}Pixels")


def _ome_steps(tiff: "TiffFile") -> list[_Step | None]:
    pixels = _ome_pixels(tiff)
    given = {} if pixels is None else pixels.attrib
    keys = (f"PhysicalSize{axis}" for axis in "ZYX")
    return [
        (float(given[key]), given.get(f"{key}Unit", "µm")) if given.get(key) else None
        for key in keys
    ]


def _imagej_steps(tiff: "TiffFile", metadata: dict) -> list[_Step | None]:
    unit = metadata.get("unit")
    width, height = (1 / per_unit if per_unit else 1.0 for per_unit in tiff.pages.first.resolution)
    # ImageJ itself leaves out a depth of 1. That is a real step unless the pixels are wider.
    implied = unit and metadata.get("ImageJ") != _SCRIPTED_IMAGEJ and width <= 1
    depth = abs(float(metadata.get("spacing", 1 if implied else 0)))
    return [
        (depth, metadata.get("zunit", unit)) if depth else None,
        (height, metadata.get("yunit", unit)),
        (width, unit),
    ]
