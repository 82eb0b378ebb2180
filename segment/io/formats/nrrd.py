"""NRRD (teem.sourceforge.net/nrrd/format.html), and 3D Slicer's segmentations in it."""

import gzip
import re
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

import numpy as np

from segment.errors import InputError
from segment.io.formats.scans import ItkFile, Scan
from segment.io.geometry import Geometry
from segment.io.raster import Raster

_LONGEST_HEADER = 1 << 24
# All that goes from a scan's header to that of its labels. Other fields may name the patient.
_GEOMETRY_FIELDS = (
    *("space", "space dimension", "space directions", "space origin", "space units"),
    *("spacings", "units"),
)
_NOT_SPATIAL = re.compile(r'\bnone\b|\bnan\b|""', re.IGNORECASE)


@dataclass(frozen=True)
class _Segment:
    name: str
    color: str
    layer: int
    value: int


def open_nrrd(file: BinaryIO, path: Path) -> Scan:
    fields = _fields(file)
    if "data file" in fields or "datafile" in fields:
        raise InputError("its voxels are in another file: save it as one .nrrd file.")
    itk = ItkFile(path, "NRRD")
    # ITK reports neither units nor the space in which the file gives its directions.
    header = {
        key: _NOT_SPATIAL.sub("", fields[key]).strip() for key in _GEOMETRY_FIELDS if key in fields
    }
    units = re.findall(r'"([^"]+)"', header.get("space units", header.get("units", "")))
    unit = units[0] if units else "mm" if "space" in header else None
    header["sizes"] = " ".join(
        str(itk.shape[itk.axes.index(axis)]) for axis in "XYZ" if axis in itk.axes
    )
    segments = _segments(itk)
    merge = partial(_merged, segments=segments) if segments else None
    return Scan(itk.shape, itk.axes, Geometry(itk.affine, "nrrd", header), unit, itk.read, merge)


def encode_nrrd(values: np.ndarray, geometry: Geometry) -> bytes:
    """A file on the grid of a NRRD or DICOM scan. ITK would write it only to a path."""
    grid = geometry.header or _grid_fields(geometry.affine, values.shape)
    fields = {
        "type": values.dtype.name,
        "dimension": len(grid["sizes"].split()),
        **grid,
        "endian": "little",
        "encoding": "gzip",
    }
    header = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    voxels = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
    return f"NRRD0004\n{header}\n".encode() + gzip.compress(voxels.data, 1, mtime=0)


def _fields(file: BinaryIO) -> dict[str, str]:
    lines = takewhile(bytes.strip, iter(partial(file.readline, _LONGEST_HEADER), b""))
    pairs = (line.decode(errors="replace").partition(": ") for line in lines)
    return {key.lower(): value for key, _, value in pairs}


def _grid_fields(affine: np.ndarray, shape: tuple[int, ...]) -> dict[str, str]:
    *directions, origin = (f"({x!r},{y!r},{z!r})" for x, y, z in affine[:3].T.tolist())
    return {
        "space": "left-posterior-superior",
        "space directions": " ".join(directions),
        "space origin": origin,
        "sizes": " ".join(map(str, shape[::-1])),
    }


def _segments(itk: ItkFile) -> list[_Segment]:
    """Before version 4.11, Slicer gave each segment a layer of its own and the value 1."""
    keys = ("Name", "Color", "Layer", "LabelValue")
    rows = ([itk.field(f"Segment{index}_{key}") for key in keys] for index in count())
    return [
        _Segment(name, color, int(layer or index * ("C" in itk.axes)), int(value or 1))
        for index, (name, color, layer, value) in enumerate(takewhile(any, rows))
    ]


def _merged(raster: Raster, segments: list[_Segment]) -> Raster:
    """One label image. A value that an earlier layer has used gives way to the first free one."""
    free = (value for value in count(1) if all(value != other.value for other in segments))
    by_value: dict[int, _Segment] = {}
    for segment in segments:
        by_value[next(free) if segment.value in by_value else segment.value] = segment
    layers = raster.pixels.reshape(*raster.shape, -1)

    def mask(value: int) -> np.ndarray:
        return layers[..., by_value[value].layer] == by_value[value].value

    labels = np.zeros(raster.shape, np.min_scalar_type(max(by_value)))
    # Where segments overlap the smaller shows, so that a lesion is not lost in its organ.
    for value in sorted(by_value, key=lambda value: -np.count_nonzero(mask(value))):
        labels[mask(value)] = value
    names = {value: segment.name or str(value) for value, segment in by_value.items()}
    colors = {value: _color(each.color) for value, each in by_value.items() if each.color}
    return replace(raster, pixels=labels, segment_names=names, segment_colors=colors)


def _color(text: str) -> tuple[int, int, int]:
    red, green, blue = (round(255 * min(1, max(0, float(part)))) for part in text.split()[:3])
    return red, green, blue
