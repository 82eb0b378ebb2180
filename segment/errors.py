"""Errors whose message is meant for the user: one line that says what to do."""


class SegmentError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(SegmentError, ValueError):
    """An image, its marks or an option cannot be used."""


class ConvergenceError(SegmentError, RuntimeError):
    """The eigensolver did not reach its tolerance."""
