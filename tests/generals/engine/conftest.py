from random import Random

import pytest

from sparring.games.generals import Board, generate


@pytest.fixture(scope="session")
def wander():
    """Plays at random on a small map. Yields the board, and the moves about to be made on it."""

    def wander(seed, players=2, turns=300, **rules):
        rng = Random(seed)
        board = Board(generate(seed, players, width=7, height=6, **rules))
        while board.turn < turns and not board.over:
            choices = (board.view(player).legal_moves(halves=True) for player in range(players))
            moves = [rng.choice(legal) if legal else None for legal in choices]
            yield board, moves
            board.step(moves)

    return wander
