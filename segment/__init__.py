"""Cut a picture into regions from a few painted strokes."""

from importlib import import_module
from typing import TYPE_CHECKING

from segment.errors import ConvergenceError, InputError, SegmentError
from segment.options import Options

if TYPE_CHECKING:
    from segment.classifier import Classifier, Example
    from segment.graphs import cluster_graph
    from segment.matting import Matte, matte
    from segment.pipeline import Segmenter, segment_image
    from segment.result import Segmentation

__version__ = "0.8.0"
__all__ = [
    "Classifier",
    "ConvergenceError",
    "Example",
    "InputError",
    "Matte",
    "Options",
    "SegmentError",
    "Segmentation",
    "Segmenter",
    "cluster_graph",
    "matte",
    "segment_image",
]

# Loaded on first use, so that `segment --help` does not wait for scipy.
_MODULES = {
    "Classifier": "classifier",
    "Example": "classifier",
    "Matte": "matting",
    "Segmentation": "result",
    "Segmenter": "pipeline",
    "cluster_graph": "graphs",
    "matte": "matting",
    "segment_image": "pipeline",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'segment' has no attribute {name!r}")
    return getattr(import_module(f"segment.{_MODULES[name]}"), name)
