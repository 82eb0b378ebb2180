"""From labels to separate objects, and their measurements."""
