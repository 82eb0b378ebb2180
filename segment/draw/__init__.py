"""A local page on which to paint strokes and watch the result."""
