"""How inputs are read and which outputs are written. `--help` loads this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path

ENDINGS = {
    "labels": ("labels.png",),
    "overlay": ("overlay.png",),
    "indicator": ("indicator.png",),
    "renormalized": ("renormalized.png",),
    "cutout": ("cutout.png",),
    "alpha": ("alpha.png",),
    "cutouts": (),
    "constraints": ("constraints.png",),
    "mask": ("mask.png",),
    "masks": (),
    "objects": ("objects.csv", "instances.png"),
    "arrays": ("arrays.npz",),
    "panels": ("panels.png",),
    "thumbnail": ("thumbnail.jpg",),
}
"""Each kind of output, with what follows `NAME.` for a flat picture, where that is fixed."""
KINDS = tuple(ENDINGS)
DEFAULT_KINDS = KINDS[:5]
CUTOUT_SUFFIXES = (".png", ".webp", ".tif", ".tiff", ".jpg", ".jpeg")
EDGES = ("matte", "hard")
EXPORTS = ("coco", "coco-rle", "yolo", "labelme", "voc")
"""Further kinds, each of which covers a whole folder."""
COLORMAPS = ("viridis", "jet", "gray")
DEFAULT_FOLDER = Path("segmented")


@dataclass(frozen=True)
class Reading:
    """What the files do not say for themselves; None infers it."""

    must_link: str | None = None
    cannot_link: str | None = None
    unmarked: int | None = None
    axes: str | None = None
    spacing: tuple[float, ...] | None = None
    roi: Path | None = None
    channels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Pointing:
    """Prompts from the command line, as x, y (, z) in the upright photo."""

    boxes: tuple[tuple[float, ...], ...] = ()
    points: tuple[tuple[float, ...], ...] = ()
    background_points: tuple[tuple[float, ...], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.boxes or self.points or self.background_points)


@dataclass(frozen=True)
class Saving:
    """The outputs to write beside the report, and how they look.

    Attributes:
        background: Behind a cut-out: a colour, "blur", or a picture's absolute path.
        trim: The margin in pixels, if cut-outs are cropped to their object.
    """

    kinds: tuple[str, ...] = DEFAULT_KINDS
    colormap: str = COLORMAPS[0]
    background: str | None = None
    trim: int | None = None
    edge: str = EDGES[0]

    @property
    def backdrop_file(self) -> Path | None:
        return path if (path := Path(self.background or "")).is_absolute() else None
