"""What the app needs of a game: a `Stage`, its games in progress and its finished ones.

The classes here serve any game through the core contract alone, a step whenever everybody has
moved. A game with a beat or a large board overrides them, as `sparring.games.generals.web` does.
"""

import copy
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import msgspec
from fastapi import APIRouter

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Game
from sparring.core.errors import IllegalMoveError, SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.core.records import Record, encode
from sparring.core.registry import game_class, load_game, resolve

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Pick:
    label: str
    options: Mapping[str, object] = field(default_factory=dict)
    """The game's options that it stands for. A page names the pick, never an option."""


class Match:
    """A game in progress."""

    def __init__(self, game: Game[Any, Any], position: Json) -> None:
        self.game, self._position, self._state = game, position, game.start(position)
        self._steps: list[list[Json]] = []
        self._forfeits: list[tuple[int, int]] = []
        self._offers: dict[int, Any] = {}

    @property
    def step(self) -> int:
        return len(self._steps)

    @property
    def to_move(self) -> Sequence[int]:
        """Empty once the game is over."""
        return self._state.to_move

    @property
    def ready(self) -> bool:
        """Whether the next step can be played."""
        return all(seat in self._offers for seat in self.to_move)

    def is_out(self, seat: int) -> bool:
        return any(seat == gone for _, gone in self._forfeits)

    def is_spectator(self, seat: int) -> bool:
        """Whether nothing need be hidden from `seat` any more."""
        return not self.to_move

    def view(self, seat: int) -> Any:
        return self._state.view(seat)

    def frame(self, seat: int | None) -> Json:
        """What the renderer draws: all that `seat` may know, or with None the whole game."""
        return self.game.view_to_json(self.view(seat or 0))

    def offer(self, seat: int, move: Any) -> None:
        """A bot's move."""
        if seat in self.to_move:
            self._offers[seat] = move

    def command(self, seat: int, data: Json) -> None:
        """What a person's renderer sent. Raises `SparringError`."""
        self.offer(seat, self.game.move_from_json(data))

    def advance(self) -> None:
        """Raises `IllegalMoveError`, and forgets that move."""
        try:
            self._play([self._offers[seat] for seat in self.to_move])
        except IllegalMoveError as error:
            del self._offers[error.seat]
            raise
        self._offers.clear()

    def forfeit(self, seat: int) -> None:
        self._state.forfeit(seat)
        self._forfeits.append((self.step, seat))

    def relive(self, steps: Iterable[Sequence[Json]], forfeits: Sequence[tuple[int, int]]) -> None:
        """Play these steps of a record, one at a time."""
        for moves in steps:
            for when, seat in forfeits:
                if when == self.step:
                    self.forfeit(seat)
            self._play(list(map(self.game.move_from_json, moves)))

    def snapshot(self) -> Self:
        """A copy that another thread may read while this game goes on."""
        kept = {id(self.game): self.game, id(self._steps): self._steps.copy()}
        return copy.deepcopy(self, kept)

    def record(self) -> Record:
        """Call it on a snapshot: a game that is not over is ended here."""
        while self.to_move:
            self.forfeit(self.to_move[0])
        assert self._state.outcome is not None
        return Record(
            game=self.game.name,
            rules_version=self.game.rules_version,
            position=self._position,
            steps=self._steps,
            forfeits=self._forfeits,
            outcome=self._state.outcome,
        )

    def _play(self, moves: Sequence[Any]) -> None:
        self._state.play(moves)
        self._steps.append(list(map(self.game.move_to_json, moves)))


class ReplaySource:
    """A game to watch. Its methods may be slow, and any thread may call them."""

    live: ClassVar[type[Match]] = Match
    """What it becomes when somebody takes it over."""

    def __init__(self, game: Game[Any, Any], record: Record, names: Sequence[str]) -> None:
        self.game, self._record, self.names = game, record, names
        self.length = len(record.steps)
        self.outcome: Outcome = record.outcome
        self.sides: Sequence[int] = game.sides(len(names))

    def tape(self, seat: int | None) -> bytes:
        """The frame of every step, in the form that the game's renderer reads."""
        states = self._record.replay(self.game)
        return encode([self.game.view_to_json(state.view(seat or 0)) for state in states])

    def views(self, seat: int) -> Iterator[tuple[int, Any]]:
        """Each step at which `seat` was to move, with what it saw."""
        for step, state in enumerate(self._record.replay(self.game)):
            if seat in state.to_move:
                yield step, state.view(seat)

    def resume(self, step: int) -> Match:
        """The game as it stood, ready to go another way."""
        match = self.live(self.game, self._record.position)
        match.relive(itertools.islice(self._record.steps, step), self._record.forfeits)
        return match

    def download(self) -> tuple[str, bytes]:
        """The suffix and the content of its replay file."""
        with tempfile.TemporaryDirectory() as folder:
            self.export(Path(folder, "game"))
            file = next(Path(folder).iterdir())
            return file.suffix, file.read_bytes()

    def export(self, stem: Path) -> None:
        self.game.export(self._record, self.names, stem)


class WebAdapter:
    """One game, with the options that the command line gave it."""

    beat: ClassVar[float] = 0.25
    """The seconds of a step at normal speed."""
    real_time: ClassVar[bool] = False
    """Whether steps go by without waiting for anybody."""
    stride: ClassVar[int] = 1
    """The steps that `Match.advance` plays at once."""
    slack: ClassVar[int] = 0
    """The steps by which a bot may lag without having missed a move."""
    glance: ClassVar[int] = 1
    """A bot is asked for its overlay once in so many steps."""
    candid: ClassVar[bool] = False
    """Whether a person may look into the thoughts of the bot that they are playing."""
    reels: ClassVar[type[ReplaySource]] = ReplaySource
    has_teams: ClassVar[bool] = False
    favourite: ClassVar[str | None] = None
    """The BOT that a newcomer meets first."""
    upload_limit: ClassVar[int] = 0
    """In bytes. 0 for a game with no replay files of its own."""

    def __init__(self, name: str, options: Mapping[str, str]) -> None:
        self.game = load_game(name, options)
        self.options = options

    def choices(self) -> Mapping[str, Sequence[Pick]]:
        """By heading, what a person may choose before a game. The first pick is the default."""
        return {}

    def configure(self, picks: Mapping[str, str], teams: Sequence[int] | None) -> Game[Any, Any]:
        choices, options = self.choices(), dict[str, object](self.options)
        for heading in picks.keys() - choices.keys():
            raise UsageError(f"There is no choice of {heading!r}.")
        for heading, among in choices.items():
            label = picks.get(heading, among[0].label)
            if (pick := next((each for each in among if each.label == label), None)) is None:
                raise UsageError(f"{label!r} is not a choice of {heading}.")
            options |= pick.options
        if teams is not None:
            if not self.has_teams:
                raise UsageError(f"{self.game.name} has no teams to choose.")
            options["teams"] = teams
        # Ours may have read a large file of maps already.
        return self.game if options == self.options else load_game(self.game.name, options)

    def seating(self, picks: Mapping[str, str], players: list[T]) -> list[T]:
        """The players in the order of their seats. A person comes first in `players`."""
        return players

    def warm_up(self) -> None:
        """Do now whatever is slow the first time."""

    def routes(self, public: bool) -> APIRouter:
        """What the game's own pages ask for, under `/api/games/NAME`."""
        return APIRouter()

    def seated(self, spec: BotSpec) -> BotSpec:
        """A bot as it is to play a live game."""
        return spec

    def begin(self, game: Game[Any, Any], position: Json) -> Match:
        return self.reels.live(game, position)

    def reel(self, game: Game[Any, Any], record: Record, names: Sequence[str]) -> ReplaySource:
        return self.reels(game, record, names)

    def read(self, file: Path) -> ReplaySource:
        """The game in an uploaded file. Raises `SparringError` with the cause."""
        raise SparringError(f"{self.game.name} has no replay files.")


def adapter_for(name: str, options: Mapping[str, str]) -> WebAdapter:
    kind: type[WebAdapter] = resolve(game_class(name).web) or WebAdapter
    return kind(name, options)


def checked(data: Json, kind: Any) -> Any:
    """`data`, which a page sent, as a `kind`."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"That message makes no sense: {error}.") from None
