"""A photo with three objects of two classes, and the data sets that supervision writes for it."""

import numpy as np
import supervision as sv

from tests.cases import save

SHAPE = (80, 120)
CLASSES = ["ring", "tile"]
NAMES = ["tile", "ring", "tile"]


def masks():
    rows, columns = np.indices(SHAPE)
    radius = np.hypot(rows - 40, columns - 62)
    found = np.zeros((3, *SHAPE), bool)
    found[0, 10:34, 8:30] = found[2, 44:70, 92:112] = True
    found[1] = (radius < 22) & (radius > 7)
    return found


def save_photo(path, seed=0):
    pixels = np.full((*SHAPE, 3), (20, 30, 70))
    for mask, color in zip(masks(), [(230, 60, 60), (230, 200, 60), (60, 220, 90)], strict=True):
        pixels[mask] = color
    noise = np.random.default_rng(seed).integers(0, 6, pixels.shape)
    return save(path, (pixels + noise).astype(np.uint8))


def boxes(margin=0):
    """Left, top, right and bottom."""
    spans = [np.nonzero(mask) for mask in masks()]
    tight = np.array([[x.min(), y.min(), x.max() + 1, y.max() + 1] for y, x in spans])
    return tight + margin * np.array([-1, -1, 1, 1])


def save_dataset(kind, photo, folder, with_masks=False):
    """Returns what `--scribbles` takes."""
    found = sv.Detections(
        boxes().astype(float),
        mask=masks() if with_masks else None,
        class_id=np.array([CLASSES.index(name) for name in NAMES]),
    )
    dataset = sv.DetectionDataset(CLASSES, [str(photo)], {str(photo): found})
    if kind == "coco":
        dataset.as_coco(annotations_path=str(folder / "all.json"))
        return folder / "all.json"
    if kind == "yolo":
        dataset.as_yolo(None, str(folder / "labels"), str(folder / "data.yaml"))
    else:
        write = dataset.as_labelme if kind == "labelme" else dataset.as_pascal_voc
        write(annotations_directory_path=str(folder))
    return folder


def coco_boxes(names, categories=("ring", "tile")):
    """A COCO file's content, with ids that are not 1, 2, 3."""
    ids = {"ring": 17, "tile": 4}
    return {
        "images": [
            {"id": 50 - at, "file_name": name, "width": SHAPE[1], "height": SHAPE[0]}
            for at, name in enumerate(names)
        ],
        "categories": [
            {"id": number, "name": name, "supercategory": "shape"}
            for number, name in zip(ids.values(), categories, strict=True)
        ],
        "annotations": [
            {
                "id": 900 + 10 * at + place,
                "image_id": 50 - at,
                "category_id": ids[name],
                "bbox": [left, top, right - left, bottom - top],
            }
            for at in range(len(names))
            for place, (name, (left, top, right, bottom)) in enumerate(
                zip(NAMES, boxes(margin=2).tolist(), strict=True)
            )
        ],
    }
