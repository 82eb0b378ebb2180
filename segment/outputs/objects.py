"""`--save objects`: an image that numbers the objects, and a table with a row for each."""

from collections import Counter

from segment.io.labels import encode_labels
from segment.io.tables import csv_row
from segment.measure.instances import find_instances
from segment.measure.properties import column_names, measure
from segment.multiscale.strokes import strokes
from segment.outputs.segmented import Segmented


def object_files(segmented: Segmented) -> dict[str, bytes]:
    """Contents, by what follows `NAME.`. With `find_all` a label is a class, never one object."""
    photo, single = segmented.photo, set() if segmented.find_all else _single_objects(segmented)
    instances = find_instances(segmented.result.labels, segmented.objects, photo.spacing, single)
    suffix, image = encode_labels(instances.numbers, photo)

    header = ["object", "class", "label", *column_names(len(photo.shape), photo.channel_names)]
    unit = photo.unit or ("" if photo.spacing else "pixel")
    rows: list[list] = [[*header, "unit"]]
    measured = measure(instances.numbers, photo.pixels, photo.spacing)
    for number, (label, row) in enumerate(zip(instances.labels, measured, strict=True), 1):
        value = segmented.values[label]
        rounded = [float(f"{cell:.8g}") if isinstance(cell, float) else cell for cell in row]
        rows.append([number, segmented.names.get(label, str(value)), value, *rounded, unit])
    return {f"instances.{suffix}": image, "objects.csv": b"".join(map(csv_row, rows))}


def _single_objects(segmented: Segmented) -> set[int]:
    """The labels that have a box or, where objects have labels of their own, just one stroke."""
    if segmented.marks is None:
        return set()
    prompts = segmented.marks.prompts
    single = {box.label for box in prompts.boxes}
    if len(segmented.objects) > 1:
        counts = Counter(label for label, _, _ in strokes(prompts.marks))
        single |= {label for label, count in counts.items() if count == 1}
    return single
