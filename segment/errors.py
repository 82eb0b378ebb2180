"""Errors whose message is meant for the user: one line that says what to do."""

import logging
import re
import shutil
import sys


class SegmentError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(SegmentError, ValueError):
    """An image, its marks or an option cannot be used."""


class ConvergenceError(SegmentError, RuntimeError):
    """The eigensolver did not reach its tolerance."""


def silence_libraries() -> None:
    """For our own processes: with no handler, logging would print decoders' remarks on stderr."""
    for library in ("tifffile", "imagecodecs"):
        logging.getLogger(library).addHandler(logging.NullHandler())


def missing_extra(what: str, extra: str) -> SegmentError:
    """With a command that installs the extra's libraries here. We are on no package index."""
    from importlib.metadata import requires
    from importlib.util import find_spec

    entries = (entry.partition(";") for entry in requires("scribble-segment") or ())
    wanted = [
        f'"{name.strip()}"' for name, _, marker in entries if extra in re.split("['\"]", marker)
    ]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    if extra == "learned" and sys.platform == "linux" and not shutil.which("nvidia-smi"):
        wanted.append("--extra-index-url https://download.pytorch.org/whl/cpu")  # No CUDA.
    return SegmentError(f"{what} needs the {extra} extra. Run: {pip} {' '.join(wanted)}")
