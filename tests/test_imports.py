"""Slow and optional libraries are imported only by the work that needs them."""

import subprocess
import sys

import pytest

from tests.cases import save_case
from tests.fresh import fresh_command

EXTRAS = {
    "torch",
    "transformers",
    "cv2",
    "sklearn",
    "dask",
    "distributed",
    "flask",
    "SimpleITK",
    "nibabel",
}


def test_help_imports_no_numerical_library():
    modules = fresh_command("run", "--help")[0]
    assert "click" in modules
    assert not modules & {"numpy", "scipy", "matplotlib", *EXTRAS}


@pytest.mark.parametrize("options", [(), ("--method", "paper"), ("--segments", 2)], ids=str)
def test_a_run_imports_neither_matplotlib_nor_an_extra(tmp_path, options):
    modules = fresh_command("run", save_case(tmp_path), "-o", tmp_path, *options)[0]
    assert "scipy" in modules
    assert not modules & {"matplotlib", *EXTRAS}


def test_a_batch_imports_neither_matplotlib_nor_an_extra(tmp_path):
    save_case(tmp_path)
    modules = fresh_command("batch", tmp_path, "-o", tmp_path / "out", "--jobs", 1)[0]
    assert "segment.batch" in modules
    assert not modules & {"matplotlib", *EXTRAS}


def test_a_figure_imports_matplotlib_and_no_extra(tmp_path):
    modules = fresh_command("figure", save_case(tmp_path), "-o", tmp_path / "figure.png")[0]
    assert modules & {"matplotlib", *EXTRAS} == {"matplotlib"}


def test_the_learned_method_without_its_extra_says_how_to_get_it(tmp_path):
    words = "run", save_case(tmp_path), "-o", tmp_path / "out", "--method", "learned"
    (message,) = fresh_command(*words, status=1, missing=("torch", "transformers"))[1].splitlines()
    assert "learned extra" in message and f"{sys.executable} -m pip install" in message
    assert '"torch' in message and "scribble-segment" not in message
    assert not (tmp_path / "out").exists()


def test_importing_the_library_changes_no_global_state():
    program = """
import logging, PIL.Image
guard = PIL.Image.MAX_IMAGE_PIXELS
import segment.job, segment.pipeline
assert PIL.Image.MAX_IMAGE_PIXELS == guard
assert not logging.getLogger("tifffile").handlers
"""
    subprocess.run([sys.executable, "-c", program], check=True)
