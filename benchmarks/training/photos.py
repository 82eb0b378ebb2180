"""Collects photos and cut-outs from Debian's packages, and has SAM 2 outline what is in them."""

import io
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from PIL import Image

from segment.scoring import iou

_PACKAGES = {
    "gcompris-qt-data": "*.rcc",
    "lomiri-wallpapers-16.04": "*.jpg",
    "mate-backgrounds": "nature/*.jpg",
    "palapeli-data": "*.jpg",
    "tuxpaint-data": "templates/*.jpg",
    "tuxpaint-stamps-default": "*.png",
    "tuxtype-data": "backgrounds/*.jpg",
}
_SIDE, _LEAST_SIDE = 640, 120
_STABLE, _SAME, _AREAS = 0.88, 0.8, (0.004, 0.7)


def pictures(folder: Path) -> Iterator[tuple[str, Image.Image]]:
    """Downloads the packages that the folder lacks."""
    for package, pattern in _PACKAGES.items():
        if not (folder / package).exists():
            subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
            archive = next(folder.glob(f"{package}_*.deb"))
            subprocess.run(["dpkg", "-x", archive, folder / package], check=True)
        for path in sorted((folder / package).rglob(pattern)):
            data = path.read_bytes()
            # A Qt resource file holds its WebP pictures as they are.
            starts = [found.start() for found in re.finditer(rb"RIFF....WEBP", data, re.DOTALL)]
            for start in starts if path.suffix == ".rcc" else [0]:
                picture = Image.open(io.BytesIO(data[start:]))
                if min(picture.size) >= _LEAST_SIDE:
                    picture.thumbnail((_SIDE, _SIDE))
                    yield f"{package}-{path.stem}-{start}", picture.convert("RGBA")


def outlines(rgb: np.ndarray) -> np.ndarray:
    """The logits of SAM 2's distinct and stable masks, (m, 256, 256)."""
    from segment.evidence.sam_network import BOTTOM_RIGHT, INSIDE, TOP_LEFT, Embedding

    lattices = (0.14, 0.38, 0.62, 0.86), (0.3, 0.5, 0.7)
    points = [((y, x, INSIDE),) for places in lattices for y in places for x in places]
    box = (0.1, 0.1, TOP_LEFT), (0.9, 0.9, BOTTOM_RIGHT)
    logits = Embedding(rgb, None).masks([box, *points])
    stability = (logits > 1).sum(axis=(1, 2)) / ((logits > -1).sum(axis=(1, 2)) + 1)
    kept: list[np.ndarray] = []
    for index in np.argsort(-stability):
        mask = logits[index] > 0
        fresh = all(iou(2 - mask, 2 - (other > 0), [1]) < _SAME for other in kept)
        if stability[index] > _STABLE and _AREAS[0] < mask.mean() < _AREAS[1] and fresh:
            kept.append(logits[index])
    return np.array(kept, np.float16).reshape(-1, *logits.shape[1:])


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    for part in ("packages", "photos", "cutouts"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, picture in pictures(folder / "packages"):
        pixels, path = np.asarray(picture), folder / "photos" / f"{name}.npz"
        if np.mean(pixels[..., 3] < 128) > 0.05:
            picture.save(folder / "cutouts" / f"{name}.png", compress_level=1)
        elif not path.exists():
            np.savez_compressed(path, rgb=pixels[..., :3], logits=outlines(pixels[..., :3]))


if __name__ == "__main__":
    main()
