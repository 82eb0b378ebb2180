"""Pixels to graphs, in any number of dimensions."""
