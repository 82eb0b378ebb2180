"""Trains the network that revises the coarse posterior, on none of the benchmark sets."""
