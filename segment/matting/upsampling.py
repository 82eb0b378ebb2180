"""From a matte of cells to one of pixels."""

import numpy as np

from segment.matting.foreground import unmix


def upsample_matte(
    image: np.ndarray,
    low: float,
    span: float,
    step: int,
    band: np.ndarray,
    cells: np.ndarray,
    alpha: np.ndarray,
    front: np.ndarray,
    back: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns, alpha and foreground of the pixels in the band's cells."""
    table = np.vstack([alpha.take(cells), front, back])
    numbers = np.zeros(band.shape, np.intp)
    numbers.flat[cells] = np.arange(len(cells))
    numbers = np.pad(numbers, 1, "edge")
    y, x = np.nonzero(band)
    around = np.stack([numbers[y + i, x + j] for i in range(3) for j in range(3)], axis=1)
    places = (np.arange(step) + 0.5) / step - 0.5
    hat = np.maximum(1 - np.abs(places - np.arange(-1, 2)[:, None]), 0).astype(np.float32)
    fine = (table.take(around, axis=1) @ np.kron(hat, hat)).reshape(len(table), -1)
    down, across = np.divmod(np.arange(step * step), step)
    rows, columns = (y[:, None] * step + down).ravel(), (x[:, None] * step + across).ravel()
    inside = (rows < image.shape[0]) & (columns < image.shape[1])
    rows, columns, fine = rows[inside], columns[inside], fine[:, inside]
    seen = (np.nan_to_num(image[rows, columns].T.astype(np.float32)) - low) / span
    opacity, (front, back) = fine[0], np.split(fine[1:], 2)
    apart = front - back
    change = ((seen - back - opacity * apart) * apart).sum(0) / ((apart * apart).sum(0) + 0.003)
    opacity = (opacity + change * (8 * opacity * (1 - opacity)).clip(0, 1)).clip(0, 1)
    opacity = (opacity * 1.02 - 0.01).clip(0, 1)
    return rows, columns, opacity, unmix(seen, opacity, front, back)[0]
