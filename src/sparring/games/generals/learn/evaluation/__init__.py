"""Evaluating any bot: against recorded games, on puzzles, and in play."""
