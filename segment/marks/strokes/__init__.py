"""Finds the strokes in a painted file, and the paint of each."""
