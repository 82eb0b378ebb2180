"""Each export, written from one model of annotations."""
