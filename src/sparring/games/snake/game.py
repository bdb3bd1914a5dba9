"""Snake as the arena sees it. Numba is imported only once a game starts."""

import dataclasses
from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, ClassVar, TypeVar

import msgspec
from pydantic import Field

from sparring.core.contract import Figure, Game
from sparring.core.errors import SparringError
from sparring.core.grid import Cell, Grid
from sparring.core.options import Options
from sparring.core.outcome import Json
from sparring.core.seeds import derive
from sparring.games.snake.moves import LETTERS, MAX_SIDE, MIN_SIDE, MOVES, Move, as_move

if TYPE_CHECKING:
    from sparring.games.snake.state import SnakeState
    from sparring.games.snake.view import View

_GROUND = "#1c1d20"
_CELLS = {
    ".": Cell(background=_GROUND),
    "o": Cell("■", "#308b48", "#308b48"),
    "*": Cell("●", "#e43b34", _GROUND),
} | {head: Cell(head, _GROUND, "#8ae58e") for head in "^>v<"}
"""By the marks of `str(view)`."""

_T = TypeVar("_T")


class SnakeOptions(Options):
    width: int = Field(10, ge=MIN_SIDE, le=MAX_SIDE, description="The board's columns.")
    height: int = Field(10, ge=MIN_SIDE, le=MAX_SIDE, description="The board's rows.")


class _ViewJson(msgspec.Struct):
    width: int
    height: int
    body: list[int]
    heading: str
    fruit: int | None
    moves: int

    def view(self) -> "View":
        from sparring.games.snake.view import View

        return View.of(self.width, self.height, self.body, self.heading, self.fruit, self.moves)


class _PositionJson(_ViewJson):
    fruit_seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] = msgspec.field(name="luck")


class Snake(Game["View", Move]):
    """Eat fruit until the snake fills the board, and never hit a wall or the body."""

    name = "snake"
    rules_version = 1
    players = range(1, 2)
    Options = SnakeOptions
    bots: ClassVar[Mapping[str, str]] = {
        "random": "sparring.games.snake.bots.simple:Random",
        "greedy": "sparring.games.snake.bots.simple:Greedy",
        "safe": "sparring.games.snake.bots.safe:Safe",
        "hamiltonian": "sparring.games.snake.bots.touring:Hamiltonian",
        "zigzag": "sparring.games.snake.bots.touring:Zigzag",
        "shortcut": "sparring.games.snake.bots.touring:Shortcut",
        "celltree": "sparring.games.snake.bots.celltree:CellTree",
        "neat": "sparring.games.snake.bots.neat:Neat",
    }
    bot_files: ClassVar[Mapping[str, str]] = {".json": "neat"}
    encoder = "sparring.games.snake.encoder:SnakeEncoder"
    reviewer = "sparring.games.snake.review:SnakeReviewer"
    agent = "sparring.games.snake.learn.agent:SnakeAgent"
    commands = "sparring.games.snake.cli:app"
    web = "sparring.games.snake.web.adapter:SnakeAdapter"
    terminal = "sparring.games.snake.cli.terminal:play"
    starter = "sparring.games.snake.bots.starter"
    measure = "score"
    options: SnakeOptions

    def setup(self, seed: int, players: int) -> Json:
        """The first view, and as `luck` the seed from which the rules draw all further fruit."""
        from sparring.games.snake import engine
        from sparring.games.snake.view import View

        board = engine.new_board(self.options.width, self.options.height)
        fruit_seed = derive(seed, "luck")
        engine.reset(board, fruit_seed)
        return {**self.view_to_json(View(board)), "luck": fruit_seed}

    def start(self, position: Json) -> "SnakeState":
        from sparring.games.snake.state import SnakeState

        checked = _converted(position, _PositionJson, "position")
        if checked.fruit is None:
            raise SparringError("This is not a Snake position: it has no fruit.")
        return SnakeState(checked.view(), checked.fruit_seed)

    def legal_moves(self, view: "View") -> Sequence[Move]:
        """Fatal ones too. Reversing is left out, as it only keeps the heading."""
        return [move for move in MOVES if move != view.heading ^ 2]

    def sample_state(self, view: "View", rng: Random) -> "SnakeState":
        from sparring.games.snake.state import SnakeState

        return SnakeState(view, rng.getrandbits(63))

    def grid(self, view: "View") -> Grid:
        rows = [[_CELLS[mark] for mark in row] for row in str(view).splitlines()]
        for move in self.legal_moves(view):
            if (cell := view.neighbour(view.head, move)) is not None:
                y, x = divmod(cell, view.width)
                rows[y][x] = dataclasses.replace(rows[y][x], move=move)
        return rows

    def random_move(self, view: "View", rng: Random) -> Move:
        """One that does not end the game, while there is any."""
        return rng.choice(view.safe_moves() or MOVES)

    def view_to_json(self, view: "View") -> Json:
        return {
            "width": view.width,
            "height": view.height,
            "body": view.body,
            "heading": LETTERS[view.heading],
            "fruit": view.fruit,
            "moves": view.moves,
        }

    def view_from_json(self, data: Json) -> "View":
        return _converted(data, _ViewJson, "view").view()

    def move_to_json(self, move: Move) -> Json:
        return LETTERS[move]

    def move_from_json(self, data: Json) -> Move:
        return as_move(data)

    def summarize(self, figures: Mapping[str, Figure]) -> Mapping[str, float]:
        score = figures["score"]
        return {
            "stalled": round(figures["stalled"].total),
            "mean_score": score.mean,
            "best": round(score.most),
            "worst": round(score.least),
            "mean_moves": figures["moves"].mean,
        }


def _converted(data: Json, kind: type[_T], what: str) -> _T:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise SparringError(f"This is not a Snake {what}: {error}.") from None
