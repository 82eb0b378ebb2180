"""Sources of per-pixel probabilities. Each has `fit` and `predict`: see `source.py`."""
