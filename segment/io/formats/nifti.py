"""NIfTI-1 and NIfTI-2, by nibabel: ITK fills a truncated file with zeros, and refuses shear."""

import gzip
import io
import math
from typing import Any, BinaryIO

import numpy as np

from segment.errors import InputError
from segment.io.formats.scans import Scan, library
from segment.io.geometry import Geometry

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])  # And back.
_UNITS = {1: ("m", 1e3), 3: ("µm", 1e-3)}
# All that goes from a scan's header to that of its labels. Other fields may name the patient.
_GEOMETRY_FIELDS = (
    *("pixdim", "xyzt_units", "qform_code", "sform_code", "srow_x", "srow_y", "srow_z"),
    *("quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)


def open_nifti(file: BinaryIO) -> Scan:
    nibabel = library("nibabel", "NIfTI")
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file) if is_packed else file
    version = nibabel.Nifti2Image if stream.read(7)[4:] == b"n+2" else nibabel.Nifti1Image
    image = version.from_file_map(version.make_file_map({"image": stream}), mmap=False)
    # The fourth axis is time. A voxel's channels lie along the fifth, or are its type's fields.
    colors = len(image.get_data_dtype().names or "1")
    volumes, channels = math.prod(image.shape[3:4]), colors * math.prod(image.shape[4:])
    shape = (volumes,) * (volumes > 1) + image.shape[:3][::-1]
    if len(shape) < 2 or (volumes > 1 and channels > 1):
        raise InputError(f"an array of shape {image.shape} is no image: save one volume.")

    def read() -> np.ndarray:
        stored = image.dataobj
        is_scaled = (stored.slope, stored.inter) != (1, 0)
        values = np.asarray(stored, np.float32 if is_scaled else None).T
        stream.read(1)  # gzip checks its sum at the end.
        if colors > 1:
            return np.ascontiguousarray(values).view(np.uint8)
        return values.reshape(channels, -1).T

    unit, millimetres = _UNITS.get(int(image.header["xyzt_units"]) % 8, ("mm", 1.0))
    axes = "TZYX"[-len(shape) :] + "C" * (channels > 1)
    shape += (channels,) * (channels > 1)
    return Scan(shape, axes, _geometry(image.header, millimetres), unit, read)


def encode_nifti(values: np.ndarray, geometry: Geometry) -> bytes:
    """A .nii.gz file on the grid of a NIfTI or DICOM scan."""
    nibabel = library("nibabel", "NIfTI")
    source = geometry.header
    version = nibabel.Nifti2Image if type(source) is nibabel.Nifti2Header else nibabel.Nifti1Image
    shape = (1, *values.shape)[-3:][::-1] if source is None else source.get_data_shape()[:3]
    image = version(values.T.reshape(shape), None, dtype=values.dtype)
    if source is None:
        image.set_qform(_RAS_TO_LPS @ geometry.affine, "scanner")
        image.set_sform(_RAS_TO_LPS @ geometry.affine, "scanner")
        image.header.set_xyzt_units("mm")
    else:
        for field in _GEOMETRY_FIELDS:
            image.header[field] = source[field]
    file = io.BytesIO()
    with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1, mtime=0) as stream:
        image.to_stream(stream)
    return file.getvalue()


def _geometry(header: Any, millimetres: float) -> Geometry:
    """Programs differ in which of a header's affines they take, and ITK converts it to mm."""
    best = _RAS_TO_LPS @ header.get_best_affine()
    unplaced = np.diag([*header["pixdim"][1:4], 1.0])
    other = _RAS_TO_LPS @ header.get_qform() if header["qform_code"] else unplaced
    in_millimetres = np.diag([millimetres] * 3 + [1.0])
    return Geometry(best, "nii.gz", header, (in_millimetres @ best, in_millimetres @ other))
