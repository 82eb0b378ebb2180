import json
from pathlib import Path

from segment.io.pairing import all_marks, collisions, find_marks, marks_path, pair_folder, stem_of


def touch(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def paired(folder, *arguments, **options):
    return {
        pair.photo.relative_to(folder).as_posix(): pair.marks
        and pair.marks.relative_to(folder).as_posix()
        for pair in pair_folder(folder, *arguments, **options).pairs
    }


def test_marks_lie_beside_their_photo(tmp_path):
    touch(tmp_path, "a.JPG a.marks.PNG b.jpg pts_b.mat c.v2.png c.v2.marks.csv d.png e.marks.png")
    assert paired(tmp_path) == {
        "a.JPG": "a.marks.PNG",
        "b.jpg": "pts_b.mat",
        "c.v2.png": "c.v2.marks.csv",
        "d.png": None,
    }
    assert pair_folder(tmp_path).stray_marks == [tmp_path / "e.marks.png"]


def test_hidden_files_and_outputs_are_passed_over(tmp_path):
    touch(tmp_path, "a.jpg ._a.jpg a.overlay.png a.mask-12.png a.labels.tif a.thumbnail.jpg a.txt")
    touch(tmp_path, ".git/b.png out/c.png sub/d.png")
    assert list(paired(tmp_path)) == ["a.jpg"]
    assert list(paired(tmp_path, recursive=True, skip=[tmp_path / "out"])) == ["a.jpg", "sub/d.png"]


def test_a_scribbles_folder_mirrors_the_photos_and_comes_first(tmp_path):
    touch(tmp_path, "a.jpg a.marks.png b.jpg b.marks.png sub/a.jpg s/a.PNG s/sub/a.csv")
    assert paired(tmp_path, tmp_path / "s", recursive=True) == {
        "a.jpg": "s/a.PNG",
        "b.jpg": "b.marks.png",
        "sub/a.jpg": "s/sub/a.csv",
    }


def test_a_photo_is_never_its_own_marks(tmp_path):
    touch(tmp_path, "a.png")
    assert paired(tmp_path, tmp_path) == {"a.png": None}


def test_painted_marks_come_before_points(tmp_path):
    touch(tmp_path, "a.jpg a.marks.csv a.marks.png pts_a.mat")
    assert find_marks(tmp_path / "a.jpg") == marks_path(tmp_path / "a.jpg")


def test_collisions_ignore_suffix_and_case(tmp_path):
    touch(tmp_path, "a.jpg A.png b.jpg sub/b.jpg")
    (group,) = collisions(pair_folder(tmp_path, recursive=True).pairs)
    assert {pair.photo.name for pair in group} == {"a.jpg", "A.png"}


def test_a_photo_named_like_an_output_is_a_photo(tmp_path):
    touch(tmp_path, "face.jpg face.mask.jpg gas.mask.png old.mask.png old.cutout.webp old.2.png")
    report = {"format_version": 1, "saved": ["cutout"], "files": ["old.cutout.webp"]}
    (tmp_path / "old.report.json").write_text(json.dumps(report))
    (tmp_path / "gas.report.json").write_text("[]")
    assert list(paired(tmp_path)) == ["face.jpg", "face.mask.jpg", "gas.mask.png", "old.2.png"]


def test_a_sidecar_is_the_last_choice_and_never_stray(tmp_path):
    touch(tmp_path, "a.jpg a.marks.tsv a.marks.png a.marks.json a.txt s/a.marks.json s/a.tif")
    touch(tmp_path, "b.jpg b.marks.json b.json c.marks.json")
    found = all_marks(tmp_path / "a.jpg", tmp_path / "s")
    assert [path.relative_to(tmp_path).as_posix() for path in found] == [
        *("s/a.tif", "a.marks.png", "a.marks.tsv", "s/a.marks.json", "a.marks.json")
    ]
    assert paired(tmp_path) == {"a.jpg": "a.marks.png", "b.jpg": "b.marks.json"}
    assert pair_folder(tmp_path).stray_marks == []


def test_scans_pair_by_their_whole_suffix(tmp_path):
    touch(tmp_path, "a.nii.gz a.marks.nii.gz a.labels.nii.gz b.nrrd b.seg.nrrd c.NII.GZ d.dcm")
    assert paired(tmp_path) == {
        "a.nii.gz": "a.marks.nii.gz",
        "b.nrrd": "b.seg.nrrd",
        "c.NII.GZ": None,
        "d.dcm": None,
    }
    assert [stem_of(Path(name)) for name in ("c.v2.NII.GZ", "1.2.840.7")] == ["c.v2", "1.2.840.7"]


def test_a_dicom_folder_is_one_image_unless_its_files_have_marks(tmp_path, monkeypatch):
    touch(tmp_path, "ct.v1/IM1 ct.v1/README ct.v1.marks.nrrd xrays/a.dcm xrays/a.marks.csv n/IM1")
    (tmp_path / "ct.v1/IM1").write_bytes(bytes(128) + b"DICM")
    assert paired(tmp_path) == {"ct.v1": "ct.v1.marks.nrrd"}
    assert paired(tmp_path, recursive=True) == {
        "ct.v1": "ct.v1.marks.nrrd",
        "xrays/a.dcm": "xrays/a.marks.csv",
    }
    monkeypatch.chdir(tmp_path / "ct.v1")
    assert find_marks(Path()).samefile(tmp_path / "ct.v1.marks.nrrd")
