"""A person's keys, which may come faster than the snake moves."""

from collections import deque

from sparring.games.snake.moves import Move

_AHEAD = 3


def steer(turns: deque[Move], key: Move, heading: Move) -> None:
    """Queue the key if it makes a turn, so that two quick ones make a U-turn and not a crash."""
    if len(turns) < _AHEAD and (key ^ (turns[-1] if turns else heading)) & 1:
        turns.append(key)
