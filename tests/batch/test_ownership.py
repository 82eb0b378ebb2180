"""A batch replaces only what it wrote, and leaves nothing of its own out of date."""

import json
import shutil

import pytest

from segment.batch import folder_files
from segment.batch.exports import check_exports, refresh
from segment.job import Job, load_marks, load_photo, run_job, segment_photo, write_outputs
from segment.options import Options
from tests.cases import command, disc_marks, load, refusal, report, save, save_case, summary

pytestmark = pytest.mark.usefixtures("in_process")
QUICK = "--only", "labels"


@pytest.fixture
def photos(tmp_path):
    for seed, name in enumerate("ab"):
        save_case(tmp_path / "photos", name, seed)
    return tmp_path / "photos"


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def areas(out):
    coco = json.loads((out / "coco.json").read_bytes())
    names = {image["id"]: image["file_name"] for image in coco["images"]}
    return {names[entry["image_id"]]: entry["area"] for entry in coco["annotations"]}


@pytest.mark.parametrize(
    "name", ["b.labels.png", "coco.json", "summary.csv", "index.html", "yolo/labels/b.txt"]
)
def test_the_users_own_file_stops_the_batch_before_any_work(photos, name):
    (photos / name).parent.mkdir(parents=True, exist_ok=True)
    (photos / name).write_text("mine")
    before, arguments = tree(photos), ("batch", photos, "-o", photos, "--only", "coco,yolo")
    message = refusal(*arguments)
    assert name in message and "-o" in message and "--overwrite" in message
    assert tree(photos) == before


def test_an_edited_export_is_the_users_and_an_emptied_one_is_redone(photos, out):
    arguments = "batch", photos, "-o", out, "--only", "labelme"
    command(*arguments)
    written = (out / "labelme/a.json").read_text()
    (out / "labelme/a.json").write_text("")
    command(*arguments)
    assert (out / "labelme/a.json").read_text() == written
    (out / "labelme/a.json").write_text(written + " ")
    assert "edited" in refusal(*arguments)
    command(*arguments, "--overwrite")
    assert (out / "labelme/a.json").read_text() == written


def test_another_folder_is_refused_but_a_moved_one_is_not(photos, out, tmp_path):
    command("batch", photos, "-o", out, "--only", "coco")
    other = save_case(tmp_path / "other", "c", 5).parent
    assert "another folder" in refusal("batch", other, "-o", out)
    assert check_exports(out, other) == refresh(out, other) == []
    command("batch", shutil.move(photos, tmp_path / "moved"), "-o", out, *QUICK)
    assert {row["status"] for row in summary(out).values()} == {"up to date"}
    command("batch", other, "-o", out, "--overwrite", *QUICK)
    assert list(areas(out)) == ["c.png"]


def test_exports_that_are_there_stay_current(photos, out):
    command("batch", photos, "-o", out, "--only", "coco,voc,yolo,mask")
    shutil.rmtree(out / "yolo")
    save(photos / "a.marks.png", disc_marks(inside=2, outside=1))
    (photos / "b.png").write_bytes(b"torn")
    command("batch", photos, "-o", out, "--must-link", 1, *QUICK, status=1)
    area = (load(out / "a.labels.png") == 1).sum()
    assert areas(out) == {"a.png": area} and area > 2000
    assert load(out / "voc/SegmentationClass/a.png").sum() == area
    assert not [*out.rglob("b.*"), *out.glob("a.mask.png"), *out.glob("yolo")]


def test_a_mistyped_option_loses_no_result(photos, out):
    command("batch", photos, "-o", out, *QUICK)
    command("batch", photos, "-o", out, *QUICK, "--spacing", "1,2,3", status=1)
    assert "2 up to date" in command("batch", photos, "-o", out, *QUICK).stdout


def test_an_approved_result_is_kept_and_exported(photos, out):
    job = Job(photos / "a.png", photos / "a.marks.png", out, Options(appearance=0.5))
    photo = load_photo(job)
    segmented = segment_photo(job, photo, load_marks(job, photo), print)
    segmented.result.labels[10:12] = 1
    write_outputs(job, segmented, approved=True)
    command("batch", photos, "-o", out, "--save", "coco")
    assert areas(out)["a.png"] == (segmented.result.labels == 1).sum()
    command("batch", photos, "-o", out, "--appearance", 1)
    assert areas(out)["a.png"] < (segmented.result.labels == 1).sum()


def test_one_changed_result_reaches_the_exports_of_a_recursive_batch(photos):
    photo, folder = save_case(photos / "sub", "c"), photos.parent / "out"
    command("batch", photos, "-o", folder, "-r", "--only", "coco,yolo")
    untouched = (folder / "yolo/labels/a.txt").stat().st_mtime_ns
    marks = save(photo.with_name("c.marks.png"), disc_marks(inside=3))
    assert check_exports(folder / "sub", photo.parent, photos=[photo]) == ["coco", "yolo"]
    run_job(Job(photo, marks, folder / "sub"))
    refresh(folder / "sub", photo.parent)
    value = report(folder / "sub", "c")["object"]
    assert summary(folder)["sub/c.png"]["counts"] == f"segment {value}=1" != "segment 1=1"
    assert (folder / "yolo/labels/sub/c.txt").read_text().startswith("1 ")
    assert (folder / "yolo/labels/a.txt").stat().st_mtime_ns == untouched


def test_exports_among_the_photos_are_not_taken_for_photos(photos):
    for _ in range(2):
        command("batch", photos, "-o", photos, "-r", "--only", "yolo,voc")
    assert list(summary(photos)) == ["a.png", "b.png"]


def test_files_stay_ours_if_writing_them_is_cut_short(photos, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(folder_files, "checksum", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            command("batch", photos, "-o", out, "--only", "coco")
    assert (out / "coco.json").exists()
    assert "2 up to date" in command("batch", photos, "-o", out, "--only", "coco").stdout
