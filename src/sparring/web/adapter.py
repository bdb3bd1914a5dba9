"""All that the app knows of a game. `Game.web` names a subclass of `WebAdapter`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar

import msgspec
from fastapi import APIRouter

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Game
from sparring.core.errors import UsageError
from sparring.core.outcome import Json
from sparring.core.picture import picture
from sparring.core.records import Record
from sparring.core.registry import load_game, resolve
from sparring.web.match import Match
from sparring.web.replay_source import ReplaySource
from sparring.web.session import Session

T = TypeVar("T")
KeepReplay: TypeAlias = Callable[[Record, Sequence[str]], str]
"""Takes a game and its players' names, and returns the source under which it can be watched."""


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    options: Mapping[str, object] = field(default_factory=dict)
    """The game's options that it stands for. A page names the choice, never an option."""


@dataclass(frozen=True, slots=True)
class Character:
    """How a bot presents itself."""

    name: str
    about: str = ""
    colour: str | None = None
    """As `#rrggbb`."""
    options: Mapping[str, Json] = field(default_factory=dict)
    """The values in effect for those of its options that are left unset."""


class Rooms(Protocol):
    """A game server on which a person plays through the app."""

    address: str
    name_limit: int
    chat_limit: int
    """In characters, as JavaScript counts them."""

    def __init__(self, server: str | None) -> None:
        """`server` is `--server` as it was typed. Raises `UsageError`."""

    def join(self, room: str, name: str, owner: str, keep: KeepReplay) -> Session: ...


class DataFiles(Protocol):
    """What the Data page shows. Datasets and models go by their place on the command line."""

    datasets: Sequence["Dataset"]
    models: Sequence[tuple[str, Path]]

    def __init__(self, datasets: Sequence[Path], models: Sequence[Path]) -> None:
        """Raises `SparringError` for a file that cannot be used."""


class Dataset(Protocol):
    def to_json(self) -> Json: ...
    def sample(self, number: int, model: Path | None) -> Json: ...
    def audit_more(self) -> Json: ...


class WebAdapter:
    """How the browser app plays and draws one game. `Game.web` names a subclass.

    It is made with the command line's options. The base class shows views as JSON.
    """

    renderer: ClassVar[str] = "json"
    """The folder in `frontend/src/games` that draws its frames."""
    order: ClassVar[int] = 1
    """Games are listed by this, and then by name."""
    match: ClassVar[type[Match]] = Match
    """The class that makes a live game's frames, and takes a person's commands."""
    replay_source: ClassVar[type[ReplaySource]] = ReplaySource
    """The class that makes the frames of a stored game."""
    step_seconds: ClassVar[float] = 0.25
    """The length of a step at normal speed."""
    real_time: ClassVar[bool] = False
    """Whether steps go by without waiting for anybody."""
    steps_per_tick: ClassVar[int] = 1
    """The steps that `Match.advance` plays at once."""
    allowed_lag: ClassVar[int] = 0
    """The steps by which a bot may lag without having missed a move."""
    overlay_interval: ClassVar[int] = 1
    """A bot is asked for its overlay once in so many steps."""
    reveals_overlay: ClassVar[bool] = False
    """Whether a person may see the overlay of the bot that they are playing."""
    has_teams: ClassVar[bool] = False
    """Whether the game has an option `teams`, with a number for each seat."""
    hidden_options: ClassVar[Collection[str]] = ()
    """The options of its bots that no page offers."""
    live_options: ClassVar[Collection[str]] = ()
    """Options that may change in mid-game. The built-in bot's `configure(options)` is called."""
    default_bot: ClassVar[str | None] = None
    """The BOT that a newcomer meets first."""
    upload_limit: ClassVar[int] = 0
    """The largest file, in bytes, that `read` is given. 0 if the game has no replay format."""
    rooms: ClassVar[str | None] = None
    """The `module:Class` of its `Rooms`, for `--server` and `--room`."""
    data: ClassVar[str | None] = None
    """The `module:Class` of its `DataFiles`, for `--dataset`, `--model` and `--training`."""

    def __init__(self, rules: type[Game[Any, Any]], options: Mapping[str, object]) -> None:
        self.game, self.options = load_game(rules, options), options

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        """Return what a person may choose before a game, by heading. The first is the default."""
        return {}

    def configure(self, chosen: Mapping[str, str], teams: Sequence[int] | None) -> Game[Any, Any]:
        choices, options = self.choices(), dict(self.options)
        for heading in chosen.keys() - choices.keys():
            raise UsageError(f"There is no choice of {heading!r}.")
        for heading, among in choices.items():
            label = chosen.get(heading, among[0].label)
            if (choice := next((each for each in among if each.label == label), None)) is None:
                raise UsageError(f"{label!r} is not a choice of {heading}.")
            options |= choice.options
        if teams is not None:
            if not self.has_teams:
                raise UsageError(f"{self.game.name} has no teams to choose.")
            if teams or "teams" in options:
                options["teams"] = teams
        # Ours may have read a large file of maps already.
        return self.game if options == self.options else load_game(type(self.game), options)

    def teams(self, game: Game[Any, Any]) -> Sequence[int]:
        """As they were numbered in its options. Empty if they were not."""
        return dict(game.options)["teams"] if self.has_teams else ()

    def sides(self, game: Game[Any, Any], players: int) -> Sequence[int]:
        """For each seat, one less than the number by which pages call its team."""
        sides = game.sides(players)
        return [team - 1 for team in self.teams(game)] or sides

    def seating(self, chosen: Mapping[str, str], players: list[T]) -> list[T]:
        """The players in the order of their seats. A person comes first in `players`."""
        return players

    def for_preview(self, game: Game[Any, Any]) -> Game[Any, Any]:
        """Return the game for a public server's previews: never one that may be played."""
        return game

    def warm_up(self) -> None:
        """Do now whatever is slow the first time."""

    def routes(self, public: bool) -> APIRouter:
        """Return the endpoints of the game's own pages, which go under `/api/games/NAME`."""
        return APIRouter()

    def live_spec(self, spec: BotSpec) -> BotSpec:
        """A bot as it is to play a live game."""
        return spec

    def character(self, spec: BotSpec) -> Character | None:
        """Optional: a bot's name, colour and starting values. It may raise `SparringError`."""
        return None

    def export_bot(self, spec: BotSpec) -> tuple[str, bytes] | None:
        """Optional: the name and the content of a file that plays as this bot, with its options."""
        return None

    def begin(self, game: Game[Any, Any], position: Json) -> Match:
        return self.match(game, position)

    def replay(self, game: Game[Any, Any], record: Record, names: Sequence[str]) -> ReplaySource:
        return self.replay_source(game, record, names, self.match)

    def read(self, file: Path) -> ReplaySource:
        """Optional: read an uploaded replay file, or raise `SparringError` with the cause."""
        raise NotImplementedError


class GridMatch(Match):
    @staticmethod
    def draw(game: Game[Any, Any], state: Any, seat: int) -> Json:
        return picture(game, state.view(seat), to_move=seat in state.to_move)


class GridAdapter(WebAdapter):
    """For a game with `grid`, and no adapter of its own."""

    renderer = "grid"
    match: ClassVar[type[Match]] = GridMatch
    first_seat: ClassVar[str] = "The first seat goes to"
    """The heading of the choice of who begins."""

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        either = Choice("The first player"), Choice("The second player")
        return {self.first_seat: either} if max(self.game.players) > 1 else {}

    def seating(self, chosen: Mapping[str, str], players: list[T]) -> list[T]:
        second = chosen.get(self.first_seat) == "The second player"
        return [*players[1:], players[0]] if second else players


def adapter_class(rules: type[Game[Any, Any]]) -> type[WebAdapter]:
    return resolve(rules.web) or (GridAdapter if rules.has("grid") else WebAdapter)


def checked(data: Json, kind: Any) -> Any:
    """`data`, which a page sent, as a `kind`."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"That message makes no sense: {error}.") from None
