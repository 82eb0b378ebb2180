"""Our resampling beside scipy's and scikit-image's, as shares of a whole run."""

import numpy as np
from scipy import ndimage
from skimage.measure import block_reduce

from benchmarks.accuracy import ours
from benchmarks.cases import sample_case
from benchmarks.measuring import print_table, timed
from segment.graph.grid import downsample, interpolate, upsample

case = sample_case("coffee").enlarged(12)
shape, steps = case.marks.shape, (6, 6)
run = timed(ours, case.image, case.marks, repeats=2).seconds
small = downsample(case.marks, steps)
labels, whole = small.astype(np.uint8), tuple(slice(0, side) for side in shape)
pairs = {
    "Block means, beside `block_reduce`": (
        lambda: downsample(case.image, steps),
        lambda: block_reduce(case.image, (*steps, 1), np.mean),
    ),
    "Upsampling labels, beside `zoom`": (
        lambda: upsample(labels, steps, shape),
        lambda: ndimage.zoom(labels, steps, order=0),
    ),
    "Linear interpolation, beside `zoom`": (
        lambda: interpolate(small, steps, whole),
        lambda: ndimage.zoom(small, steps, order=1),
    ),
}
print_table(
    ["Share of a run at 12 megapixels", "Ours", "The library's"],
    (
        [name, *(f"{timed(work, repeats=2).seconds / run:.0%}" for work in pair)]
        for name, pair in pairs.items()
    ),
)
