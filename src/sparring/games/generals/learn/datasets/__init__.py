"""Recorded games to learn from: their sources, the file that holds them, and checks of it."""
