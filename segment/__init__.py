"""Cut a picture into regions from a few painted strokes."""

from importlib import import_module
from typing import TYPE_CHECKING

from segment.errors import ConvergenceError, InputError, SegmentError
from segment.options import Options

if TYPE_CHECKING:
    from segment.graphs import cluster_graph
    from segment.pipeline import Segmenter, segment_image
    from segment.result import Segmentation

__version__ = "0.2.0"
__all__ = [
    "ConvergenceError",
    "InputError",
    "Options",
    "SegmentError",
    "Segmentation",
    "Segmenter",
    "cluster_graph",
    "segment_image",
]

# Loaded on first use, so that `segment --help` does not wait for scipy.
_MODULES = {
    "Segmentation": "result",
    "Segmenter": "pipeline",
    "cluster_graph": "graphs",
    "segment_image": "pipeline",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'segment' has no attribute {name!r}")
    return getattr(import_module(f"segment.{_MODULES[name]}"), name)
