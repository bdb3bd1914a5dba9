"""A net's fitness, on fresh games, and its validation score, on fixed ones."""

import math
import re
from typing import Annotated, Any

from pydantic import Field, field_validator

from sparring.core.kernels import kernel
from sparring.core.options import Options
from sparring.core.seeds import derive
from sparring.games.snake import engine
from sparring.games.snake.bots.neat import NetMemory, choose
from sparring.games.snake.engine import CELLS, LENGTH, MOVES, PLAYING, STATUS, WON, Board
from sparring.games.snake.kit.features import MOVE_NAMES, Frame, input_names, new_workspace
from sparring.games.snake.moves import MAX_SIDE, MIN_SIDE
from sparring.neat.net import Net, reset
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
_LEAST_FILL = 0.5
"""A net that fills less of the first board than this is spared the others."""
_TIME_PENALTY = 0.5
"""What a win would lose by taking all the moves that the rules allow."""

Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]
Games = Annotated[int, Field(ge=1, le=100_000)]
Boards = Annotated[tuple[tuple[Side, Side, Games], ...], Field(min_length=1)]


class Evaluation(Options):
    frame: Frame = Field("head", description="Whether moves are turns, or directions on the board.")
    boards: Boards = Field(
        ((6, 6, 8), (8, 8, 4), (10, 10, 2)), description="The games that give a net its fitness."
    )
    held_out: Boards = Field(
        ((10, 10, 200), (14, 14, 8)), description="The validation games, which pick the champion."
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

    @property
    def shape(self) -> tuple[int, int]:
        """A net's inputs and outputs."""
        return len(input_names(self.frame)), len(MOVE_NAMES[self.frame])

    def fitness(self, net: Net, seed: int) -> float:
        return _score(net, self.boards, derive(seed, "fitness"))

    def validation_score(self, net: Net) -> float:
        return _score(net, self.held_out, derive(0, "held out"))


def _score(net: Net, boards: Boards, seed: int) -> float:
    """The mean score of a game, from 0 to 1."""
    total = 0.0
    for width, height, games in boards:
        board, score, fill = engine.new_board(width, height), 0.0, 0.0
        memory = NetMemory(net, new_workspace(board))
        for game in range(games):
            _play(board, memory, derive(seed, width, height, game), _PATIENCE)
            score += _game_score(board)
            fill += board.item(LENGTH) / board.item(CELLS)
        total += score
        if fill < _LEAST_FILL * games:
            break
    return total / sum(games for _, _, games in boards)


@kernel
def _play(board: Board, memory: NetMemory, fruit_seed: int, patience: int) -> None:
    """Play a new game, but leave it `PLAYING` after `patience` moves a cell without a fruit."""
    engine.reset(board, fruit_seed)
    reset(memory.net)
    length, deadline = 0, 1
    while board[STATUS] == PLAYING and board[MOVES] < deadline:
        engine.step(board, choose(board, memory), fruit_seed)
        if board[LENGTH] != length:
            length, deadline = board[LENGTH], board[MOVES] + patience * board[CELLS]


def _game_score(board: Board) -> float:
    """Up to a half for filling the board, where the last cells count most; the rest for a win."""
    cells = board.item(CELLS)
    if board.item(STATUS) == WON:
        return 1 - _TIME_PENALTY * board.item(MOVES) / cells**2
    return 0.5 * (1 - math.sqrt(1 - board.item(LENGTH) / cells))
