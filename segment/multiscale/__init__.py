"""The coarse solve, the narrow bands that carry it to full size, and their parameters."""
