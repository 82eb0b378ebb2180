"""How inputs are read and which outputs are written. `--help` loads this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_KINDS = ("labels", "overlay", "indicator", "renormalized", "cutout")
EXTRA_KINDS = ("constraints", "mask", "masks", "arrays", "panels", "thumbnail")
KINDS = DEFAULT_KINDS + EXTRA_KINDS
COCO = "coco"
"""One more kind, which covers a whole batch."""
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


@dataclass(frozen=True)
class Saving:
    """The outputs to write beside the report, and the colours of heat maps."""

    kinds: tuple[str, ...] = DEFAULT_KINDS
    colormap: str = COLORMAPS[0]
