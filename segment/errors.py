"""Errors whose message is meant for the user: one line that says what to do."""

import logging


class SegmentError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(SegmentError, ValueError):
    """An image, its marks or an option cannot be used."""


class ConvergenceError(SegmentError, RuntimeError):
    """The eigensolver did not reach its tolerance."""


def silence_libraries() -> None:
    """For our own processes: with no handler, logging would print decoders' remarks on stderr."""
    for library in ("tifffile", "imagecodecs"):
        logging.getLogger(library).addHandler(logging.NullHandler())
