"""Files to prompts: painted strokes, label images and points."""
