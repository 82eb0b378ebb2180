"""What a file's name says: its stem, and whether it is a photo, marks or one of our outputs."""

import re
from pathlib import Path

from segment.settings import ENDINGS

DICOM_SUFFIXES = frozenset({".dcm", ".dicom", ".ima"})
PHOTO_SUFFIXES = DICOM_SUFFIXES.union(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".avif"},
    {".heic", ".heif", ".jp2", ".ppm", ".pgm", ".npy", ".nii", ".nii.gz", ".nrrd"},
)
SIDECAR_SUFFIX = ".json"

_SEGMENTATION_SUFFIX = ".seg.nrrd"
_MARKS_SUFFIXES = {*PHOTO_SUFFIXES, _SEGMENTATION_SUFFIX, ".csv", ".mat"}
# These are common beside photos, so only NAME.marks.* makes them marks.
_TEXT_SUFFIXES = {".tsv", ".txt", SIDECAR_SUFFIX}
# Digits alone are no suffix: scanners name their files 1.2.840.17 or IM.0001.
_SUFFIX = re.compile(r"(?<=.)(\.nii\.gz|\.seg\.nrrd|\.(?!\d+$)[^.]+)$", re.IGNORECASE)
_FIXED_ENDINGS = "|".join(re.escape(ending) for kind in ENDINGS.values() for ending in kind)
_OUTPUT = re.compile(
    rf"(.+)\.({_FIXED_ENDINGS}|(labels|instances|mask|mask-\d+)\.(png|tif|nii\.gz|nrrd))"
)


def suffix_of(path: Path) -> str:
    """A file's suffix in lower case; .nii.gz and .seg.nrrd count as one."""
    match = _SUFFIX.search(path.name)
    return match[0].lower() if match else ""


def stem_of(path: Path) -> str:
    """The NAME that a photo shares with its marks and outputs. A DICOM folder's is its name."""
    if path.is_dir():
        return (path.resolve() if path.name in ("", "..") else path).name
    return _SUFFIX.sub("", path.name)


def marked_stem(path: Path, *, plain: bool = False) -> str | None:
    """NAME, for NAME.marks.*, Slicer's NAME.seg.nrrd and the paper's pts_NAME.mat.

    Args:
        plain: Whether the file lies in a folder of marks, where NAME.png is enough.
    """
    stem, suffix = _SUFFIX.sub("", path.name), suffix_of(path)
    if stem.lower().endswith(".marks") and suffix in _MARKS_SUFFIXES | _TEXT_SUFFIXES:
        return stem[: -len(".marks")]
    if suffix == ".mat" and stem.startswith("pts_"):
        return stem.removeprefix("pts_")
    return stem if suffix == _SEGMENTATION_SUFFIX or (plain and suffix in _MARKS_SUFFIXES) else None


def sidecar_of(marks: Path) -> Path | None:
    """NAME.marks.json, if it lies beside these marks."""
    path = marks.with_suffix(SIDECAR_SUFFIX)
    beside = suffix_of(marks) != SIDECAR_SUFFIX and marked_stem(path) and path.is_file()
    return path if beside else None


def output_stem(path: Path) -> str | None:
    """NAME, if we give an output of NAME exactly this name."""
    match = _OUTPUT.fullmatch(path.name)
    return match[1] if match else None


def is_dicom(path: Path) -> bool:
    """By its suffix or, since many have none, by the word after its preamble."""
    if suffix_of(path) or path.name.upper() == "DICOMDIR" or not path.is_file():
        return suffix_of(path) in DICOM_SUFFIXES
    try:
        with path.open("rb") as file:
            return file.read(132)[128:] == b"DICM"
    except OSError:
        return False


def is_dicom_folder(path: Path) -> bool:
    """Whether this is a folder with DICOM files in it, which is read as one image."""
    return any(map(is_dicom, files_in(path)))


def files_in(path: Path) -> list[Path]:
    """The entries of a folder that are not hidden, sorted; none if it cannot be listed."""
    try:
        return sorted(file for file in path.iterdir() if not file.name.startswith("."))
    except OSError:
        return []
