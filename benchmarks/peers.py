"""The tools that we are compared with, each as a function from image and marks to labels."""

import warnings

import numpy as np
from scipy import ndimage
from skimage import color, filters, segmentation


def grabcut(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Five iterations, with unmarked pixels as probable background."""
    return _grabcut(image, marks, np.zeros(marks.shape, bool))


def grabcut_from_nearest(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Five iterations, with unmarked pixels probably like the nearest stroke."""
    nearest = ndimage.distance_transform_edt(marks == 0, None, False, True)
    return _grabcut(image, marks, marks[tuple(nearest)] == 1)


def grabcut_in_box(image: np.ndarray, window: tuple[slice, ...]) -> np.ndarray:
    """Five iterations, with the box as probable object and the rest as background."""
    marks = np.full(image.shape[:2], 2, np.uint8)
    marks[window] = 0
    marks[0, 0] = 2  # It needs some background, even if the box holds the whole picture.
    return _grabcut(image, marks, marks == 0)


def fast_grow_cut(volume: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """ITK's, which is "Grow from seeds" in 3D Slicer."""
    import itk

    image, seeds = itk.image_from_array(volume.astype(np.int16)), itk.image_from_array(marks)
    grower = itk.FastGrowCut[type(image), type(seeds)].New()
    grower.SetInput(image)
    grower.SetSeedImage(seeds)
    grower.Update()
    return itk.array_from_image(grower.GetOutput())


def _grabcut(image: np.ndarray, marks: np.ndarray, likely: np.ndarray) -> np.ndarray:
    import cv2

    if image.dtype != np.uint8:
        image = (_unit_range(image) * 255).astype(np.uint8)
    states = np.array([cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_BGD], np.uint8)[marks]
    states[likely & (marks == 0)] = cv2.GC_PR_FGD
    models = np.zeros((2, 1, 65))
    cv2.setRNGSeed(0)
    photo = color.gray2rgb(image) if image.ndim == 2 else image
    cv2.grabCut(photo, states, (0, 0, 0, 0), models[0], models[1], 5, cv2.GC_INIT_WITH_MASK)
    return 2 - (states & 1)


def random_walker(
    image: np.ndarray,
    marks: np.ndarray,
    beta: float = 1000,
    spacing: tuple[float, ...] | None = None,
) -> np.ndarray:
    channels = -1 if image.ndim > marks.ndim else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns whenever a probability is a little off 0..1.
        return segmentation.random_walker(
            _unit_range(image), marks, beta, "cg_mg", spacing=spacing, channel_axis=channels
        )


def watershed(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """On the Sobel gradient of the smoothed channels."""
    channels = np.moveaxis(np.atleast_3d(_unit_range(image)), -1, 0)
    slopes = [filters.sobel(filters.gaussian(channel, 2)) for channel in channels]
    return segmentation.watershed(np.linalg.norm(slopes, axis=0), marks)


def _unit_range(image: np.ndarray) -> np.ndarray:
    low, high = float(image.min()), float(image.max())
    return (image - low) / (high - low)


def divided_threshold(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The usual recipe for nuclei, as in scikit-image's example. The last label is the ground."""
    grey = filters.gaussian(image.reshape(*marks.shape, -1).mean(axis=-1), 1)
    ground = marks.max()
    seeds, bright = marks * (marks != ground), grey > filters.threshold_otsu(grey)
    mask = bright ^ (bright[seeds > 0].mean() < bright[marks == ground].mean()) | (seeds > 0)
    labels = segmentation.watershed(-ndimage.distance_transform_edt(mask), seeds, mask=mask)
    return np.where(labels > 0, labels, ground)
