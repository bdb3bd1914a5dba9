"""Games between bots, so that the models know more ways of playing than people's."""

from collections.abc import Iterator

import numpy as np

from sparring.core.contract import Seat
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.bots.partners.styles import CityTaker, Expander, Rusher, Turtle
from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.replays import Replay

_PARTNERS = (Rusher, Turtle, Expander, CityTaker)
_PLANNER_EVERY = 5
"""It thinks far longer than a partner, so it has a seat in only some of the games."""
_LONGEST = 1500


def simulate(games: int, rng: np.random.Generator) -> Iterator[Replay]:
    """On generated maps. If a game goes on too long, the smaller army resigns."""
    for game in range(1, games + 1):
        scenario = maps.generate(int(rng.integers(1 << 62)))
        first, second = (_PARTNERS[index]() for index in rng.integers(len(_PARTNERS), size=2))
        bots = [Planner() if game % _PLANNER_EVERY == 0 else first, second]
        for index, bot in enumerate(bots):
            bot.start(Seat(index=index, players=2, seed=int(rng.integers(1 << 31))))
        board, rows = Board(scenario), []
        while not board.over and board.turn < _LONGEST:
            moves = [bot.act(board.view(index)) for index, bot in enumerate(bots)]
            rows += [(index, *move, board.turn) for index, move in enumerate(moves) if move]
            board.step(moves)
        afks = [] if board.over else [(board.total_army.argmin(), board.turn)]
        yield Replay(
            scenario=scenario,
            names=[type(bot).__name__ for bot in bots],
            moves=np.array(rows, np.int32),
            afks=np.array(afks, np.int32),
        )
