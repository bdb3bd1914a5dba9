"""Connect 4 in the browser app."""
