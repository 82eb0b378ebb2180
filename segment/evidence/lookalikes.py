"""Notices when a result leaves out many things of its object's colour and size."""

import numpy as np
from scipy import ndimage

from segment.graph.channels import Channels
from segment.graph.pyramid import Level
from segment.prompts import Prompts

_FEWEST = 8
_LEAST_AREA = 0.25  # Of all that has the colour, or they are just flecks of something larger.
_LARGEST_SHARE = 0.1  # Of the image. There is no room for many objects larger than this.
_SIZE_RATIO = 3.0
_NEAR = 0.6  # Of the way from the object's colour to the usual colour of the rest.


def lookalike_notes(
    coarse: Level, channels: Channels, labels: np.ndarray, prompts: Prompts
) -> tuple[str, ...]:
    """A note that names `--find-all`, or none. `labels` are on the grid of `coarse`."""
    if prompts.boxes or len(prompts.segments) > 3:  # Objects were picked out one by one.
        return ()
    own = labels == prompts.objects[0]
    if not 0 < np.count_nonzero(own) < _LARGEST_SHARE * own.size:
        return ()
    colors = channels.colors(coarse.values.reshape(own.size, -1))
    color = np.median(colors[:, own.ravel()], axis=1, keepdims=True)
    distances = np.linalg.norm(colors - color, axis=0).reshape(own.shape)
    alike = (distances < _NEAR * np.median(distances[::2, ::2])) & (labels > 0)
    components, count = ndimage.label(alike)
    sizes = np.bincount(components.ravel())[1:]
    found = np.bincount(components[own], minlength=count + 1)[1:] > sizes / 2
    if sizes[found].sum() < np.count_nonzero(own) / 2:  # Its colour does not pick the object out.
        return ()
    usual = np.average(sizes[found], weights=sizes[found])
    similar = (sizes > max(usual / _SIZE_RATIO, 2)) & (sizes < usual * _SIZE_RATIO)
    dropped = similar & ~found
    if dropped.sum() < max(_FEWEST, 2 * (similar & found).sum()):
        return ()
    if sizes[dropped].sum() < _LEAST_AREA * sizes.sum():
        return ()
    return ("Many things that look like the object were left out. --find-all labels them all.",)
