"""The file that keeps an image's unsaved strokes; docs/draw.md has its format."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from segment.draw.strokes import Strokes, parse_strokes
from segment.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Draft:
    """`saved_sha256` identifies the marks file that Save wrote last."""

    shape: tuple[int, ...]
    strokes: Strokes = ()
    saved_sha256: str | None = None

    @cached_property
    def content(self) -> bytes:
        fields = {
            "format_version": FORMAT_VERSION,
            "shape": self.shape,
            "saved_sha256": self.saved_sha256,
            "strokes": self.strokes,
        }
        return json.dumps(fields, default=vars, separators=(",", ":")).encode()


def read_draft(path: Path) -> Draft | None:
    """None if there is none. One that cannot be read is refused, lest it be written over."""
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] == FORMAT_VERSION:
            strokes = parse_strokes(fields["strokes"])
            return Draft(tuple(fields["shape"]), strokes, fields["saved_sha256"])
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Cannot read the strokes in {path}: move that file away.") from error
    raise InputError(f"{path} is from another version of segment: upgrade, or move that file away.")
