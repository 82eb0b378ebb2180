"""Where a command's words go: results to stdout, notes and progress to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

_PATIENCE = 0.7
"""Seconds of work before progress is worth showing."""


@dataclass(frozen=True)
class Console:
    quiet: bool = False
    verbose: bool = False
    as_json: bool = False

    @property
    def shows_progress(self) -> bool:
        return not self.quiet and sys.stderr.isatty()

    def say(self, line: str) -> None:
        if not (self.quiet or self.as_json):
            click.echo(line)

    def detail(self, line: str) -> None:
        if self.verbose:
            self.say(line)

    def note(self, line: str) -> None:
        click.echo(f"Note: {line}", err=True)

    def data(self, content: dict) -> None:
        """Print `content` if JSON was asked for."""
        from segment.outputs.report import report_text

        if self.as_json:
            click.echo(report_text(content))

    @contextmanager
    def status(self) -> Iterator[Callable[[str], None]]:
        """A function that shows what long work is doing, on a terminal only."""
        if not self.shows_progress:
            yield lambda _: None
            return
        from tqdm import tqdm

        with tqdm(
            bar_format="{elapsed} {desc}", delay=_PATIENCE, leave=False, mininterval=0
        ) as line:

            def show(phrase: str) -> None:
                line.set_description_str(phrase, refresh=False)
                line.update()

            yield show
