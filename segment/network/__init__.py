"""A small network that revises the coarse posterior of a picture."""
