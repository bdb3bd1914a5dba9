"""What a game provides, and what a bot may count on. The arena knows nothing else."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

from sparring.core.errors import MissingPartError
from sparring.core.files import replacing
from sparring.core.options import Options
from sparring.core.outcome import Json, Outcome

if TYPE_CHECKING:
    from sparring.core.grid import Grid
    from sparring.core.overlay import Overlay
    from sparring.core.records import Record

ViewT = TypeVar("ViewT")
MoveT = TypeVar("MoveT")


@dataclass(frozen=True, slots=True)
class Seat:
    """What a bot is told as a game starts."""

    index: int
    """The number of the bot's seat, from 0."""
    players: int
    """The number of seats in the game."""
    seed: int
    """A seed for the bot's own randomness. It says nothing about the map."""
    move_time: float | None = None
    """The seconds allowed for each move, if there is a limit."""


@dataclass(frozen=True, slots=True)
class Figure:
    """One of `Outcome.stats`, over all the games of one bot."""

    mean: float
    total: float
    least: float
    most: float


class Bot(ABC, Generic[ViewT, MoveT]):
    """A player. Any class with `act`, or a plain function of the view, serves as well.

    One instance plays many games, one after another. A bot with settings names an `Options`
    subclass in a class attribute `Options`, and its constructor takes an instance of that.
    """

    def start(self, seat: Seat) -> None:
        """Called before each game."""

    @abstractmethod
    def act(self, view: ViewT) -> MoveT:
        """Choose a move."""

    def finish(self, outcome: Outcome) -> None:
        """Called after each game."""

    def overlay(self) -> "Overlay | None":
        """Return the reasoning behind the last move. It is called only while someone watches."""
        return None


class State(ABC, Generic[ViewT, MoveT]):
    """A game in progress. Only the referee holds one."""

    @property
    @abstractmethod
    def to_move(self) -> Sequence[int]:
        """The seats that move now: several if moves are simultaneous, and none after the end."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """How the game ended, or None while it goes on."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """Return what `seat` may know. A view shares nothing with the state, and never changes."""

    @abstractmethod
    def play(self, moves: Sequence[MoveT]) -> None:
        """Take one step, given a move for each seat of `to_move`, in that order.

        Raises `IllegalMoveError`, with nothing changed, where the rules punish such a move.
        """

    @abstractmethod
    def forfeit(self, seat: int) -> None:
        """Put `seat` out of the game. Read `to_move` again afterwards.

        Seats that forfeit in the same step do so one after another, even if the first one ended
        the game.
        """

    def copy(self) -> Self:
        """Return an independent copy. The default is a deep copy; a quicker one helps searches."""
        return copy.deepcopy(self)

    def why_discarded(self, seat: int, move: MoveT) -> str:
        """Why `play` would now ignore this move of `seat`, with no error. Empty if it would not.

        `sparring check` asks it of every move but a wait, which in JSON is `null` or `[]`.
        """
        return ""

    def fast_forward(self, bot: object) -> str:
        """Let a built-in bot play a stretch of a one-player game in one call, if it is able to.

        The moves must be those that its `act` would have chosen. They are returned as in
        `Record.steps`, a letter each; none means that the game is over or goes on step by step.
        """
        return ""


class Game(ABC, Generic[ViewT, MoveT]):
    """A set of rules with its options chosen.

    Name its file as a GAME, or register the class under the entry point `sparring.games`. Heavier
    parts are named as `module:name`, and imported only when they are needed.
    """

    name: ClassVar[str]
    """The name under which its runs are stored."""
    rules_version: ClassVar[int]
    """Raise this whenever the same moves could give another result."""
    players: ClassVar[range]
    """The numbers of players that it allows."""
    Options: ClassVar[type[Options]] = Options
    """A subclass of `Options`, for `--set KEY=VALUE`. The values are in `self.options`."""
    bots: ClassVar[Mapping[str, Any]] = {}
    """Its own bots by name, each a class or `module:Class`. One replaces a generic namesake."""
    encoder: ClassVar[Any] = None
    """An `Encoder` class, or `module:Class`."""
    reviewer: ClassVar[Any] = None
    """A `Reviewer` class, or `module:Class`, that says why a game was lost."""
    agent: ClassVar[str | None] = None
    """A subclass of `sparring.learn.agent.Agent`, with its own nets and defaults for training."""
    commands: ClassVar[str | None] = None
    """A `typer.Typer` with the commands of `sparring GAME`."""
    web: ClassVar[str | None] = None
    """A `WebAdapter` class, for a richer page than `grid` gives."""
    terminal: ClassVar[str | None] = None
    """A function that plays it in the terminal, in place of the one that draws `grid`."""
    bot_files: ClassVar[Mapping[str, str]] = {}
    """From a suffix such as `.onnx` to the built-in bot that takes it as its option `file`."""
    bot_protocols: ClassVar[Mapping[str, str]] = {}
    """From the prefix of `prefix:COMMAND` to the `module:Class` of a `Program`. A folder with a
    `run.sh` speaks the first, or else JSON lines."""
    starter: ClassVar[str | None] = None
    """The module whose source `sparring new` writes out, in place of a bot that moves at random."""
    kernels: ClassVar[str | None] = None
    """A module that imports the kernels of its rules, to compile them beside those of the bots."""
    measure: ClassVar[str | None] = None
    """The key of `Outcome.stats` that compares bots in a one-player game. More is better."""

    def __init__(self, options: Any = None) -> None:
        self.options = self.Options() if options is None else options

    def sides(self, players: int) -> Sequence[int]:
        """The side of each seat; teammates share one. Raises `UsageError` for a bad count."""
        return range(players)

    @abstractmethod
    def setup(self, seed: int, players: int) -> Json:
        """Draw a starting position. It holds all that `start` needs, options included."""

    @abstractmethod
    def start(self, position: Json) -> State[ViewT, MoveT]:
        """Begin a game from a position that `setup` made, in this release or an earlier one."""

    def legal_moves(self, view: ViewT) -> Sequence[MoveT]:
        """Optional: every move that the seat with this view may make, if it is to move."""
        raise MissingPartError(self.name, "legal_moves")

    def sample_state(self, view: ViewT, rng: Random) -> State[ViewT, MoveT]:
        """Optional: a new state that agrees with the view. `rng` draws whatever is hidden."""
        raise MissingPartError(self.name, "sample_state")

    def evaluate(self, view: ViewT) -> float:
        """Optional: how well the seat with this view stands, from -1 to 1, for `minimax`."""
        raise MissingPartError(self.name, "evaluate")

    def grid(self, view: ViewT) -> "Grid":
        """Optional: a picture of the view, as rows of `Cell`s."""
        raise MissingPartError(self.name, "grid")

    @classmethod
    def has(cls, part: str) -> bool:
        """Whether the game gives one of the optional parts."""
        return getattr(cls, part) is not getattr(Game, part)

    def random_move(self, view: ViewT, rng: Random) -> MoveT:
        """Any legal move. A game without `legal_moves` must override this."""
        return rng.choice(self.legal_moves(view))

    def view_to_json(self, view: ViewT) -> Json:
        """Turn a view into JSON. Override it only if views are not JSON themselves."""
        return view

    def view_from_json(self, data: Json) -> ViewT:
        """Turn JSON back into a view. It is the inverse of `view_to_json`."""
        return cast(ViewT, data)

    def move_to_json(self, move: MoveT) -> Json:
        """Turn a move into JSON. Override it only if moves are not JSON themselves."""
        return move

    @abstractmethod
    def move_from_json(self, data: Json) -> MoveT:
        """Turn JSON into a move, or raise `MalformedMoveError` if it is no move of this game."""

    def check_move(self, answer: Any) -> MoveT:
        """The move that a Python bot's answer stands for. Raises `MalformedMoveError`."""
        return self.move_from_json(answer)

    def summarize(self, figures: Mapping[str, Figure]) -> Mapping[str, float]:
        """The `stats` that a run reports for one bot."""
        return {name: figure.mean for name, figure in figures.items()}

    def export(self, record: "Record", names: Sequence[str], stem: Path) -> None:
        """Save a game in its usual replay format, at `stem` with that format's suffix."""
        with replacing(stem.with_suffix(".json")) as file:
            file.write(record.to_json())
