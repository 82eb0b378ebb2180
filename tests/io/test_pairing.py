from segment.io.pairing import collisions, find_marks, marks_path, pair_folder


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
