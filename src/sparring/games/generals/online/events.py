"""What a server tells a client, checked and typed. Arguments beyond the known ones are ignored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import msgspec

from sparring.core.errors import SparringError
from sparring.core.text import one_line
from sparring.games.generals import wire
from sparring.games.generals.online.protocol import MIN_SPEED
from sparring.games.generals.scenario import DEFAULT_VERSION, Modifier
from sparring.games.generals.view import View

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Lobby:
    """Who is waiting. The public queues give no names, teams or options."""

    names: Sequence[str]
    teams: Sequence[int]
    votes: Sequence[int]
    """The positions of those who voted to force the start."""
    position: int | None
    """Our own."""
    host: int
    voted: bool
    options: Mapping[str, Any]
    players: int


@dataclass(frozen=True, slots=True)
class Countdown:
    """The game is about to start. No update shows the vote that decided it."""


@dataclass(frozen=True, slots=True)
class Start:
    player: int | None
    """None for a spectator."""
    names: Sequence[str]
    teams: Sequence[int]
    replay_id: str
    speed: float


@dataclass(frozen=True, slots=True)
class Update:
    """A turn may come twice. A spectator's view is from seat 0, with no fog."""

    view: View
    attack_index: int
    """The largest that has left our queue."""


@dataclass(frozen=True, slots=True)
class End:
    """Of our part in the game. Updates go on after a loss, and a dead player's team may yet win."""

    won: bool
    killer: int | None = None


@dataclass(frozen=True, slots=True)
class Over:
    """The game has ended for everybody."""


@dataclass(frozen=True, slots=True)
class Chat:
    name: str
    """Empty where the server itself speaks."""
    text: str


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    event: str = ""


Event: TypeAlias = Lobby | Countdown | Start | Update | End | Over | Chat | Notice


class RefusedError(SparringError):
    """The server sent one of its error events."""

    def __init__(self, event: str, text: str) -> None:
        super().__init__(_ERRORS[event] + _quoted(text))
        self.event = event
        self.may_pass = event == "error_banned" or (
            event == "error_set_username" and not _BAD_NAME.search(text)
        )
        """The server throttles with these two events, in words that are not known."""


_BAD_NAME = re.compile(r"taken|too (long|short)|(begin|start) with|profan", re.IGNORECASE)
_ERRORS = {
    "gio_error": "The server reported an error.",
    "error_banned": "The server has banned this account, perhaps for connecting too often.",
    "error_kicked": "The room's host removed this player.",
    "error_user_id": "This account is already connected. Stop the other program that uses it.",
    "error_join_queue": "The server refused to let this player join.",
    "error_queue_full": "The room is full.",
    "error_set_username": "The server refused the name.",
}
_NOTICES = {
    "removed_from_queue": "The server took this player out of the queue.",
    "afk_warning": "The server will soon remove this player for doing too little.",
    "server_restart": "The server is about to restart.",
    "server_down": "The server is shutting down.",
}


class _Queue(msgspec.Struct, rename="camel"):
    num_players: int | None = None
    num_force: list[int] | int | None = None  # A count, on older servers.
    is_forcing: bool | None = None
    lobby_index: int | None = None
    owner: int | None = None
    usernames: list[str | None] | None = None
    teams: list[int] | None = None
    options: Any = None


class _Start(msgspec.Struct):
    player: int = msgspec.field(name="playerIndex")
    usernames: list[str | None]
    replay_id: str | None = None
    chat_room: str | None = None
    teams: list[int] | None = None
    swamps: list[int] | None = None
    deserts: list[int] | None = None
    lights: list[int] | None = None
    options: Any = None


class _Rules(msgspec.Struct):
    game_speed: float | None = None
    modifiers: list[int] | None = None


class _Score(msgspec.Struct):
    i: int
    total: int
    tiles: int
    dead: bool = False


class _Update(msgspec.Struct):
    turn: int
    map_diff: list[int]
    cities_diff: list[int]
    generals: list[int]
    scores: list[_Score]
    deserts_diff: list[int] | None = None
    attack_index: int | None = msgspec.field(default=None, name="attackIndex")


class Reader:
    """Follows one connection: an update only says what has changed since the one before."""

    def __init__(self, name: str = "", version: int = DEFAULT_VERSION) -> None:
        """`version` is that of the server's rules, which it does not tell."""
        self.name, self._version = name, version
        self.forget_game()

    @property
    def in_game(self) -> bool:
        return self._fixed is not None

    def forget_game(self) -> None:
        """What was on its way as we left a game is not read."""
        self._fixed: dict[str, Any] | None = None
        self._map, self._cities, self._deserts = list[int](), list[int](), list[int]()
        self.chat_room: str | None = None

    def read(self, event: str, arguments: Sequence[Any]) -> Event | None:
        """None for an event of no interest. Raises `RefusedError`, or `SparringError`."""
        first, second = (*arguments, None, None)[:2]
        details = first if isinstance(first, dict) else {}
        match event:
            case "queue_update":
                return self._lobby(_checked(event, details, _Queue))
            case "pre_game_start":
                return Countdown()
            case "game_start":
                return self._start(_checked(event, first, _Start))
            case "chat_message" if isinstance(second, dict):
                name, text = (str(second.get(key) or "") for key in ("username", "text"))
                return Chat(name, text.strip())
            case "error_set_username" if not first:
                return None  # Which is how the server says that all went well.
            case _ if event in _ERRORS:
                raise RefusedError(event, str(first or ""))
            case _ if event.startswith("error_"):
                return Notice(f"The server sent {event[:40]}.{_quoted(str(first or ''))}", event)
            case _ if event in _NOTICES:
                return Notice(_NOTICES[event], event)
            case "game_update" if self._fixed:
                return self._update(_checked(event, first, _Update), self._fixed)
            case "game_won" if self._fixed:
                return End(won=True)
            case "game_lost" if self._fixed:
                killer = details.get("killer")
                return End(False, killer if type(killer) is int else None)
            case "game_over" if self._fixed:
                return Over()
        return None

    def _lobby(self, queue: _Queue) -> Lobby:
        names = [name or "Anonymous" for name in queue.usernames or ()]
        position = queue.lobby_index
        if position is None and self.name in names:
            position = names.index(self.name)
        votes = queue.num_force if isinstance(queue.num_force, list) else []
        return Lobby(
            names,
            queue.teams or [],
            votes,
            position,
            queue.owner or 0,
            position in votes if queue.is_forcing is None else queue.is_forcing,
            queue.options if isinstance(queue.options, dict) else {},
            queue.num_players or len(names),
        )

    def _start(self, start: _Start) -> Start:
        self.forget_game()
        options = start.options if isinstance(start.options, dict) else {}
        rules, players = _checked("game_start", options, _Rules), len(start.usernames)
        teams = start.teams or list(range(players))
        if len(teams) != players or start.player >= players:
            raise SparringError(f"The server's game_start does not fit its {players} names.")
        self.chat_room = start.chat_room
        self._fixed = {
            "player": max(0, start.player),
            "version": self._version,
            "teams": teams,
            "swamps": start.swamps or [],
            "deserts": start.deserts or [],
            "lights": start.lights or [],
            "modifiers": [each for each in rules.modifiers or () if each in list(Modifier)],
        }
        return Start(
            None if start.player < 0 else start.player,
            [name or "Anonymous" for name in start.usernames],
            teams,
            start.replay_id or "",
            max(MIN_SPEED, rules.game_speed or 1),
        )

    def _update(self, update: _Update, fixed: Mapping[str, Any]) -> Update:
        self._map = wire.patch(self._map, update.map_diff)
        self._cities = wire.patch(self._cities, update.cities_diff)
        if update.deserts_diff is not None:
            self._deserts = wire.patch(self._deserts, update.deserts_diff)
        scores = sorted(update.scores, key=lambda score: score.i)  # They come by rank.
        view = wire.from_flat(
            self._map,
            **{**fixed, "deserts": fixed["deserts"] + self._deserts},
            turn=update.turn,
            cities=self._cities,
            generals=update.generals,
            total_land=[score.tiles for score in scores],
            total_army=[score.total for score in scores],
            alive=[not score.dead for score in scores],
        )
        return Update(view, update.attack_index or 0)


def _quoted(text: str) -> str:
    return f' It said: "{one_line(text)[:300]}"' if text else ""


def _checked(event: str, data: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        raise SparringError(f"The server's {event} makes no sense: {error}.") from None
