"""What nets are scored on: fresh games for their fitness, and fixed ones to choose the champion."""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, field_validator

from sparring.core.options import Options
from sparring.core.seeds import derive
from sparring.games.snake import engine
from sparring.games.snake.engine import CELLS, LENGTH, MOVES, STATUS, WON, Board
from sparring.games.snake.evolved.play import Mind, play_trial
from sparring.games.snake.evolved.senses import Frame, new_notes
from sparring.games.snake.moves import MAX_SIDE, MIN_SIDE
from sparring.neat.net import Net
from sparring.neat.settings import Settings

SETTINGS = Settings(
    population=200,
    output_activation="identity",
    add_node=0.05,
    add_link=0.15,
    recurrent=0.1,
    species=6,
    stagnation=40,
)
"""Those that suit Snake."""

_PATIENCE = 6
"""A game is given up after this many moves a cell without a fruit."""
_HOPELESS = 0.5
"""A net that fills less of the first board than this is spared the others."""
_SLOWNESS = 0.5
"""What a win would lose by taking all the moves that the rules allow."""

Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]
Games = Annotated[int, Field(ge=1, le=100_000)]
Boards = Annotated[tuple[tuple[Side, Side, Games], ...], Field(min_length=1)]


class Trials(Options):
    frame: Frame = Field("head", description="Whether moves are turns, or directions on the board.")
    boards: Boards = Field(
        ((6, 6, 8), (8, 8, 4), (10, 10, 2)), description="The games that give a net its fitness."
    )
    held_out: Boards = Field(
        ((10, 10, 200), (14, 14, 8)), description="The games that choose the champion."
    )

    @field_validator("boards", "held_out", mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        words = value.replace(",", " ").split()
        found = [re.fullmatch(r"(\d+)[x×](\d+)(?::(\d+))?", word.lower()) for word in words]
        if not all(found):
            raise ValueError("write each board as WIDTHxHEIGHT:GAMES, as in 6x6:8,10x10:2")
        return [(each[1], each[2], each[3] or 1) for each in found if each]

    def fitness(self, net: Net, seed: int) -> float:
        return _score(net, self.boards, derive(seed, "fitness"))

    def judge(self, net: Net) -> float:
        return _score(net, self.held_out, derive(0, "held out"))


def _score(net: Net, boards: Boards, seed: int) -> float:
    """The mean worth of a game, from 0 to 1."""
    total = 0.0
    for width, height, games in boards:
        worth, fill = 0.0, 0.0
        for board in _games(net, width, height, games, seed):
            worth += _worth(board)
            fill += board.item(LENGTH) / board.item(CELLS)
        total += worth
        if fill < _HOPELESS * games:
            break
    return total / sum(games for _, _, games in boards)


def _games(net: Net, width: int, height: int, games: int, seed: int) -> Iterator[Board]:
    board = engine.new_board(width, height)
    mind = Mind(net, new_notes(board))
    for game in range(games):
        play_trial(board, mind, derive(seed, width, height, game), _PATIENCE)
        yield board


def _worth(board: Board) -> float:
    """Up to a half for filling the board, where the last cells count most; the rest for a win."""
    cells = board.item(CELLS)
    if board.item(STATUS) == WON:
        return 1 - _SLOWNESS * board.item(MOVES) / cells**2
    return 0.5 * (1 - math.sqrt(1 - board.item(LENGTH) / cells))
