"""The kinds of value that options take."""

import math
import os
from pathlib import Path
from typing import Any

import click

from segment.errors import InputError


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


class Coordinates(click.ParamType):
    """A comma list of numbers: `each` for every axis of a picture, or of a volume."""

    def __init__(self, example: str, each: int):
        self.name, self._each = example, each

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[float, ...]:
        numbers = tuple(click.FLOAT.convert(word, param, ctx) for word in value.split(","))
        if len(numbers) / self._each not in (2, 3) or not all(map(math.isfinite, numbers)):
            self.fail(f"Give {2 * self._each} numbers, as {self.name.upper()}.", param, ctx)
        return numbers


class Backdrop(click.ParamType):
    """`blur`, a colour, or a picture, whose path becomes absolute."""

    name = "color|blur|picture"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from segment.colors import parse_color

        if value.lower() == "blur":
            return "blur"
        try:
            parse_color(value)
        except InputError:
            path = UserPath().convert(value, param, ctx)
            if not path.is_file():
                self.fail(f"{value!r} is neither a colour, blur nor a picture's file.", param, ctx)
            return str(path.absolute())
        return str(value)
