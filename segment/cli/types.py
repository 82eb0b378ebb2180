"""The kinds of value that options take."""

import math
import os
from pathlib import Path
from typing import Any

import click


class UserPath(click.Path):
    """A path whose leading ~ is expanded, since make and some shells pass it on as it is."""

    def __init__(self, **checks: Any):
        super().__init__(path_type=Path, **checks)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("The path is empty.", param, ctx)
        # Path.expanduser raises on a name such as ~draft.png.
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


class KindList(click.ParamType):
    """A comma list of `kinds`, or `all`."""

    name = "kinds"

    def __init__(self, kinds: tuple[str, ...]):
        self.kinds = kinds

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, ...]:
        choice = click.Choice([*self.kinds, "all"], case_sensitive=False)
        chosen = tuple(choice.convert(word.strip(), param, ctx) for word in value.split(","))
        return self.kinds if "all" in chosen else chosen


class Spacing(click.ParamType):
    """Two or three positive numbers."""

    name = "z,y,x"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[float, ...]:
        steps = tuple(click.FLOAT.convert(word, param, ctx) for word in value.split(","))
        if len(steps) not in (2, 3) or not all(0 < step < math.inf for step in steps):
            self.fail("Give a number above 0 for each axis, such as 6.4,1,1.", param, ctx)
        return steps
