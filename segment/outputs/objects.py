"""`--save objects`: an image that numbers the objects, and a table with a row for each."""

import csv
import io

from scipy import ndimage

from segment.io.labels import encode_labels
from segment.measure.instances import count_components, find_instances
from segment.measure.properties import column_names, measure
from segment.outputs.segmented import Segmented

_FORMULA_STARTS = ("=", "+", "-", "@")


def object_files(segmented: Segmented, find_all: bool) -> dict[str, bytes]:
    """Contents, by what follows `NAME.`. With `find_all` a label is a class, never one object."""
    photo, single = segmented.photo, set() if find_all else _single_objects(segmented)
    instances = find_instances(segmented.result.labels, segmented.objects, photo.spacing, single)
    suffix, image = encode_labels(instances.numbers, photo)

    text = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    columns = column_names(len(photo.shape), photo.channel_names)
    writer.writerow(["object", "class", "label", *columns, "unit"])
    rows = measure(instances.numbers, photo.pixels, photo.spacing)
    unit = photo.unit or ("" if photo.spacing else "pixel")
    for number, (label, row) in enumerate(zip(instances.labels, rows, strict=True), 1):
        value = segmented.values[label]
        name = segmented.names.get(label, str(value))
        writer.writerow(map(_cell, [number, name, value, *row, unit]))
    table = text.getvalue().encode(errors="backslashreplace")
    return {f"instances.{suffix}": image, "objects.csv": table}


def _single_objects(segmented: Segmented) -> set[int]:
    """The labels that have a box or, where objects have labels of their own, just one stroke."""
    if segmented.marks is None:
        return set()
    prompts = segmented.marks.prompts
    single = {box.label for box in prompts.boxes}
    if len(segmented.objects) > 1:
        for label, window in enumerate(ndimage.find_objects(prompts.marks), 1):
            if window and count_components(prompts.marks[window] == label) == 1:
                single.add(label)
    return single


def _cell(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula as text."""
    if isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell[:1].isspace()):
        return f"'{cell}"
    return float(f"{cell:.8g}") if isinstance(cell, float) else cell
