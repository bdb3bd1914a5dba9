"""Training a duellist."""
