"""PASCAL VOC's XML. It counts pixels from 1, and a box includes its last pixel."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from segment.annotations.readers.shapes import UNLABELLED, check_size, each, paired
from segment.marks.objects_file import MarkedObject, corners


def names(text: bytes) -> list[str]:
    return [_text(item, "name") for item in _root(text).findall("object")]


def read(text: bytes, shape: tuple[int, ...]) -> list[MarkedObject]:
    root = _root(text)
    check_size(root.findtext("size/width"), root.findtext("size/height"), shape)
    return each("object", root.findall("object"), _object)


def _root(text: bytes) -> Element:
    try:
        root = fromstring(text)
    except ParseError as error:
        raise ValueError(error) from error
    if root.tag != "annotation":
        raise KeyError("annotation")
    return root


def _object(item: Element) -> MarkedObject:
    left, top, right, bottom = (
        float(_text(item, f"bndbox/{side}")) for side in ("xmin", "ymin", "xmax", "ymax")
    )
    polygons = tuple(
        paired([float(number.text or "") - 0.5 for number in polygon.iter() if not len(number)])
        for polygon in item.findall("polygon")
    )
    box = corners([left - 1, top - 1, right, bottom])
    return MarkedObject(UNLABELLED, _text(item, "name"), box, polygons)


def _text(item: Element, path: str) -> str:
    text = (item.findtext(path) or "").strip()
    if not text:
        raise KeyError(path)
    return text
