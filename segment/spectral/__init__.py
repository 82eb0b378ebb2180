"""FAST-GE-2.0 and the random walk on any graph. Nothing here knows about pixels."""
