"""Each export, written from one model of annotations."""

from collections.abc import Callable, Iterator

from segment.annotations.model import Dataset, File
from segment.annotations.writers import coco, labelme, voc, yolo

WRITERS: dict[str, Callable[[Dataset], Iterator[File]]] = {
    "coco": coco.files,
    "coco-rle": coco.exact_files,
    "yolo": yolo.files,
    "labelme": labelme.files,
    "voc": voc.files,
}
"""By kind. An export is the file KIND.json, or the folder KIND."""
