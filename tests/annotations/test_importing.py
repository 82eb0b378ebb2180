import base64
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segment.annotations.classes import Classes, given_classes, parse_categories, stored_classes
from segment.annotations.entry import Entry
from segment.annotations.importing import open_annotations, project_classes
from segment.annotations.readers import labelme
from segment.errors import InputError
from segment.io.photos import Photo
from segment.marks.objects_file import MarkedObject, Objects, encode_objects, parse_objects
from tests.annotations import scenes
from tests.cases import save

PHOTO = Photo(np.zeros(scenes.SHAPE, np.uint8), scenes.SHAPE)


def opened(scribbles, photos, names=None):
    return open_annotations(scribbles, photos, given_classes(names), recursive=True)


def prompts_of(scribbles, photo, names=None):
    return opened(scribbles, photo.parent, names).entry(photo).marks(PHOTO).prompts


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.mark.parametrize("with_masks", [False, True], ids=["boxes", "masks"])
@pytest.mark.parametrize("kind", ["coco", "yolo", "labelme", "voc"])
def test_what_supervision_writes_is_read(tmp_path, kind, with_masks):
    photo = scenes.save_photo(tmp_path / "photos/a.png")
    scribbles = scenes.save_dataset(kind, photo, tmp_path / kind, with_masks)
    prompts = prompts_of(scribbles, photo)
    assert [segment.name for segment in prompts.segments] == [*scenes.NAMES, None]
    assert (prompts.objects, prompts.background) == ([1, 3, 4], 2)
    assert project_classes(Classes(), opened(scribbles, photo.parent)).names == scenes.CLASSES
    for box, corners, mask in zip(prompts.boxes, scenes.boxes(), scenes.masks(), strict=True):
        if with_masks:
            assert mask[box.window].sum() == mask.sum()
            assert (box.mask & mask[box.window]).sum() / (box.mask | mask[box.window]).sum() > 0.88
        else:
            assert [*box.start[::-1], *box.stop[::-1]] == corners.tolist()


def test_labelme_shapes_are_grouped_into_objects(tmp_path):
    picture = save(tmp_path / "mask.png", np.ones((4, 6), bool)).read_bytes()
    shapes = [
        ("cat", "point", [[12, 12]], None),
        ("cat", "rectangle", [[30, 30], [5, 5]], None),
        ("cat", "linestrip", [[60, 10], [70, 10], [70, 20]], None),
        ("dog", "polygon", [[40, 40], [50, 40], [50, 50]], 1),
        ("dog", "circle", [[80, 50], [85, 50]], 1),
        ("cow", "mask", [[100, 60], [105, 63]], None),
        ("_background_", "line", [[0, 75], [119, 75]], None),
        ("__ignore__", "point", [[1, 1]], None),
    ]
    keys = "label", "shape_type", "points", "group_id"
    mask = {"mask": base64.b64encode(picture).decode()}
    content = {"shapes": [dict(zip(keys, shape, strict=True)) | mask for shape in shapes]}
    prompts = prompts_of(write(tmp_path / "any.json", content), tmp_path / "a.png")
    assert [segment.name for segment in prompts.segments] == ["cat", "dog", "cow", "cat", None]
    assert prompts.marks[[12, 10, 75, 1], [12, 65, 50, 1]].tolist() == [1, 5, 2, 0]
    cat, dog, cow = prompts.boxes
    assert (cat.start, cat.stop) == ((5, 5), (30, 30))
    assert dog.mask[50 - dog.start[0], 80 - dog.start[1]]
    assert (np.argwhere(cow.mask) + cow.start)[[0, -1]].tolist() == [[60, 100], [63, 105]]


def test_yolo_numbers_take_the_given_names(tmp_path):
    write(tmp_path / "labels/a.txt", "1 0.5 0.5 0.25 0.5 0.93\n")
    arguments = tmp_path / "labels", tmp_path / "a.png"
    assert prompts_of(*arguments).segments[0].name == "class 1"
    write(tmp_path / "data.yaml", "names:\n  0: yes\n  1: no\n")
    assert prompts_of(*arguments).segments[0].name == "no"
    assert prompts_of(*arguments, "cat,dog").segments[0].name == "dog"
    with pytest.raises(InputError, match=r"a\.txt: line 1 .*class 1"):
        prompts_of(*arguments, "cat")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "0 40 30 20 20", "shares"),
        ("a.txt", "0 0.5 0.5 nan 0.2", "out of range"),
        ("a.xml", "<annotation><object><name>x</name></object></annotation>", "bndbox/xmin"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>', "Entities"),
        ("a.json", "{", "malformed"),
        ("a.json", {"shapes": [], "imageWidth": 80, "imageHeight": 120}, "EXIF"),
        ("a.json", {"shapes": [{"label": "x", "points": [[900, 0]] * 3}]}, "outside"),
    ],
)
def test_a_malformed_file_is_named_with_its_cause(tmp_path, name, content, cause):
    write(tmp_path / name, content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        prompts_of(tmp_path, tmp_path / "a.png")


def test_photos_of_one_name_are_told_apart_by_their_folders(tmp_path):
    names = ["set\\day1\\x.png", "set/day2/x.png", "y.png", "twice.png", "twice.png"]
    imported = opened(write(tmp_path / "c.json", scenes.coco_boxes(names)), tmp_path)
    listed = [imported.listed(tmp_path / n) for n in ("day1/x.png", "day2/x.png", "sub/y.png")]
    assert [image.id for image in listed] == [50, 49, 48]
    assert imported.entry(tmp_path / "day3/x.png") is None
    with pytest.raises(InputError, match="several images"):
        imported.entry(tmp_path / "twice.png").marks(PHOTO)


def test_other_marks_are_no_data_set(tmp_path):
    files = [write(tmp_path / "a.marks.json", {}), write(tmp_path / "b.marks.txt", "4 5 1")]
    assert [opened(path, tmp_path) for path in (*files, tmp_path)] == [None] * 3
    assert opened(write(tmp_path / "points.txt", "40 50 1\n"), tmp_path) is None


def test_classes_keep_their_ids_and_start_at_one(tmp_path):
    def ids(classes):
        return {category.name: category.id for category in classes.categories}

    first = given_classes(str(write(tmp_path / "l.txt", "__ignore__\n_background_\ncat\n\ndog\n")))
    (tmp_path / "segment.classes.json").write_bytes(first.encode())
    assert ids(stored_classes(tmp_path).with_names(["ant", "dog"])) == {
        "cat": 1,
        "dog": 2,
        "ant": 3,
    }
    cat = {"id": 1, "name": "cat", "supercategory": "pets"}
    assert ids(parse_categories([{"id": 0, "name": "ant"}, cat])) == {"ant": 1, "cat": 2}
    assert ids(parse_categories([{"id": 0, "name": "pets"}, cat])) == {"cat": 1}
    for text, cause in (("cat,cat", "twice"), (" , ", "no class"), ("absent.txt", "no file")):
        with pytest.raises(InputError, match=cause):
            given_classes(text)


def test_the_objects_file_gives_back_what_was_stored():
    triangle = ((1.5, 1), (9, 1), (9, 8))
    first = MarkedObject(3, '<é"\n', (1, 1, 9, 8), (triangle,), ((4, 2),), (triangle,), id=12)
    objects = Objects((first, MarkedObject(1), MarkedObject(7, "never marked")), background=5)
    assert parse_objects(json.loads(encode_objects(objects))) == objects
    strokes = np.zeros((20, 20), np.uint8)
    strokes[15, [3, 9]] = 1, 4
    assert objects.prompts(strokes).objects == [3, 1, 4]


LEAVES = st.sampled_from([None, True, 0, 1, -3, 2.5, 1e300, "", "point", "rectangle", "mask"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=4), max_leaves=8)
KEYS = ["label", "class", "box", "polygons", "points", "lines", "shape_type", "group_id", "mask"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES) | VALUES, max_size=2))
def test_any_json_is_read_or_refused(tmp_path_factory, entries):
    content = {"format_version": 1, "objects": entries, "shapes": entries}
    entry = Entry(tmp_path_factory.getbasetemp(), labelme.read, json.dumps(content).encode())
    for read in (lambda: parse_objects(content).prompts(PHOTO.pixels), lambda: entry.marks(PHOTO)):
        try:
            read()
        except InputError as error:
            assert "\n" not in str(error)
