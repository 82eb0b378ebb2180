"""Image formats, file names and safe writes."""
