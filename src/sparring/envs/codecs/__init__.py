"""A module a game."""
