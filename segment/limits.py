"""The largest inputs that are accepted."""

MAX_PIXELS = 250_000_000
"""Pixels in a photo, or voxels in a stack."""

MAX_SEGMENTS = 2_000
"""Labels in one set of marks."""

MAX_UNMARKED_SEGMENTS = 100
"""Segments asked for without marks."""
