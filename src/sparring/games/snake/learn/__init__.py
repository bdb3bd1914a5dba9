"""Evolving a player."""
