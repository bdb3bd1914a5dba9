"""What a game provides, and what a bot may count on. The arena knows nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, TypeVar

from sparring.core.files import replacing
from sparring.core.options import Options

if TYPE_CHECKING:
    from sparring.core.overlay import Overlay
    from sparring.core.records import Record

Json: TypeAlias = Any
ViewT = TypeVar("ViewT")
MoveT = TypeVar("MoveT")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ended. Each tuple has one entry a seat."""

    reason: str
    scores: tuple[float, ...]
    """1 for a win, 0.5 for a draw, 0 for a loss."""
    places: tuple[int, ...]
    """1 is best. Teammates and tied players share a place."""
    stats: tuple[Mapping[str, float], ...]
    """The game's own figures, such as the land held at the end."""


@dataclass(frozen=True, slots=True)
class Seat:
    """What a bot is told as a game starts."""

    index: int
    players: int
    seed: int
    """For the bot's own randomness. It says nothing about the map."""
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
        """The thought behind the last move. Called only while someone is watching."""
        return None


class State(ABC, Generic[ViewT, MoveT]):
    """A game in progress. Only the referee holds one."""

    @property
    @abstractmethod
    def to_move(self) -> Sequence[int]:
        """The seats that move now. Empty once the game is over."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """None while the game goes on."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """What `seat` may know. It shares nothing with the state, and never changes."""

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
    """A set of rules with its options chosen. Register the class under `sparring.games`."""

    name: ClassVar[str]
    rules_version: ClassVar[int]
    """Goes up whenever the same moves could give another result."""
    players: ClassVar[range]
    Options: ClassVar[type[Options]] = Options
    bots: ClassVar[Mapping[str, str]]
    """Built-in bots, from name to `module:Class`. Each is imported when it is asked for."""
    bot_files: ClassVar[Mapping[str, str]] = {}
    """From a suffix such as `.onnx` to the built-in bot that takes it as its option `file`."""
    bot_protocols: ClassVar[Mapping[str, str]] = {}
    """From the prefix of `prefix:COMMAND` to the `module:Class` of an `arena.programs.Program`."""
    starter: ClassVar[str | None] = None
    """The module whose source `sparring new` writes out, in place of a bot that moves at random."""
    measure: ClassVar[str | None] = None
    """The stat that bots are compared by in one-player games, in place of the score."""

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

    @abstractmethod
    def random_move(self, view: ViewT, rng: Random) -> MoveT:
        """Any legal move."""

    @abstractmethod
    def view_to_json(self, view: ViewT) -> Json: ...

    @abstractmethod
    def view_from_json(self, data: Json) -> ViewT: ...

    @abstractmethod
    def move_to_json(self, move: MoveT) -> Json: ...

    @abstractmethod
    def move_from_json(self, data: Json) -> MoveT:
        """Raises `MalformedMoveError`."""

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
