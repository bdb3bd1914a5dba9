"""The bot: senses, and a small state machine for each part of the body."""

from sparring.games.duel.brain.brain import Brain, warm_up

__all__ = ["Brain", "warm_up"]
