"""Splitting and measuring, and the commands from strokes to a table."""

import csv
import json
import math

import numpy as np
import pytest
import tifffile

from segment.measure import splitting
from segment.measure.instances import find_instances
from segment.measure.properties import column_names, measure
from tests.cases import command, load, refusal, save
from tests.science.fields import CENTRES, SHAPE, discs, field, iou, photo, strokes

PAIR = [(60, 60), (60, 76)]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def save_example(folder, marks=None):
    save(folder / "a.marks.png", strokes() if marks is None else marks)
    return save(folder / "a.png", field()[0])


@pytest.mark.parametrize("most_cells", [10**6, 1_000])
@pytest.mark.parametrize(
    ("centres", "shape", "spacing"),
    [
        ([(30, 30), (30, 58), (58, 60)], (80, 80), (1, 1)),
        ([(15, 30), (29, 30)], (45, 60), (2, 1)),
        ([(0, 30, 30), (0, 30, 58)], (1, 60, 90), (1, 1, 1)),
        ([(9, 20, 20), (23, 20, 20)], (34, 40, 40), (2, 1, 1)),
    ],
)
def test_touching_round_objects_are_split(centres, shape, spacing, most_cells, monkeypatch):
    monkeypatch.setattr(splitting, "_MOST_CELLS", most_cells * 5 ** (len(shape) - 2))
    truth = discs(centres, 16, shape, spacing)
    found = find_instances(truth.clip(0, 1), [1], spacing)
    assert found.labels == [1] * len(centres)
    assert np.array_equal(found.numbers > 0, truth > 0)
    for number, centre in enumerate(centres, 1):
        assert iou(found.numbers == found.numbers[centre], truth == number) > 0.85


def test_large_objects_are_split_as_small_ones_are():
    truth = discs([(150, 150), (150, 390)], 140, (300, 540))
    found = find_instances(truth.clip(0, 1), [1]).numbers
    assert min(iou(found == number, truth == number) for number in (1, 2)) > 0.93


def test_ellipses_networks_and_single_pixels_stay_whole():
    labels = discs([(20, 40)], 30, spacing=(3, 1))
    labels[60:110:16, 10:150] = labels[61:110:16, 10:150] = labels[60:110, 10:150:30] = 1
    labels[5, 150] = 1
    assert find_instances(labels, [1]).labels == [1, 1, 1]


def test_more_objects_than_sixteen_bits_hold_keep_their_numbers():
    labels = np.zeros((2, 2 * 66_000), np.uint8)
    labels[0, ::2] = 1
    assert np.array_equal(find_instances(labels, [1]).numbers[0, ::2], np.arange(1, 66_001))


@pytest.mark.parametrize(
    ("shape", "centre", "spacing", "size"),
    [
        ((50, 60), (24, 30), (0.5, 0.5), math.pi * 10**2),
        ((21, 50, 60), (10, 24, 30), (1.5, 0.5, 0.5), 4 / 3 * math.pi * 10**3),
    ],
)
def test_a_ball_measures_as_geometry_says(shape, centre, spacing, size):
    numbers = discs([centre], 10, shape, spacing)
    image = np.stack([numbers * 7.5, np.indices(shape)[-1]], axis=-1)
    (values,) = measure(numbers, image, spacing)
    row = dict(zip(column_names(len(shape), ["dna", "x"]), values, strict=True))
    assert values[0] == pytest.approx(size, rel=0.02)
    lengths = [row[name] for name in ("diameter", "major_axis", "minor_axis")]
    assert lengths == pytest.approx([20] * 3, rel=0.02)
    assert (row["centroid_x"], row["centroid_y"]) == pytest.approx((15, 12))
    assert (row["box_x0"], row["box_x1"], row["touches_border"]) == (10, 51, 0)
    assert (row["mean_dna"], row["mean_x"]) == pytest.approx((7.5, 30))


def test_a_series_goes_from_strokes_to_a_table(tmp_path):
    plate, out = tmp_path / "plate", tmp_path / "out"
    example = save_example(plate, strokes() * 10)
    save(plate / "dim.png", field([*PAIR, (20, 130)], seed=1)[0] // 2)
    save(plate / "empty.png", field([], seed=2)[0])
    words = "batch", plate, "--example", example, "--save", "objects", "-o", out, "--jobs", 1
    command(*words)
    images = [row["image"] for row in table(out / "objects.csv")]
    assert [images.count(f"{name}.png") for name in ("a", "dim", "empty")] == [12, 3, 0]
    assert set(np.unique(load(out / "dim.labels.png"))) == {10, 20}
    instances, rows = load(out / "dim.instances.png"), table(out / "dim.objects.csv")
    assert [int(row["pixels"]) for row in rows] == np.bincount(instances.ravel())[1:].tolist()

    save(plate / "a.marks.png", np.array([0, 20, 10], np.uint8)[strokes()])
    command(*words)
    assert (load(out / "empty.labels.png") == 10).all()


def test_a_red_stroke_alone_removes_an_object(tmp_path):
    paints = np.array([(0, 0, 0, 0), (0, 200, 0, 255), (230, 0, 0, 255)], np.uint8)
    example, own = save_example(tmp_path, paints[strokes()]), np.zeros(SHAPE, np.uint8)
    own[59:62, 95:106] = 2
    other = save(tmp_path / "b.png", field(seed=1)[0])
    save(tmp_path / "b.marks.png", paints[own])
    command("run", other, "--example", example, "--save", "objects", "-o", tmp_path)
    assert len(table(tmp_path / "b.objects.csv")) == 11
    assert load(tmp_path / "b.labels.png")[60, 100] == 2


def test_class_names_join_examples_and_stay_text(tmp_path):
    marks = strokes()
    marks[19:22, 54:67] = 3
    example = save_example(tmp_path, marks)
    objects = [{"label": label, "class": "=cmd()"} for label in (1, 3)]
    (tmp_path / "a.marks.json").write_text(json.dumps({"format_version": 1, "objects": objects}))
    other = save(tmp_path / "b.png", field(CENTRES[5:], seed=1)[0])
    command("run", other, "--example", example, "--save", "objects", "-o", tmp_path)
    assert [row["class"] for row in table(tmp_path / "b.objects.csv")] == ["'=cmd()"] * 7


def test_the_table_has_the_files_units_and_channels(tmp_path):
    def save_stained(name, channels):
        metadata = {"axes": "CYX", "Channel": {"Name": channels}}
        metadata |= {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
        planes = np.stack([field()[0], photo(np.zeros(SHAPE), 1)]).astype(np.uint16)
        tifffile.imwrite(tmp_path / name, planes, ome=True, metadata=metadata)
        return tmp_path / name

    example = save_stained("a.tif", ["DAPI", "GFP"])
    save(tmp_path / "a.marks.png", strokes())
    command("run", example, "--find-all", "--save", "objects", "-o", tmp_path)
    row = table(tmp_path / "a.objects.csv")[0]
    assert row["unit"] == "µm"
    assert float(row["area"]) == pytest.approx(math.pi * 4.5**2, rel=0.12)
    assert (float(row["mean_DAPI"]), float(row["mean_GFP"])) == pytest.approx((125, 30), rel=0.08)
    other = save_stained("b.tif", ["GFP", "DAPI"])
    assert "GFP, DAPI" in refusal("run", other, "--example", example, "-o", tmp_path)


def test_without_find_all_a_label_with_one_stroke_is_one_object(tmp_path):
    image = save(tmp_path / "a.png", field([*PAIR, CENTRES[0]])[0])
    marks = np.zeros(SHAPE, np.uint8)
    marks[59:62, 55:82], marks[99:102, 10:150], marks[39:42, 10:150] = 1, 2, 2
    counts = []
    for second in (1, 3):
        marks[19:22, 14:27] = second
        save(tmp_path / "a.marks.png", marks)
        command("run", image, "--cannot-link", 2, "--save", "objects", "-o", tmp_path)
        counts.append([row["label"] for row in table(tmp_path / "a.objects.csv")])
    assert counts == [["1", "1", "1"], ["1", "3"]]
