"""COCO's run-length masks: down the columns, the lengths of the gaps and runs in turn."""

import numpy as np


def encode_runs(crop: np.ndarray, corner: tuple[int, int], shape: tuple[int, ...]) -> str:
    """The mask of an image of `shape` that is `crop` at `corner` (y, x), and empty elsewhere."""
    height, width = shape
    columns, rows = np.nonzero(np.diff(np.pad(crop.T, ((0, 0), (1, 1)))))
    changes, times = np.unique(
        (columns + corner[1]) * height + rows + corner[0], return_counts=True
    )
    # A run that carries on into the next column ends and starts at one place.
    counts = np.diff(changes[times == 1], prepend=0, append=height * width)
    return _compress(np.trim_zeros(counts, "b"))


def decode_runs(counts: str | list[int], shape: tuple[int, ...]) -> np.ndarray:
    """The mask, or a ValueError."""
    lengths = run_lengths(counts)
    if min(lengths, default=0) < 0 or sum(lengths) != shape[0] * shape[1]:
        raise ValueError("a run-length mask does not have the photo's size")
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(shape, order="F")


def run_lengths(counts: str | list[int]) -> list[int]:
    if not isinstance(counts, str):
        return [int(count) for count in counts]
    lengths: list[int] = []
    number = shift = 0
    for letter in counts.encode():
        number |= ((letter - 48) & 0x1F) << shift
        shift += 5
        if not (letter - 48) & 0x20:
            number -= 1 << shift if (letter - 48) & 0x10 else 0
            lengths.append(number + (lengths[-2] if len(lengths) > 2 else 0))
            number = shift = 0
    return lengths


def _compress(counts: np.ndarray) -> str:
    """COCO's string form: from the fourth on, each count less the one two back, 5 bits a letter."""
    letters = bytearray()
    for number in np.concatenate([counts[:3], counts[3:] - counts[1:-2]]).tolist():
        more = True
        while more:
            bits, number = number & 0x1F, number >> 5
            more = number != (-1 if bits & 0x10 else 0)
            letters.append(48 + bits + 0x20 * more)
    return letters.decode()
