"""DICOM files, and folders that hold a series of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from segment.errors import InputError
from segment.io.formats.scans import ItkFile, Scan
from segment.io.formats.signatures import SIGNATURE_BYTES
from segment.io.geometry import Geometry

_SERIES, _NUMBER, _POSITION, _PIXEL_SIZE = "0020|000e", "0020|0013", "0020|0032", "0028|0030"
# The storage classes of waveforms, presentation states, raw data and segmentations, reports,
# documents, and radiotherapy's structures and plans (DICOM PS3.4, B.5); and of directories.
_NO_IMAGE = re.compile(
    rb"1\.2\.840\.10008\.(5\.1\.4\.1\.1\.(9|11|66|88|104|481\.[3-9])|1\.3\.10)(?!\d)"
)
_UNEVENNESS = 0.2  # Of a step. Positions are rounded, but a missing slice moves some by a third.


def image_header(file: BinaryIO, path: Path) -> list[ItkFile]:
    """The file's header, or nothing if it holds no image."""
    return [] if _NO_IMAGE.search(file.read(SIGNATURE_BYTES)) else [ItkFile(path, "DICOM")]


def open_dicom(files: list[ItkFile]) -> Scan:
    """One file, or the one series among several, with its slices in their order in space."""
    if not files:
        raise InputError(
            "it holds no DICOM image, but a report, a plan or a segmentation: name the scan, "
            "and export segments as NRRD or NIfTI."
        )
    slices, affine = _stacked(_the_series(files))
    first = slices[0]
    directions = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    # A tilted gantry shears the grid, which Slicer and ITK-SNAP accept only from NRRD.
    is_sheared = not np.allclose(directions.T @ directions, np.eye(3), atol=1e-4)
    geometry = Geometry(affine, "nrrd" if is_sheared else "nii.gz")
    unit = "mm" if first.field(_PIXEL_SIZE) or geometry.spacing(2) != (1, 1) else None
    shape = (len(slices) * first.shape[0], *first.shape[1:])
    # One by one, since each has its own rescaling. ITK's series reader casts all like the first.
    return Scan(shape, first.axes, geometry, unit, lambda: _joined(each.read() for each in slices))


def _the_series(files: list[ItkFile]) -> list[ItkFile]:
    """Single pictures beside a stack are scouts and screenshots."""
    groups: dict[object, list[list[ItkFile]]] = defaultdict(list)
    for file in files:
        alike = groups[file.field(_SERIES), file.shape]
        plane = file.affine[:3, :2]
        parallel = (each for each in alike if np.allclose(each[0].affine[:3, :2], plane, atol=1e-3))
        if not (group := next(parallel, [])):
            alike.append(group)
        group.append(file)
    series = [group for alike in groups.values() for group in alike]
    series = [group for group in series if len(group) * group[0].shape[0] > 1] or series
    if len(series) > 1 or (len(series[0]) > 1 and series[0][0].shape[0] > 1):
        raise InputError(
            "it holds several DICOM series: give each a folder of its own, or use "
            "`segment batch` for separate pictures."
        )
    return series[0]


def _stacked(slices: list[ItkFile]) -> tuple[list[ItkFile], np.ndarray]:
    """The slices in order, and the affine of their stack. Names and numbers may be in any order."""
    if len(slices) == 1 or not all(each.field(_POSITION) for each in slices):
        slices = sorted(slices, key=lambda each: float(each.field(_NUMBER) or 0))
        return slices, slices[0].affine
    normal = np.cross(*slices[0].affine[:3, :2].T)
    slices = sorted(slices, key=lambda each: each.affine[:3, 3] @ normal)
    positions = np.array([each.affine[:3, 3] for each in slices])
    if not np.diff(positions, axis=0).any(axis=1).all():
        raise InputError("several of its slices lie in one place: keep one time point or echo.")
    even, step = np.linspace(positions[0], positions[-1], len(slices), retstep=True)
    if np.linalg.norm(positions - even, axis=1).max() > _UNEVENNESS * np.linalg.norm(step):
        raise InputError(
            "its slices are unevenly spaced: copy the missing ones, or resample it to NIfTI."
        )
    affine = slices[0].affine.copy()
    # Rounded positions are no tilt.
    upright = normal * (step @ normal) / (normal @ normal)
    drift = np.linalg.norm(step - upright) * len(slices) / np.linalg.norm(affine[:3, 0])
    affine[:3, 2] = step if drift > _UNEVENNESS else upright
    return slices, affine


def _joined(slices: Iterable[np.ndarray]) -> np.ndarray:
    """Rescaling widens values to 32-bit integers or 64-bit floats, where half is enough."""
    narrowed = []
    for values in slices:
        if values.dtype == np.float64:
            values = values.astype(np.float32)
        elif values.dtype == np.int32 and np.array_equal(short := values.astype(np.int16), values):
            values = short
        narrowed.append(values)
    return np.concatenate(narrowed) if len(narrowed) > 1 else narrowed[0]
