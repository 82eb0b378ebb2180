"""Arrays to pictures. Nothing here opens a file."""
