"""A project's list of classes. It only grows, so a class keeps its id."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from segment.errors import InputError

FORMAT_VERSION = 1
CLASSES_FILE = "segment.classes.json"
BACKGROUND_NAMES = ("background", "_background_", "__background__")
IGNORED_NAME = "__ignore__"
"""labelme's name for pixels of no class."""


@dataclass(frozen=True)
class Category:
    """`id` is COCO's. YOLO and VOC number a class by its place in the list."""

    id: int
    name: str
    supercategory: str = ""


@dataclass(frozen=True)
class Classes:
    categories: tuple[Category, ...] = ()

    @property
    def names(self) -> list[str]:
        return [category.name for category in self.categories]

    def with_names(self, names: Iterable[str]) -> "Classes":
        """This list, and then the names that are new to it."""
        return self.joined(Category(0, name) for name in names)

    def joined(self, others: Iterable[Category]) -> "Classes":
        """This list, and then the categories that are new to it, with their own ids where free."""
        by_name = {category.name: category for category in self.categories}
        taken = {0, *(category.id for category in self.categories)}
        for other in others:
            if other.name not in by_name:
                number = max(taken) + 1 if other.id in taken else other.id
                by_name[other.name] = replace(other, id=number)
                taken.add(number)
        return Classes(tuple(by_name.values()))

    def encode(self) -> bytes:
        """JSON with a line for each class."""
        lines = ",\n".join(f"  {json.dumps(asdict(category))}" for category in self.categories)
        return f'{{"format_version": {FORMAT_VERSION}, "classes": [\n{lines}\n]}}\n'.encode()


def stored_classes(*folders: Path) -> Classes:
    """The lists that these folders hold, joined in this order."""
    classes = Classes()
    for folder in folders:
        if (folder / CLASSES_FILE).is_file():
            classes = classes.joined(read_classes(folder / CLASSES_FILE).categories)
    return classes


def given_classes(text: str | None) -> Classes:
    """The value of `--classes`: a file, or a comma list."""
    if text is None:
        return Classes()
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113  Path.is_file raises on a long list.
        return read_classes(path)
    if "," not in text and path.suffix.lower() in (".txt", ".json", ".yaml", ".yml", ".names"):
        raise InputError(f"There is no file {text}: check --classes.")
    return _from_names(text.split(","), "--classes")


def read_classes(path: Path) -> Classes:
    """Our own file, a COCO file, YOLO's data.yaml, or text with a name on each line."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".json":
            return _from_json(json.loads(text))
        names = _yaml_names(text) if path.suffix.lower() in (".yaml", ".yml") else text.splitlines()
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path} is no list of classes ({reason}): correct it.") from error
    return _from_names(names, str(path))


def parse_categories(entries: Iterable[dict]) -> Classes:
    """COCO's categories. Trainers take id 0 for the background, so a class there shifts all."""
    found = [
        Category(int(e["id"]), str(e["name"]), str(e.get("supercategory") or "")) for e in entries
    ]
    # Roboflow gives id 0 to the supercategory, and labelme to the background.
    headings = {*BACKGROUND_NAMES, *(item.supercategory for item in found if item.id)}
    found = [item for item in found if item.id or item.name not in headings]
    shift = 1 - min([1, *(item.id for item in found)])
    return Classes().joined(replace(item, id=item.id + shift) for item in found)


def _from_json(content: Any) -> Classes:
    if "categories" in content:
        return parse_categories(sorted(content["categories"], key=lambda entry: entry["id"]))
    if content["format_version"] != FORMAT_VERSION:
        raise ValueError("a later version of this program wrote it")
    return parse_categories(content["classes"])


def _yaml_names(text: str) -> list[str]:
    import yaml

    try:
        # BaseLoader keeps every name as text, where others would make "no" a boolean.
        names = yaml.load(text, yaml.BaseLoader)["names"]
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    if isinstance(names, dict):
        by_number = {int(number): name for number, name in names.items()}
        names = [by_number[number] for number in range(len(names))]
    return [str(name) for name in names]


def _from_names(lines: list[str], source: str) -> Classes:
    names = [name for line in lines if (name := line.strip())]
    # labelme's lists start with these two, which are no classes.
    names = [name for name in names if name not in (IGNORED_NAME, "_background_")]
    if not names:
        raise InputError(f"{source} names no class: list them, as in cat,dog.")
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{source} names {twice!r} twice: give each class its own name.")
    return Classes().with_names(names)
