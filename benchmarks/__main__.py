"""What `make bench` runs."""

from pathlib import Path

import click

from benchmarks import accuracy, speed
from benchmarks.cases import FOLDER


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--large", is_flag=True, help="Add the command and large photos: about 10 minutes.")
@click.pass_context
def main(context: click.Context, data: Path, large: bool) -> None:
    """Compare segment with its peers on the sets in DATA."""
    context.invoke(accuracy.main, data=data)
    if large:
        context.invoke(speed.main, data=data)


main()
