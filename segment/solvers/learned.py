"""The colour method, with a pretrained network's patch features as further evidence."""

from segment.evidence.patches import PatchEvidence
from segment.multiscale.coarse import Model
from segment.parameters import LEARNED
from segment.solvers.color import ColorSolver


class LearnedSolver(ColorSolver):
    def _build_model(self) -> Model:
        patches = PatchEvidence(self._graph, self._options.model)
        return Model(LEARNED, (patches,), patches.contrast(), patches.nearest_neighbours())
