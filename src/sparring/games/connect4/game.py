"""Connect 4 as the arena sees it. A view is the whole `Position`, and a move is a column."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

import msgspec
from pydantic import ConfigDict, Field, model_validator

from sparring.core.contract import Game, State
from sparring.core.errors import SparringError
from sparring.core.grid import Cell, Grid
from sparring.core.options import Options
from sparring.core.outcome import Json, Outcome
from sparring.core.seeds import derive
from sparring.games.connect4.position import Position, as_column

STONES = {None: ("·", "#f4f4f2"), 0: ("●", "#d4500f"), 1: ("●", "#f2d53c")}
"""By player: the mark and the colour of a cell."""
FRAME = "#1c4f9c"


class Connect4Options(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    width: int = Field(7, ge=1, le=32, description="The board's columns.")
    height: int = Field(6, ge=1, le=63, description="The board's rows.")
    opening: int = Field(
        4, ge=0, le=20, description="The random moves that are made before the players take over."
    )
    moves: str = Field("", description="A fixed opening, such as 4453, in place of a random one.")

    @model_validator(mode="after")
    def _playable(self) -> Self:
        try:
            if Position(self.moves, self.width, self.height).is_over:
                raise ValueError("the game is over after those moves")
        except SparringError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return self


class _PositionJson(msgspec.Struct):
    width: int
    height: int
    moves: list[int]


class Connect4State(State[Position, int]):
    def __init__(self, position: Position, forfeited: frozenset[int] = frozenset()) -> None:
        self.position, self._forfeited = position, forfeited

    @property
    def to_move(self) -> Sequence[int]:
        return () if self._forfeited or self.position.is_over else (self.position.to_move,)

    @property
    def outcome(self) -> Outcome | None:
        if self.to_move:
            return None
        if len(self._forfeited) == 2:
            return Outcome("forfeit", (0.0, 0.0), (1, 1), ({}, {}))
        if self._forfeited:
            return Outcome.ranking("forfeit", [seat not in self._forfeited for seat in range(2)])
        winner = self.position.winner
        reason = "full board" if winner is None else "four in a row"
        return Outcome.ranking(reason, [seat == winner for seat in range(2)])

    def view(self, seat: int) -> Position:
        return self.position

    def play(self, moves: Sequence[int]) -> None:
        if not self.to_move:
            raise SparringError("The game is over.")
        (column,) = moves
        self.position = self.position.play(column)

    def forfeit(self, seat: int) -> None:
        if not self.position.is_over:
            self._forfeited |= {seat}

    def copy(self) -> Self:
        return type(self)(self.position, self._forfeited)


class Connect4(Game[Position, int]):
    """Drop stones into columns, and be the first to have four in a line."""

    name = "connect4"
    rules_version = 1
    players = range(2, 3)
    Options = Connect4Options
    bots: ClassVar[Mapping[str, str]] = {
        "minimax": "sparring.games.connect4.bots.minimax:Minimax",
        "mcts": "sparring.games.connect4.bots.mcts:Mcts",
        "alphazero": "sparring.games.connect4.bots.alphazero:AlphaZero",
        "perfect": "sparring.games.connect4.bots.perfect:Perfect",
    }
    encoder = "sparring.games.connect4.encoder:Connect4Encoder"
    reviewer = "sparring.games.connect4.review:Connect4Reviewer"
    agent = "sparring.games.connect4.learn.agent:Connect4Agent"
    commands = "sparring.games.connect4.cli:app"
    web = "sparring.games.connect4.web.adapter:Connect4Adapter"
    terminal = "sparring.games.connect4.cli.terminal:play"
    starter = "sparring.games.connect4.bots.starter"
    options: Connect4Options

    def setup(self, seed: int, players: int) -> Json:
        options = self.options
        position = Position(options.moves, options.width, options.height)
        if not position.moves:
            position = random_opening(position, options.opening, Random(derive(seed, "opening")))
        return {"width": position.width, "height": position.height, "moves": list(position.moves)}

    def start(self, position: Json) -> Connect4State:
        return Connect4State(self.view_from_json(position))

    def legal_moves(self, view: Position) -> Sequence[int]:
        return view.legal_moves()

    def sample_state(self, view: Position, rng: Random) -> Connect4State:
        return Connect4State(view)

    def grid(self, view: Position) -> Grid:
        moves = {column: column for column in view.legal_moves()}
        return [
            [Cell(*STONES[stone], FRAME, moves.get(x)) for x, stone in enumerate(row, 1)]
            for row in view.grid
        ]

    def view_to_json(self, view: Position) -> Json:
        return {
            "width": view.width,
            "height": view.height,
            "moves": list(view.moves),
            "to_move": view.to_move,
            "grid": view.grid,
            "legal_moves": view.legal_moves(),
        }

    def view_from_json(self, data: Json) -> Position:
        try:
            checked = msgspec.convert(data, _PositionJson)
        except msgspec.ValidationError as error:
            raise SparringError(f"This is not a Connect 4 position: {error}.") from None
        return Position(checked.moves, checked.width, checked.height)

    def move_from_json(self, data: Json) -> int:
        return as_column(data)


def random_opening(position: Position, plies: int, rng: Random) -> Position:
    """Up to `plies` random moves, none of which ends the game or lets the next move win it."""
    for _ in range(plies):
        children = map(position.play, position.legal_moves())
        quiet = [child for child in children if not (child.is_over or child.winning_moves())]
        if not quiet:
            break
        position = rng.choice(quiet)
    return position
