"""Runs the command in a new interpreter, where nothing is imported or cached yet."""

import os
import subprocess
import sys
from pathlib import Path

_SCRIPT = """
import atexit, sys
sys.modules.update(dict.fromkeys({missing!r}))
atexit.register(lambda: print(*(name for name, module in sys.modules.items() if module)))
from segment.cli import main
main()
"""


def fresh_command(*arguments, status=0, missing=(), **environment):
    """The modules that the command imported, and its stderr. Those `missing` fail to import."""
    done = subprocess.run(
        [sys.executable, "-c", _SCRIPT.format(missing=missing), *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == status, done.stderr
    return set(done.stdout.splitlines()[-1].split()), done.stderr
