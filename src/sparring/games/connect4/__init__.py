"""Connect 4: the rules, the solver and bots."""

from sparring.games.connect4.position import Position

__all__ = ["Position"]
