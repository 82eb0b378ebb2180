"""The manual's commands and examples run, and its links lead somewhere."""

import json
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import tifffile

from segment.cli import main
from tests.cases import command, disc_marks, disc_photo, save, save_case
from tests.scenes import SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "sample_images/**/*.md")
    for path in sorted(ROOT.glob(pattern))
}
COMMANDS = sorted(
    {
        line
        for text in PAGES.values()
        for line in re.findall(r"^ {4,}(?:\.venv/bin/)?segment ([^#\n]+)", text, re.MULTILINE)
    }
)


@pytest.fixture
def files_named_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_case(tmp_path, "photo")
    save_case(tmp_path / "photos")
    save(tmp_path / "marks.png", disc_marks())
    save(tmp_path / "photo.jpg", disc_photo())
    stacks = {"stack": disc_photo()[..., 0], "marks": disc_marks(), "mask": disc_marks() * 0 + 1}
    for name, plane in stacks.items():
        tifffile.imwrite(f"{name}.tif", np.stack([plane] * 5))
    shutil.copytree(SAMPLES / "series", tmp_path / "sample_images" / "series")
    for path in SAMPLES.glob("coffee.*"):
        shutil.copy(path, tmp_path / "sample_images")
    boxes = {
        "images": [{"id": 1, "file_name": "disc.png", "width": 64, "height": 48}],
        "categories": [{"id": 1, "name": "disc"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [15, 7, 34, 34]}],
    }
    (tmp_path / "boxes.json").write_text(json.dumps(boxes))


@pytest.mark.usefixtures("files_named_in_the_docs")
@pytest.mark.parametrize("line", COMMANDS)
def test_documented_commands_run(line, tmp_path):
    name, *words = shlex.split(line.replace("/data/", ""))
    if name == "draw" or "--scheduler" in words:  # These need a peer, and have tests of their own.
        assert main.commands[name].make_context(name, words).params
        return
    if "learned" in words and not find_spec("torch"):
        pytest.skip("needs the learned extra")
    for path in SAMPLES.glob("raccoon.*") if "raccoon" in line else ():  # Slow for `figure`.
        shutil.copy(path, "sample_images")
    if "scan.nii.gz" in words:
        scans = pytest.importorskip("tests.io.test_scans", reason="needs the medical extra")
        scans.save(Path("scan.nii.gz"), tifffile.imread("stack.tif"))
        scans.save(Path("strokes.seg.nrrd"), tifffile.imread("marks.tif"))
    before = set(tmp_path.rglob("*"))
    command(name, *words)
    assert set(tmp_path.rglob("*")) > before


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```python" in text])
def test_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)), {})


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles}


def test_the_readme_lists_every_page():
    assert all(f"({page})" in PAGES["README.md"] for page in PAGES if page.startswith("docs/"))
