"""The make targets, run in a folder whose environment looks installed already."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cases import save_case, summary

pytestmark = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("make"), reason="needs make and a POSIX shell"
)

ROOT = Path(__file__).parents[1]
AWKWARD = ["my photos", "it's", 'a "b"', "$HOME $(IN) $$", "take #2", "`false`;&", "-x", "50% é\\"]
PRINT_ARGUMENTS = "printf '%s\\n' \"$@\""


def project(folder, script=PRINT_ARGUMENTS):
    """A copy of the Makefile, with `script` in place of the installed programs."""
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    (folder / ".venv/bin").mkdir(parents=True)
    for name in ("pip", "python", "segment"):
        (folder / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / ".venv/bin" / name).chmod(0o755)
    for extra in ("draw", "bench"):
        (folder / f".venv/.has-{extra}").touch()
    return folder


def make(folder, *words, status=0):
    # Under `make test`, the outer make's variables are in the environment.
    outer = re.compile("MAKE.*|MFLAGS|IN|OUT|SCRIBBLES|JOBS|DATA|ARGS")
    environment = {key: value for key, value in os.environ.items() if not outer.fullmatch(key)}
    done = subprocess.run(
        ["make", "--silent", *words], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).splitlines()


@pytest.mark.parametrize("name", AWKWARD)
def test_folder_names_arrive_unchanged(tmp_path, name):
    folders = f"IN={name}", f"OUT={name}/out", f"SCRIBBLES={name}/marks"
    wanted = [f"--output={name}/out", f"--scribbles={name}/marks", "--", name]
    assert make(project(tmp_path), "batch", *folders) == ["batch", *wanted]
    assert make(tmp_path, "figure", *folders) == ["figure", *wanted]
    assert make(tmp_path, "bench", f"DATA={name}") == ["-m", "benchmarks", name]


@pytest.mark.parametrize("target", ["batch", "figure"])
def test_a_bare_target_takes_the_samples(tmp_path, target):
    assert make(project(tmp_path), target) == [target, "--", "sample_images"]


def test_args_are_split_as_the_shell_would(tmp_path):
    words = make(project(tmp_path), "batch", "JOBS=3", "ARGS=--truth 'my $1 #2' -r")
    assert words[:5] == ["batch", "--jobs=3", "--truth", "my $1 #2", "-r"]


def test_batch_segments_an_awkward_folder(tmp_path):
    python = f"PYTHONPATH={shlex.quote(str(ROOT))} {shlex.quote(sys.executable)}"
    project(tmp_path, f'{python} -m segment "$@"')
    name = """-Ann's "best" $5 #1"""
    save_case(tmp_path / name)
    make(tmp_path, "batch", f"IN={name}", f"OUT={name} out", "JOBS=1")
    assert [row["status"] for row in summary(tmp_path / f"{name} out").values()] == ["done"]


def test_a_failed_batch_fails_make(tmp_path):
    assert "Error 1" in make(project(tmp_path, "exit 1"), "batch", status=2)[-1]


def test_bench_asks_for_its_data(tmp_path):
    assert "DATA=folder" in make(project(tmp_path), "bench", status=2)[0]


def test_an_extra_is_installed_once_and_again_when_dependencies_change(tmp_path):
    stamp = project(tmp_path) / ".venv/.has-test"
    assert ".[test]" in make(tmp_path, "test")
    assert ".[test]" not in make(tmp_path, "test")
    os.utime(stamp, (0, 0))
    assert ".[test]" in make(tmp_path, "test")


def test_the_demo_names_files_that_exist(tmp_path):
    _, photo, _, marks = make(project(tmp_path), "demo")[:4]
    assert (ROOT / photo).is_file() and (ROOT / marks).is_file()


def test_help_lists_every_target(tmp_path):
    targets = re.search(r"^\.PHONY: (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    assert [line.split()[1] for line in make(project(tmp_path))] == targets.split()
