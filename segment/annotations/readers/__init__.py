"""Each format's annotations of one photo, as marked objects."""
