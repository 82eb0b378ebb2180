"""What is asked for one photo."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from segment.errors import InputError
from segment.io.names import sidecar_of, stem_of
from segment.io.photos import Photo
from segment.marks.reading import Marks
from segment.options import Options
from segment.settings import DEFAULT_FOLDER, Pointing, Reading, Saving

if TYPE_CHECKING:
    from segment.examples import Learned


class MarksSource(Protocol):
    """Marks that have no file to themselves, such as one image's part of a COCO file."""

    @property
    def path(self) -> Path: ...

    @property
    def checksum(self) -> str:
        """Changes when they do."""

    def marks(self, photo: Photo) -> Marks: ...


@dataclass(frozen=True)
class Job:
    """A photo, what is said about it, and what to do with them.

    Attributes:
        marks: Its marks file, if it has one.
        marked: Used where it has none.
        examples: The marked photos to learn from.
        learned: What they taught, once `with_learned` has fitted it.
        named: The options that the user typed. The others give way to an approved result's.
        overwrite: Replace files that are not ours.
    """

    photo: Path
    marks: Path | None
    folder: Path = DEFAULT_FOLDER
    options: Options = field(default_factory=Options)
    reading: Reading = field(default_factory=Reading)
    saving: Saving = field(default_factory=Saving)
    pointing: Pointing = field(default_factory=Pointing)
    marked: MarksSource | None = None
    examples: tuple["Job", ...] = ()
    learned: "Learned | None" = field(default=None, compare=False)
    named: frozenset[str] = frozenset()
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.options.segments and self.pointing:
            raise InputError("Give a box, a point or --segments, not both: they set the segments.")
        for name in ("must_link", "cannot_link", "unmarked"):
            if self.options.segments and getattr(self.reading, name) is not None:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is about marks, and --segments uses none: drop one.")

    @property
    def inputs(self) -> dict[str, Path]:
        paths = {
            "photo": self.photo,
            "marks": self.marks,
            "objects": self.marks and sidecar_of(self.marks),
            "roi": self.reading.roi,
            "backdrop": self.saving.backdrop_file,
        }
        for number, example in enumerate(self.examples, start=1):
            paths |= {f"example {number} {role}": path for role, path in example.inputs.items()}
        return {role: path for role, path in paths.items() if path}

    def output(self, ending: str) -> Path:
        """The path of the output NAME.`ending`."""
        return self.folder / f"{stem_of(self.photo)}.{ending}"
