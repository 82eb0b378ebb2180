"""Two small networks: one finds a picture's outlines, and one revises its posterior."""
