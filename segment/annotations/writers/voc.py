"""PASCAL VOC's layout: a class mask, an object mask and an XML file for each photo."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from PIL import Image

from segment.annotations.model import Annotated, Dataset, File
from segment.annotations.run_lengths import run_lengths
from segment.annotations.writers.photos import photo_file, photo_name
from segment.io.encoding import png
from segment.render.indexed import indexed

_VOID = 255
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def files(dataset: Dataset) -> Iterator[File]:
    for image in dataset.images:
        stem, version = image.stem, dataset.version(image)
        classes = partial(_mask, image, dataset.places)
        yield photo_file("voc/JPEGImages", dataset, image)
        yield File(f"voc/SegmentationClass/{stem}.png", classes, version)
        yield File(f"voc/SegmentationObject/{stem}.png", partial(_mask, image), version)
        yield File(f"voc/Annotations/{stem}.xml", partial(_xml, image), version)
    stems = (image.stem for image in dataset.images)
    yield File("voc/ImageSets/Segmentation/train.txt", partial(_lines, stems))
    yield File("voc/class_names.txt", partial(_lines, ["_background_", *dataset.classes.names]))


def _mask(image: Annotated, places: dict[str, int] | None = None) -> bytes:
    """Each object's class by its place in the list or, with no list, the object's number."""
    instances = image.instances()
    values = [1 + (places[item.name] if places else at) for at, item in enumerate(instances)]
    # Adding each value where a run starts and taking it off where it ends paints all in one pass.
    steps = np.zeros(image.shape[0] * image.shape[1] + 1, np.int32)
    for value, instance in zip(values, instances, strict=True):
        changes = np.cumsum(run_lengths(instance.runs))
        steps[changes[:-1:2]] += value
        steps[changes[1::2]] -= value
    mask = steps[:-1].cumsum(dtype=np.int32).reshape(image.shape, order="F")
    if max(values, default=0) >= _VOID:
        return png(Image.fromarray(np.ascontiguousarray(mask, np.uint16)))
    return png(indexed(np.ascontiguousarray(mask, np.uint8), _palette()))


def _palette() -> np.ndarray:
    """VOC's colours: an index's bits go to red, green and blue in turn, from the top bit down."""
    index = np.arange(256)[:, None]
    return np.sum([(index >> 3 * bit + np.arange(3) & 1) << 7 - bit for bit in range(3)], axis=0)


def _xml(image: Annotated) -> bytes:
    root = Element("annotation")
    _fill(root, filename=PurePosixPath(photo_name(image)).name, segmented=1)
    _fill(SubElement(root, "size"), width=image.shape[1], height=image.shape[0], depth=3)
    for instance in image.instances():
        item, (x, y, width, height) = SubElement(root, "object"), instance.box
        _fill(item, name=instance.name, pose="Unspecified", truncated=0, difficult=0)
        _fill(SubElement(item, "bndbox"), xmin=x + 1, ymin=y + 1, xmax=x + width, ymax=y + height)
    indent(root)
    return tostring(root, encoding="utf-8")


def _fill(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = _NOT_IN_XML.sub("\ufffd", str(value))


def _lines(names: Iterable[str]) -> bytes:
    text = "".join(f"{' '.join(name.splitlines())}\n" for name in names)
    return text.encode(errors="backslashreplace")
