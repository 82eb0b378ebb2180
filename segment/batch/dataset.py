"""A folder's results as the model that exports are written from."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from segment.annotations.classes import Category, Classes
from segment.annotations.importing import Imported
from segment.annotations.model import Annotated, Instance
from segment.batch.outcome import Status
from segment.batch.record import stamp
from segment.batch.results import Result, traced
from segment.batch.summary import Row

_UNNAMED = "segment "


def class_names(result: Result, label_names: Sequence[str]) -> list[str]:
    """Each object's class. Marks that name none take `label_names` in order of label."""
    skipped = result.background or 0
    names = []
    for value, name in zip(result.values, result.names, strict=True):
        place = value - 1 - (0 < skipped < value)
        listed = not any(result.names) and 0 <= place < len(label_names)
        names.append(name or (label_names[place] if listed else f"{_UNNAMED}{value}"))
    return names


def with_used(classes: Classes, names: Iterable[str], drop_unnamed: bool) -> Classes:
    """The list, grown by `names`. A class with no name of its own takes its label as its id."""
    kept = (item for item in classes.categories if not (drop_unnamed and _label(item.name)))
    used = (Category(_label(name), name) for name in set(names))
    order = sorted(used, key=lambda item: (not item.id, item.id, item.name))
    return Classes(tuple(kept)).joined(order)


def number_images(
    names: Sequence[str], earlier: Mapping[str, list], source: Path, imported: Imported | None
) -> dict[str, list]:
    """Each image's id, and any other file name: a COCO file's, or else those that it had."""
    found = ((name, imported and imported.listed(source / name)) for name in names)
    listed = {name: item for name, item in found if item and item.entry.text}
    wishes = [(name, item.id) for name, item in listed.items() if isinstance(item.id, int)]
    wishes += [(name, entry[0]) for name, entry in earlier.items()]
    ids: dict[str, int] = {}
    taken = set()
    for name, number in wishes:
        if name not in ids and number not in taken:
            ids[name] = number
            taken.add(number)
    unused = count(max(taken, default=0) + 1)
    ids |= {name: next(unused) for name in names if name not in ids}
    file_names = {name: entry[1] for name, entry in earlier.items()}
    file_names |= {name: item.name if item.name != name else None for name, item in listed.items()}
    return {name: [number, file_names.get(name)] for name, number in ids.items()}


def is_exported(row: Row) -> bool:
    if row.result is None:
        return row.outcome.status is Status.NO_OBJECTS
    return not row.result.obstacle()


def annotated(row: Row, listing: list, source: Path, folder: Path) -> Annotated:
    """`listing` is the image's entry in what `number_images` gives."""
    name, result = row.outcome.name, row.result
    image = partial(Annotated, name, listing[0], listing[1] or name)
    if result is None:
        return image(row.outcome.shape, str(stamp(source / name)))
    instances = partial(_instances, folder, result, row.classes)
    return image(result.shape, result.version, row.classes, instances)


def _instances(folder: Path, result: Result, classes: Sequence[str]) -> list[Instance]:
    about = dict(zip(result.values, zip(classes, result.ids, strict=True), strict=True))
    return [Instance(*about[value], **shape) for value, shape in traced(folder, result)]


def _label(name: str) -> int:
    number = name.removeprefix(_UNNAMED)
    return int(number) if number != name and number.isascii() and number.isdigit() else 0
