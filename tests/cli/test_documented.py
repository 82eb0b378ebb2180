import re
from pathlib import Path

import pytest

from segment.cli import main
from segment.settings import EXPORTS, KINDS
from tests.cases import command, report, save_case

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    text = (DOCS / "commands.md").read_text(encoding="utf-8")
    assert f"## segment {name}\n" in text
    flags = {flag for option in main.commands[name].params for flag in option.opts}
    assert {flag for flag in flags if flag[0] == "-"} <= set(re.findall(r"--?[a-z][a-z-]*", text))
    assert f"  segment {name} " in command(name, "--help").stdout, "--help lacks an example"


def test_every_kind_and_report_key_is_documented(tmp_path):
    command("run", save_case(tmp_path), "-o", tmp_path)
    named = re.findall(r"`([\w-]+)`", (DOCS / "outputs.md").read_text(encoding="utf-8"))
    assert {*KINDS, *EXPORTS, *report(tmp_path)} <= set(named)
