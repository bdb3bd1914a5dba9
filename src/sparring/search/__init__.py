"""Bots for any game: random moves, minimax and Monte Carlo tree search."""
