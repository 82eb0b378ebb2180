"""What a results folder remembers: its photos' folder, and the files that cover all of them."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from segment.errors import InputError
from segment.io.atomic import is_within, write_files
from segment.settings import EXPORTS

FORMAT_VERSION = 1
RECORD = ".segment-folder.json"
SUMMARIES = "summaries"
"""The kind of the files that a batch always writes."""

_OUR_OPENINGS = {
    "coco.json": b'{"info": {"description": "segment ',
    "summary.csv": b'"name","status","error","areas","seconds","marks","notes"',
    "coco-rle.json": b'{"info": {"description": "segment ',
    "index.html": b": segmented</title>",
}


@dataclass
class Record:
    """Attributes:
    places: Where the photos lie; see `ownership.places`.
    files: For each that we wrote, its checksum, `File.version` and `stamp`. All are None where
        the name alone must do.
    outcomes: The last batch's, by image, as `Outcome`'s fields from `status` to `shape`, and
        then the `stamp` that the report had.
    images: Each image's id, and its file name if a COCO file gave another.
    label_names: From `--classes`, for marks that name no classes.
    """

    places: list[str] = field(default_factory=list)
    files: dict[str, list] = field(default_factory=dict)
    outcomes: dict[str, list] = field(default_factory=dict)
    images: dict[str, list] = field(default_factory=dict)
    label_names: list[str] = field(default_factory=list)
    crowds: list[int] = field(default_factory=list)

    def kinds(self, folder: Path) -> set[str]:
        """The exports and summaries of ours that are still there."""
        found: set[str] = set()
        for name in self.files:
            if (kind := kind_of(name)) and kind not in found and (folder / name).exists():
                found.add(kind)
        return found

    def save(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **vars(self)}
        pieces = json.JSONEncoder(separators=(",", ":")).iterencode(content)
        write_files(folder, {RECORD: (piece.encode() for piece in pieces)})


def read_record(folder: Path) -> Record:
    """Version 0.1 kept none, so without one our files are known by how they begin."""
    try:
        content = json.loads((folder / RECORD).read_bytes())
        version = content.pop("format_version")
        if version == FORMAT_VERSION and all(
            map(is_within, [*content["files"], *content["images"]])
        ):
            return Record(**content)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        ours = (name for name, text in _OUR_OPENINGS.items() if text in _opening(folder / name))
        return Record(files={name: [None] * 3 for name in ours})
    raise InputError(f"{folder} was written by a later version: upgrade, or choose another -o.")


def kind_of(name: str) -> str | None:
    """The export that a file belongs to, or `SUMMARIES`."""
    top = name.partition("/")[0].removesuffix(".json")
    return top if top in EXPORTS else SUMMARIES if name in ("index.html", "summary.csv") else None


def stamp(path: Path) -> str | None:
    """While this stays the same, the file need not be read to know that it is unchanged."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return f"{stat.st_size}-{stat.st_mtime_ns}"


def _opening(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1000)
    except OSError:
        return b""
