"""The table of methods. `--help` loads this, so a solver is named here and imported on use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """Attributes:
    solver: As "module:class". It follows `solvers.Solver`.
    options: The fields of `Options` that it uses, besides `segments`, `mu` and `tol`.
    takes_volumes: Else 2-D pictures only.
    multiscale: Else it solves on all pixels at once, as all do with `full_resolution`.
    most_pixels_at_once: The limit on such a solve.
    model_bytes: The memory that it needs whatever the image.
    """

    solver: str
    options: tuple[str, ...] = ()
    takes_volumes: bool = False
    multiscale: bool = True
    most_pixels_at_once: int = 26_000_000
    model_bytes: int = 0


METHODS = {
    "color": Method(
        "segment.solvers.color:ColorSolver", ("appearance", "full_resolution"), takes_volumes=True
    ),
    "paper": Method(
        "segment.solvers.paper:PaperSolver", multiscale=False, most_pixels_at_once=13_000_000
    ),
    "learned": Method(
        "segment.solvers.learned:LearnedSolver",
        ("appearance", "full_resolution", "model"),
        model_bytes=1_000_000_000,
    ),
}
FIND_ALL = Method("segment.solvers.classifier:ClassifierSolver", takes_volumes=True)
