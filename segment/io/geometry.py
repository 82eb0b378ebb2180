"""Where a scan's voxels lie in the scanner's space, and how to carry marks between grids."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from segment.errors import InputError

_TOLERANCE = 0.01  # Of a voxel.


@dataclass(frozen=True, eq=False)
class Geometry:
    """A grid of voxels in space.

    Attributes:
        affine: The 4×4 matrix from a voxel's (x, y, z, 1) to its centre in LPS coordinates.
        suffix: The format in which labels on this grid are written.
        header: The grid as that format states it, to be copied; None if the scan had another.
        aliases: Affines that other programs may read from the same header.
    """

    affine: np.ndarray
    suffix: str
    header: Any = None
    aliases: tuple[np.ndarray, ...] = ()

    def __post_init__(self) -> None:
        if not (np.isfinite(self.affine).all() and np.linalg.det(self.affine)):
            raise InputError("its voxels have no size or direction: export it again.")

    def spacing(self, dimensions: int) -> tuple[float, ...]:
        """The step along (Z,) Y and X, without the noise of a header's 32-bit numbers."""
        steps = np.linalg.norm(self.affine[:3, :dimensions], axis=0)
        return tuple(float(f"{step:.6g}") for step in steps[::-1])

    def is_like(self, other: "Geometry", shape: tuple[int, ...]) -> bool:
        """Whether arrays of one shape on the two grids match voxel for voxel.

        They do if this affine is the identity, which a script writes when it has only an array.
        """
        drifts = (
            np.abs(np.linalg.solve(self.affine, affine) - np.eye(4)) @ (*shape[::-1], 1)
            for affine in (other.affine, *other.aliases)
        )
        is_identity = np.array_equal(np.abs(self.affine), np.eye(4))
        return is_identity or any(drift.max() < _TOLERANCE for drift in drifts)


def place(
    values: np.ndarray,
    source: Geometry,
    target: Geometry,
    shape: tuple[int, ...],
    blank: int | None = None,
) -> np.ndarray:
    """Values (Z, Y, X) on the grid `source`, resampled by nearest neighbour onto `target`.

    Args:
        shape: The target's Z, Y and X.
        blank: The unmarked value, if these are strokes. Then a stroke that is thinner than the
            target's voxels is kept. Otherwise 0 fills what `values` do not cover.
    """
    if values.shape == shape and source.is_like(target, shape):
        return values
    from scipy import ndimage

    order = [2, 1, 0, 3]
    to_source = np.linalg.solve(source.affine, target.affine)[order][:, order]
    placed = ndimage.affine_transform(
        values, to_source, output_shape=shape, order=0, mode="grid-constant", cval=blank or 0
    )
    if blank is not None:
        _keep_thin_strokes(placed, values, np.linalg.inv(to_source), blank)
    if (placed == (blank or 0)).all() and (values != (blank or 0)).any():
        raise InputError("by its origin and direction it lies outside the image: check the file.")
    return placed


def _keep_thin_strokes(
    placed: np.ndarray, values: np.ndarray, to_target: np.ndarray, blank: int
) -> None:
    """Each marked voxel also marks the voxel that holds its centre, if that is unmarked."""
    for z, plane in enumerate(values):
        y, x = np.nonzero(plane != blank)
        centres = to_target[:3] @ np.stack([np.full_like(x, z), y, x, np.ones_like(x)])
        nearest = np.floor(centres + 0.5).astype(np.intp)
        inside = ((nearest >= 0) & (nearest < np.c_[list(placed.shape)])).all(axis=0)
        where = tuple(nearest[:, inside])
        placed[where] = np.where(placed[where] == blank, plane[y, x][inside], placed[where])
