"""What the readers of medical scans share. They need the `medical` extra."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from segment.errors import InputError, missing_extra
from segment.io.formats.arrays import arranged, checked_axes
from segment.io.formats.axes import spatial_shape
from segment.io.geometry import Geometry
from segment.io.raster import Raster


@dataclass(frozen=True)
class Scan:
    """A scan whose header has been read.

    Attributes:
        axes: (T,) (Z,) Y, X (, C), for `shape`.
        read: Returns the values in that order.
        segments: For a file of segments: turns its raster into one label image with names.
    """

    shape: tuple[int, ...]
    axes: str
    geometry: Geometry
    unit: str | None
    read: Callable[[], np.ndarray]
    segments: Callable[[Raster], Raster] | None = None

    def count_pixels(self) -> int:
        return math.prod(spatial_shape(self.shape, self.axes))

    def decode(self, stated: str | None) -> Raster:
        """The voxels. Since the geometry fixes three axes, `stated` can only name a fourth."""
        if self.axes == "TZYX" and (stated or "").upper() != "CZYX":
            raise InputError(
                f"it holds {self.shape[0]} volumes: save one time point, or give --axes CZYX "
                "if they are channels."
            )
        axes = checked_axes(self.shape, self.axes.replace("T", "C"), None, None)
        raster = arranged(self.read().reshape(self.shape), axes)
        if stated and stated.upper() not in (axes, raster.axes, raster.axes + "C"):
            raise InputError(f"its header says that its axes are {axes}: leave out --axes.")
        spacing = self.geometry.spacing(len(raster.axes))
        raster = replace(raster, spacing=spacing, unit=self.unit, geometry=self.geometry)
        return self.segments(raster) if self.segments else raster


def library(name: str, kind: str) -> Any:
    """The module that reads this kind of scan."""
    try:
        return import_module(name)
    except ImportError:
        raise missing_extra(kind, "medical") from None


class ItkFile:
    """A NRRD or DICOM file, by SimpleITK. Making one reads its header."""

    def __init__(self, path: Path, kind: str) -> None:
        self._kind, self._itk = kind, library("SimpleITK", kind)
        self._reader = reader = self._itk.ImageFileReader()
        reader.SetImageIO({"NRRD": "NrrdImageIO", "DICOM": "GDCMImageIO"}[kind])
        reader.SetFileName(str(path))
        self._call(reader.ReadImageInformation)
        size, channels = reader.GetSize(), reader.GetNumberOfComponents()
        self.shape: tuple[int, ...] = size[::-1] + (channels,) * (channels > 1)
        self.axes = "TZYX"[-len(size) :] + "C" * (channels > 1)
        steps = np.reshape(reader.GetDirection(), (len(size), -1)) * reader.GetSpacing()
        used = min(3, len(size))
        self.affine = np.eye(4)
        self.affine[:used, :used] = steps[:used, :used]
        self.affine[:used, 3] = reader.GetOrigin()[:used]

    def field(self, key: str) -> str:
        """A value from the header, or "" if it has none."""
        return self._reader.GetMetaData(key).strip() if self._reader.HasMetaDataKey(key) else ""

    def read(self) -> np.ndarray:
        return self._itk.GetArrayFromImage(self._call(self._reader.Execute))

    def _call(self, step: Callable[[], Any]) -> Any:
        """ITK prints its warnings, and puts the cause of an error after many lines of context."""
        settings = self._itk.ProcessObject
        usual = settings.GetGlobalWarningDisplay()
        settings.SetGlobalWarningDisplay(False)
        try:
            return step()
        except RuntimeError as error:
            if self._kind == "DICOM":  # GDCM does not say why.
                raise InputError(
                    "it is incomplete, or a kind of DICOM that is not read: copy it again, "
                    "or convert it to NIfTI."
                ) from error
            raise ValueError(str(error).rpartition(": ")[2].strip()) from error
        finally:
            settings.SetGlobalWarningDisplay(usual)
