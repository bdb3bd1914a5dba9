"""Processes that run tasks, and their supervision."""
