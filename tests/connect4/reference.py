"""Connect 4 on a grid of lists, with a plain search: slow, and too simple to share a bug."""

import functools

from sparring.games.connect4 import Position


def lines(width, height):
    for x in range(width):
        for y in range(height):
            for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
                if x + 3 * dx < width and 0 <= y + 3 * dy < height:
                    yield [(x + i * dx, y + i * dy) for i in range(4)]


def winner(position):
    grid = position.grid
    for line in lines(position.width, position.height):
        if len(stones := {grid[y][x] for x, y in line}) == 1 and None not in stones:
            return stones.pop()
    return None


@functools.cache
def score(position):
    if position.winner is not None:
        return -(1 + position.empty // 2)
    return max((-score(position.play(move)) for move in position.legal_moves()), default=0)


def random_position(rng, empty, width=7, height=6):
    """One whose game goes on, and has had no win on offer, with that many cells left."""
    while True:
        position = Position("", width, height)
        while position.empty > empty:
            children = [position.play(move) for move in position.legal_moves()]
            if not (quiet := [c for c in children if not (c.is_over or c.winning_moves())]):
                break
            position = rng.choice(quiet)
        else:
            return position
