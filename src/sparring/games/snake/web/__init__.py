"""Snake in the browser app."""
