"""Games between bots, so that the models know more ways of playing than people's duels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sparring.core.contract import Seat
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.bots.metrics import Metrics
from sparring.games.generals.bots.partners.styles import (
    Builder,
    CityTaker,
    Expander,
    Rusher,
    Turtle,
)
from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.replays import Replay

_BOTS = (Rusher, Turtle, Expander, CityTaker, Builder, Planner, Planner, Metrics)
_SETTINGS: tuple[dict[str, Any], ...] = (
    *[{"players": 2}] * 5,
    {"players": 2, "rules": "competition"},
    {"players": 4, "teams": [1, 1, 2, 2]},
    {"players": 5},
    {"players": 8},
)
_LONGEST = 1000


def simulate(games: int, rng: np.random.Generator) -> Iterator[Replay]:
    """On generated maps. If a game goes on too long, all but the largest army resign."""
    for game in range(games):
        scenario = maps.generate(int(rng.integers(1 << 62)), **_SETTINGS[game % len(_SETTINGS)])
        bots = [_BOTS[index]() for index in rng.integers(len(_BOTS), size=scenario.players)]
        for index, bot in enumerate(bots):
            bot.start(Seat(index=index, players=len(bots), seed=int(rng.integers(1 << 31))))
        board, rows = Board(scenario), []
        while not board.over and board.turn < _LONGEST:
            living = zip(bots, board.alive, strict=True)
            moves = [
                bot.act(board.view(i)) if alive else None for i, (bot, alive) in enumerate(living)
            ]
            rows += [(index, *move, board.turn) for index, move in enumerate(moves) if move]
            board.step(moves)
        losers = np.flatnonzero(
            board.alive & (board.teams != board.teams[board.total_army.argmax()])
        )
        yield Replay(
            scenario=scenario,
            names=[type(bot).__name__ for bot in bots],
            moves=np.array(rows, np.int32),
            afks=np.array([(loser, board.turn) for loser in losers], np.int32),
        )
