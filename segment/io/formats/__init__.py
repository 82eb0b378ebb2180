"""One module for each family of image formats."""
