"""The file that keeps an image's edits; docs/draw.md has its format."""

import errno
import glob
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from segment.draw.edits import Edits, parse_edit
from segment.errors import InputError, SegmentError
from segment.io.atomic import write_files

FORMAT_VERSION = 2
HIDDEN_FOLDER = ".segment-draw"


@dataclass(frozen=True)
class Draft:
    """Attributes:
    strokes: The edits since the last save.
    saved_sha256: Identifies the marks files that Save wrote last.
    saved: The edits that went into those files, kept so that they can be undone.
    undone: How many of them, from the last, have been.
    """

    shape: tuple[int, ...]
    strokes: Edits = ()
    saved_sha256: str | None = None
    saved: Edits = ()
    undone: int = 0

    @property
    def edits(self) -> Edits:
        return self.saved[: len(self.saved) - self.undone] + self.strokes

    @property
    def unsaved(self) -> int:
        return len(self.strokes) + self.undone

    def with_edits(self, edits: Edits) -> "Draft":
        kept = sum(takewhile(bool, map(eq, edits, self.saved)))
        return replace(self, strokes=edits[kept:], undone=len(self.saved) - kept)

    def encode(self) -> bytes:
        fields = {"format_version": FORMAT_VERSION} | vars(self)
        return json.dumps(fields, default=lambda e: e.fields(), separators=(",", ":")).encode()


def read_draft(path: Path) -> Draft | None:
    """None if there is none. One that cannot be read is refused, lest it be written over."""
    try:
        draft = _parse(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}): make it and its folder readable."
        ) from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the strokes in {path}: move that file away.") from error
    if draft is None:
        raise InputError(
            f"{path} is from another version of segment: upgrade, or move that file away."
        )
    return draft


def draft_for(path: Path, shape: tuple[int, ...]) -> Draft:
    """A draft for a picture of another size is set aside, and comes back with that size."""
    draft = read_draft(path)
    if draft and draft.shape != shape:
        kept = {_aside_path(path, draft.shape).name: draft.encode()} if draft.unsaved else {}
        write_safely(path.parent, kept, obsolete=[path.name])
        draft = None
    if draft is None and (draft := read_draft(aside := _aside_path(path, shape))):
        write_safely(path.parent, {path.name: draft.encode()}, obsolete=[aside.name])
    return draft or Draft(shape)


def sizes_set_aside(path: Path) -> list[str]:
    """Such as "640x480", for each draft of this image that `draft_for` has set aside."""
    drafts = path.parent.glob(f"{glob.escape(path.stem)}.[0-9]*x*[0-9].json")
    return sorted(draft.suffixes[-2][1:] for draft in drafts)


def _aside_path(path: Path, shape: tuple[int, ...]) -> Path:
    return path.with_suffix(f".{shape[1]}x{shape[0]}.json")


def write_safely(
    folder: Path,
    contents: Mapping[str, bytes],
    inputs: Collection[Path] = (),
    obsolete: Iterable[str] = (),
) -> None:
    """`write_files`, with advice that fits marks and drafts, which -o does not move."""
    try:
        write_files(folder, contents, inputs, obsolete)
    except SegmentError as error:
        if not isinstance(cause := error.__cause__, OSError):
            raise
        is_full = cause.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if is_full else "Make that folder writable"
        raise SegmentError(f"Cannot write to {folder}: {cause.strerror}. {remedy}.") from cause


@lru_cache(maxsize=4)
def _parse(content: bytes) -> Draft | None:
    fields = json.loads(content)
    if fields["format_version"] not in (1, FORMAT_VERSION):
        return None
    height, width = map(int, fields["shape"])
    saved, undone = _edits(fields.get("saved", ())), int(fields.get("undone", 0))
    return Draft((height, width), _edits(fields["strokes"]), fields["saved_sha256"], saved, undone)


def _edits(items: Iterable[Any]) -> Edits:
    """Format 1 has no ids."""
    return tuple(parse_edit({"id": str(place)} | item) for place, item in enumerate(items))
