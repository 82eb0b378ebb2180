import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms

from segment import __version__
from tests.cases import (
    SHAPE,
    agreement,
    command,
    contents,
    disc,
    disc_marks,
    disc_photo,
    load,
    refusal,
    report,
    save,
    save_case,
)


@pytest.fixture
def photo(tmp_path):
    return save_case(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_default_outputs(photo, out):
    printed = command("run", photo, "--scribbles", photo.with_suffix(".marks.png"), "-o", out)
    kinds = ["labels", "overlay", "indicator", "renormalized", "cutout"]
    assert set(contents(out)) == {"disc.report.json", *(f"disc.{kind}.png" for kind in kinds)}
    assert all(load(out / f"disc.{kind}.png").shape[:2] == SHAPE for kind in kinds)
    labels = load(out / "disc.labels.png")
    assert agreement(labels, np.where(disc(), 1, 2)) > 0.99
    assert ((load(out / "disc.cutout.png")[..., 3] > 0) == (labels == 1)).all()
    for kind in ("indicator", "renormalized"):
        heat = load(out / f"disc.{kind}.png")
        assert heat[disc()].mean() > heat[~disc()].mean() + 100
    assert report(out)["areas"] == {"1": (labels == 1).sum(), "2": (labels == 2).sum()}
    assert report(out)["marks"] in printed.stdout
    assert str(out) in printed.stdout


def test_every_kind_is_right_and_repeats_to_the_byte(photo, out, tmp_path):
    for folder in (out, tmp_path / "again"):
        command("run", photo, "-o", folder, "--save", "all")
    assert contents(out, "*[gz]") == contents(tmp_path / "again", "*[gz]")
    assert report(out) | {"seconds": 0} == report(tmp_path / "again") | {"seconds": 0}
    assert set(contents(out)) == {"disc.report.json", *report(out)["files"]}
    labels = load(out / "disc.labels.png")
    assert (load(out / "disc.mask.png") == 255 * (labels == 1)).all()
    assert (load(out / "disc.mask-2.png") == 255 * (labels == 2)).all()
    with np.load(out / "disc.arrays.npz") as arrays:
        assert (arrays["labels"] == labels).all()
        assert arrays["indicator"].shape == SHAPE
        assert arrays["eigenvalues"].tolist() == report(out)["eigenvalues"]


def test_only_replaces_the_default_kinds(photo, out):
    command("run", photo, "-o", out, "--only", "mask")
    assert set(contents(out)) == {"disc.mask.png", "disc.report.json"}


def test_masks_of_segments_that_are_gone_are_removed(photo, out):
    for outside in (7, 2):
        save(photo.with_suffix(".marks.png"), disc_marks(outside=outside))
        command("run", photo, "-o", out, "--only", "masks")
    assert set(contents(out, "*.png")) == {"disc.mask-1.png", "disc.mask-2.png"}


def test_quiet_verbose_json_and_version(photo, out):
    assert command("run", photo, "-o", out, "--quiet").output == ""
    assert "eigenvalues" in command("run", photo, "-o", out, "--verbose").stdout
    assert json.loads(command("run", photo, "-o", out, "--json").stdout) == report(out)
    assert __version__ in command("--version").stdout


@pytest.mark.parametrize(
    ("inside", "outside", "unmarked", "dtype"),
    [(3, 40, 0, np.uint8), (1, 0, 255, np.uint8), (1, 900, 0, np.uint16), (1, 70000, 0, np.int32)],
)
def test_label_values_are_kept(photo, out, inside, outside, unmarked, dtype):
    marks = save(photo.with_name("marks.tif"), disc_marks(inside, outside, unmarked, dtype))
    command("run", photo, "-s", marks, "-o", out)
    (path,) = out.glob("disc.labels.*")
    labels = tifffile.imread(path) if outside > 65535 else load(path)
    assert agreement(labels, np.where(disc(), inside, outside)) > 0.99


def test_without_marks_the_object_is_off_the_border(photo, out):
    command("run", photo, "--segments", 2, "-o", out, "--save", "all")
    assert agreement(load(out / "disc.mask.png") > 0, disc()) > 0.98
    assert report(out)["marks"] is None


def test_transparent_pixels_and_those_outside_the_roi_are_in_no_segment(photo, out):
    alpha, roi = np.full((2, *SHAPE), 255, np.uint8)
    alpha[:, :3] = roi[:, -3:] = 0
    save(photo, np.dstack([disc_photo(), alpha]))
    command("run", photo, "-o", out, "--roi", save(photo.with_name("roi.png"), roi))
    assert ((load(out / "disc.labels.png") == 0) == (alpha & roi == 0)).all()


def test_outputs_are_upright_with_the_profile_and_without_camera_data(photo, out):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "SecretCam"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save(photo, np.rot90(disc_photo()), exif=exif, icc_profile=profile)
    command("run", photo, "-o", out, "--save", "thumbnail,constraints")
    with Image.open(out / "disc.cutout.png") as picture:
        assert picture.info["icc_profile"] == profile
        assert not picture.getexif()
        assert (np.asarray(picture)[disc(radius=9), :3] == disc_photo()[disc(radius=9)]).all()
    assert not any(b"SecretCam" in content for content in contents(out).values())


def test_bad_input_gets_one_line_and_no_output(photo, out, tmp_path):
    alone = save(tmp_path / "alone.png", disc_photo())
    one_label = save(tmp_path / "one.png", disc_marks(inside=2))  # Background alone.
    assert "--scribbles MARKS, --box or --point, or --segments" in refusal("run", alone, "-o", out)
    assert "absent.png" in refusal("run", tmp_path / "absent.png", "-o", out)
    assert "one.png" in refusal("run", photo, "-s", one_label, "-o", out)
    assert "not both" in refusal("run", photo, "-s", one_label, "--segments", 2, "-o", out)
    assert "segment batch" in refusal("run", tmp_path, "-o", out)
    assert "Y,X" in refusal("run", photo, "--spacing", "1,1,1", "-o", out)
    assert "tol" in refusal("run", photo, "--tol", 5, "-o", out)
    assert "not a folder" in refusal("run", photo, "-o", alone / "out")
    assert "overlay" in command("run", photo, "--save", "overly", "-o", out, status=2).stderr
    assert not out.exists()


def test_an_output_never_replaces_an_input(photo, tmp_path):
    marks = shutil.copy(photo.with_suffix(".marks.png"), tmp_path / "disc.labels.png")
    before = contents(tmp_path)
    assert "replace the input" in refusal("run", photo, "-s", marks, "-o", tmp_path)
    assert contents(tmp_path) == before


def test_a_leading_tilde_is_the_home_folder(photo, out, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    command("run", "~/disc.png", "-o", "~/out")
    assert (out / "disc.labels.png").exists()


def test_a_stack_gives_tiffs_with_its_spacing_and_montages(tmp_path, out):
    stack = np.stack([disc_photo(seed)[..., 0] for seed in range(3)])
    marks = np.zeros_like(stack)
    marks[1] = disc_marks()
    metadata = {"axes": "ZYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite(tmp_path / "s.tif", stack, imagej=True, resolution=(2, 2), metadata=metadata)
    tifffile.imwrite(tmp_path / "s.marks.tif", marks, imagej=True, metadata={"axes": "ZYX"})
    command("run", tmp_path / "s.tif", "-o", out, "--save", "all")
    with tifffile.TiffFile(out / "s.labels.tif") as file:
        assert file.series[0].axes == "ZYX"
        assert file.imagej_metadata["spacing"] == 2.5
        assert file.pages[0].resolution == (2, 2)
        labels = file.asarray()
    assert agreement(labels, np.where(disc(), 1, 2)) > 0.98
    assert (tifffile.imread(out / "s.mask.tif") == 255 * (labels == 1)).all()
    assert load(out / "s.overlay.png").shape[:2] == load(out / "s.indicator.png").shape
    command("run", tmp_path / "s.tif", "-o", out, "--spacing", "4,1,1")
    assert report(out, "s")["spacing"] == [4, 1, 1]


def imported_by(*arguments):
    words = [sys.executable, "-X", "importtime", "-m", "segment", *arguments]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(words, capture_output=True, text=True, check=True, env=environment)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_does_not_load_numpy():
    assert "numpy" not in imported_by("run", "--help")


def test_a_run_stays_light_and_survives_an_ascii_console(tmp_path, out):
    modules = imported_by("run", save_case(tmp_path, "café"), "-o", out)
    assert "numpy" in modules
    assert not modules & {"matplotlib", "skimage", "torch", "jinja2", "tqdm", "tifffile"}


def test_an_option_about_marks_is_refused_without_marks(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path, "--segments", 3, "--must-link", "red"
    assert "--must-link" in refusal(*words)
