"""A result as named files: labels, pictures and the report."""
