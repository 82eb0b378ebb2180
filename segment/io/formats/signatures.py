"""Tell formats by their first bytes: those that are read, and common ones that are not."""

import re

from segment.errors import InputError

SIGNATURE_BYTES = 600
RAW_PHOTO = "a camera's raw file"

# The first match counts. A DICOM file may begin like a TIFF, and several raw formats do.
_SIGNATURES = {
    "DICOM": rb".{128}DICM",
    RAW_PHOTO: rb"II\*\0.{4}CR|IIR[OS]|IIU\0|FUJIFILM|.{4}ftypcrx",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "NPY": rb"\x93NUMPY",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8",
    "BMP": rb"BM.{13}\0\0\0",
    "PPM": rb"P[1-6f]\s",
    "WEBP": rb"RIFF.{4}WEBP",
    "AVIF": rb".{4}ftyp(.{4}){0,7}?avi[fs]",
    "HEIF": rb".{4}ftyp(hei[cxms]|hev[cx]|mif1|msf1)",
    "JPEG2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "NRRD": rb"NRRD000",
    "NIFTI": rb".{344}n\+1\0|.{4}n\+2\0",
    "GZIP": rb"\x1f\x8b",
    "a Photoshop file": rb"8BPS",
    "a GIMP file": rb"gimp xcf",
    "a PDF": rb"%PDF",
    "an SVG drawing": rb"[^\0]*<svg",
    "a JPEG XL file": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "an OpenEXR file": rb"v/1\x01",
    "a video": rb".{4}ftyp|RIFF.{4}AVI |\x1aE\xdf\xa3",
    "a ZIP archive": rb"PK\x03\x04",
    "an HDF5 file": rb"\x89HDF",
    "a Zeiss CZI file": rb"ZISRAWFILE",
    "a Nikon ND2 file": rb"\xda\xce\xbe\x0a",
    "a Leica LIF file": rb"p\0\0\0.{4}\*",
    "a MetaImage file": rb"ObjectType",
    "an Analyze header": rb"\x5c\x01\0\0|\0\0\x01\x5c",
}


def identify(start: bytes) -> str | None:
    """The name of a format that is read, in capitals; a phrase for one that is not; or None."""
    matches = (name for name, pattern in _SIGNATURES.items() if re.match(pattern, start, re.DOTALL))
    return next(matches, None)


def not_read(kind: str) -> InputError:
    """The error for a sound file that we cannot decode."""
    return InputError(f"it is {kind}, which is not read: export it as PNG, TIFF or NIfTI.")
