"""From pixels to graphs, and from a coarse partition back to full size."""
