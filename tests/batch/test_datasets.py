"""From boxes to exports, which pycocotools and supervision read back."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import supervision as sv
import tifffile
import yaml
from PIL import Image, ImageOps
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from segment.batch.results import result_of
from tests.annotations import scenes
from tests.cases import (
    command,
    disc_marks,
    disc_photo,
    load,
    refusal,
    report,
    save,
    save_case,
    summary,
)

pytestmark = [
    pytest.mark.usefixtures("in_process"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools"),
]
ALL = "coco,coco-rle,yolo,labelme,voc"


@pytest.fixture
def photos(tmp_path):
    for seed, name in enumerate("ab"):
        scenes.save_photo(tmp_path / f"photos/{name}.png", seed)
    return tmp_path / "photos"


def batch(photos, out, content, *arguments, status=0):
    boxes = photos.parent / "boxes.json"
    boxes.write_text(json.dumps(content))
    return command("batch", photos, "-o", out, "-s", boxes, *arguments, status=status)


def overlaps(found, wanted):
    return [(a & b).sum() / (a | b).sum() for a, b in zip(found, wanted, strict=True)]


def annotations(out):
    """Each image's class ids, by its file name."""
    coco = COCO(out / "coco.json")
    return {
        image["file_name"]: [entry["category_id"] for entry in coco.imgToAnns[number]]
        for number, image in coco.imgs.items()
    }


def test_a_detection_data_set_becomes_a_segmentation_one(photos, out):
    given = scenes.coco_boxes(["a.png", "train/b.png"])
    batch(photos, out, given, "--only", ALL)
    wanted = [load(out / "a.labels.png") == value for value in (1, 3, 4)]
    assert min(overlaps(wanted, scenes.masks())) > 0.85

    coco, exact = COCO(out / "coco.json"), COCO(out / "coco-rle.json")
    assert coco.dataset["info"]["format_version"] == 2
    assert coco.dataset["images"] == given["images"]
    assert coco.cats == {entry["id"]: entry for entry in given["categories"]}
    for made, source in zip(coco.dataset["annotations"], given["annotations"], strict=True):
        assert all(made[key] == source[key] for key in ("id", "image_id", "category_id"))
    parts = [coco_mask.frPyObjects(a["segmentation"], *scenes.SHAPE) for a in coco.imgToAnns[50]]
    assert min(overlaps([coco_mask.decode(p).any(axis=2) for p in parts], wanted)) >= 0.98
    assert overlaps([exact.annToMask(a) > 0 for a in exact.imgToAnns[50]], wanted) == [1] * 3

    yolo = [str(out / "yolo" / name) for name in ("images", "labels", "data.yaml")]
    for dataset in (
        sv.DetectionDataset.from_yolo(*yolo),
        sv.DetectionDataset.from_labelme(str(photos), str(out / "labelme")),
    ):
        found = dataset.annotations[min(dataset.image_paths)]
        assert [dataset.classes[number] for number in found.class_id] == scenes.NAMES
        assert min(overlaps(found.mask, wanted)) >= 0.98
    assert (
        out / "labelme" / json.loads((out / "labelme/a.json").read_bytes())["imagePath"]
    ).exists()

    voc = out / "voc"
    assert (load(voc / "SegmentationObject/a.png") == np.tensordot([1, 2, 3], wanted, 1)).all()
    assert (load(voc / "SegmentationClass/a.png") == np.tensordot([1, 2, 1], wanted, 1)).all()
    assert Image.open(voc / "SegmentationClass/a.png").getpalette()[3:9] == [128, 0, 0, 0, 128, 0]
    assert (voc / "class_names.txt").read_text().split() == ["_background_", "tile", "ring"]
    dataset = sv.DetectionDataset.from_pascal_voc(str(voc / "JPEGImages"), str(voc / "Annotations"))
    boxes = dataset.annotations[min(dataset.image_paths)].xyxy
    assert sv.xyxy_to_xywh(boxes).tolist() == [entry["bbox"] for entry in coco.imgToAnns[50]]

    assert summary(out)["a.png"]["counts"] == "ring=1; tile=2"
    page = (out / "index.html").read_text()
    for text in ("ring: 2, tile: 4", '"yolo/data.yaml"', '"b.labels.png"', '"b.report.json"'):
        assert text in page


def test_an_entry_costs_or_changes_its_own_image_alone(photos, out):
    scenes.save_photo(photos / "empty.png")
    given = scenes.coco_boxes(["a.png", "b.png", "empty.png", "b/../\0absent.png"])
    del given["annotations"][6:9]
    batch(photos, out, given, "--only", "coco,yolo")
    given["annotations"][4]["bbox"] = [5, 5, "wide", 9]
    printed = batch(photos, out, given, "--only", "labels", status=1)
    assert [row["status"] for row in summary(out).values()] == [
        *("up to date", "failed", "no image", "no objects")
    ]
    assert "b.png: failed" in printed.stderr and "annotation 2 is malformed" in printed.stderr
    assert annotations(out) == {"a.png": [4, 17, 4], "empty.png": []}
    assert (out / "yolo/labels/empty.txt").read_text() == ""
    assert not list(out.rglob("b.*"))


def test_saved_marks_correct_an_image_and_the_other_results_stay(photos, out):
    given = scenes.coco_boxes(["a.png", "b.png"])
    batch(photos, out, given, "--only", "coco")
    corrected = {"label": 1, "class": "ant", "box": scenes.boxes(2)[0].tolist()}
    (photos / "a.marks.json").write_text(json.dumps({"format_version": 1, "objects": [corrected]}))
    command("batch", photos, "-o", out, "--only", "labels")
    assert summary(out)["b.png"]["status"] == "kept"
    assert annotations(out) == {"a.png": [18], "b.png": [4, 17, 4]}
    batch(photos, out, given, "--only", "labels")
    assert annotations(out) == {"a.png": [18], "b.png": [4, 17, 4]}
    assert list(COCO(out / "coco.json").imgs) == [50, 49]


def test_class_names_stay_text(photos, out):
    names = ["../../up: <b>&\x01", "=no #"]
    batch(photos, out, scenes.coco_boxes(["a.png"], names), "--only", ALL)
    assert yaml.safe_load((out / "yolo/data.yaml").read_bytes())["names"] == {
        1: names[0],
        0: names[1],
    }
    found = ElementTree.parse(out / "voc/Annotations/a.xml").findall("object/name")
    assert [element.text for element in found[:2]] == [names[1], "../../up: <b>&\ufffd"]
    assert "up: &lt;b&gt;&amp;" in (out / "index.html").read_text()
    assert not [path for path in out.parent.rglob("*") if "up:" in path.name or "=" in path.name]


def test_plain_marks_have_a_class_for_each_label_but_the_background(tmp_path, out):
    photo = save_case(tmp_path / "in", "a")
    marks = disc_marks()
    marks[43:46] = 3
    save(photo.with_name("a.marks.png"), marks)
    for name, image in (("s.tif", disc_photo()[..., 0]), ("s.marks.tif", disc_marks())):
        tifffile.imwrite(photo.with_name(name), np.stack([image] * 2), metadata={"axes": "ZYX"})
    printed = command("batch", photo.parent, "-o", out, "--only", "coco", "--cannot-link", 2)
    assert "s.tif: The exports hold no stacks" in printed.stderr
    assert annotations(out) == {"a.png": [1, 3]}
    for arguments in (["--classes", "cup,table"], []):
        command("batch", photo.parent, "-o", out, "--only", "coco", "--cannot-link", 2, *arguments)
        assert [entry["name"] for entry in COCO(out / "coco.json").cats.values()] == [
            "cup",
            "table",
        ]
        assert annotations(out) == {"a.png": [1, 2]}


def test_one_box_serves_every_image_and_trainers_get_them_upright(photos, out):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photos / "b.png").rotate(90, expand=True).save(photos / "c.jpg", exif=exif)
    command("batch", photos, "-o", out, "--box", "6,8,32,36", "--only", "yolo")
    assert [row["counts"] for row in summary(out).values()] == ["segment 1=1"] * 3
    assert (out / "yolo/images/a.png").read_bytes() == (photos / "a.png").read_bytes()
    copy = Image.open(out / "yolo/images/c.jpg")
    assert copy.size == ImageOps.exif_transpose(copy).size == scenes.SHAPE[::-1]


def test_an_export_never_replaces_the_annotations_that_it_is_made_from(photos, out):
    batch(photos, out, scenes.coco_boxes(["a.png"]), "--only", "coco")
    assert "input" in refusal("batch", photos, "-o", out, "-s", out / "coco.json", "--overwrite")


def test_an_object_that_comes_out_empty_is_named(photos, out):
    batch(photos, out, scenes.coco_boxes(["a.png"]), "--only", "coco")
    emptied = report(out, "a")
    emptied["areas"]["3"] = 0
    result = result_of("a", emptied)
    assert result.names == ("tile", "tile") and "(ring) came out empty" in result.notes[-1]


def test_a_box_round_nothing_in_particular_is_the_least_certain(photos, out):
    given = scenes.coco_boxes(["a.png", "b.png"])
    given["annotations"][5]["bbox"] = [5, 50, 25, 25]
    batch(photos, out, given, "--only", "labels")
    good, bad = (float(row["confidence"]) for row in summary(out).values())
    assert good > 0.5 > bad
    assert f"--confidence: {int(1000 * bad)}" in (out / "index.html").read_text()
