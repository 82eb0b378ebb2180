"""One curve among others in matplotlib's plots, with grids and legends, 40% saved as JPEG."""

import io
from collections.abc import Callable

import click
import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage

from benchmarks.cases import Case
from benchmarks.measuring import print_table
from benchmarks.plain import with_and_without
from benchmarks.prompts import one_click, strokes
from segment.prompts import Prompts


def plotted(seed: int) -> Case:
    """The truth is what shows of the curve. Its stroke is 30 pixels long, and at times wider."""
    random = np.random.default_rng(seed)
    figure = Figure(dpi=random.choice([100, 150, 200]))
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    palette = colormaps[random.choice(["tab10", "Dark2", "Set1"])](np.arange(8))
    along, width = np.linspace(0, 10, 200), random.uniform(3, 6) * 72 / figure.dpi
    for color in random.permutation(palette)[: random.integers(1, 5)]:
        wave = np.sin(along * random.uniform(0.3, 1.5) + random.uniform(0, 6))
        axes.plot(along, wave * random.uniform(0.4, 1), color=color, lw=width, label="A series")
    axes.grid(random.random() < 0.6)
    axes.set_xmargin(random.choice([0, 0.05]))
    legend = figure.legend() if random.random() < 0.5 else None
    canvas.draw()
    saved = io.BytesIO()
    picture = Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB")
    picture.save(saved, "JPEG" if random.random() < 0.4 else "BMP", quality=90)

    wanted = random.integers(len(axes.lines))
    for number, line in enumerate(axes.lines):
        line.set_color("black" if number == wanted else "white")
    axes.set_axis_off()
    if legend:
        for part in (*legend.get_lines(), *legend.get_texts()):
            part.set_visible(False)
    canvas.draw()
    curve = np.array(canvas.buffer_rgba())[..., 0] < 128

    marks, left = np.zeros(curve.shape, np.uint8), int(random.uniform(0.2, 0.7) * curve.shape[1])
    brushed = ndimage.binary_dilation(curve, iterations=2) if random.random() < 0.5 else curve
    marks[:, left : left + 30], marks[-12:-8, 50:-50] = brushed[:, left : left + 30], 2
    truth = np.where(marks, marks, 2 - curve).astype(np.uint8)
    return Case(str(seed), np.asarray(Image.open(saved)), marks, truth)


@click.command()
@click.option("--count", default=60)
@click.option("--seed", default=1000, help="The first. The limits were chosen on those below 100.")
def main(count: int, seed: int) -> None:
    cases = [plotted(seed + number) for number in range(count)]

    def row(name: str, kind: Callable[[Case], Prompts]) -> list[str]:
        scores = np.array([with_and_without(case, kind(case)) for case in cases])
        means, below = scores.mean(axis=0), np.count_nonzero(scores < 0.9, axis=0)
        return [name, "{:.2f} ({:.2f})".format(*means), "{} ({})".format(*below)]

    rows = [row("Strokes", strokes), row("A click", one_click)]
    print_table(["From (without the rules)", "IoU", f"Below 0.9, of {count}"], rows)


if __name__ == "__main__":
    main()
