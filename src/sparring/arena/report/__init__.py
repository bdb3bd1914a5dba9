"""A run as a page to publish."""
