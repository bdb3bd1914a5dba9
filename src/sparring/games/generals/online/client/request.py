"""What `connect` is asked to do, checked before anything is started."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sparring.arena.bots.specs import BotSpec
from sparring.core.errors import UsageError
from sparring.games.generals.online.addresses import PUBLIC, Address
from sparring.games.generals.online.client.accounts import check_name
from sparring.games.generals.online.protocol import ROOM_LIMIT, RoomOptions, bot_name
from sparring.games.generals.online.realtime import short_name
from sparring.games.generals.scenario import MAX_PLAYERS


@dataclass(frozen=True, kw_only=True)
class Request:
    bots: Sequence[BotSpec]
    address: Address
    room: str | None = None
    queue: str | None = None
    """1v1, ffa or 2v2, in place of a room."""
    names: Sequence[str] = ()
    """For the first bots. The others are named after their BOT."""
    teams: Sequence[str] = ()
    """One for each bot, or one for all: numbers in a room, and any ids in the 2v2 queue."""
    options: RoomOptions = field(default_factory=RoomOptions)
    force_start: bool = True
    players: int = 1
    """It votes only once there are this many."""
    chat: Sequence[str] = ()
    games: int | None = 1
    seed: int = 0
    retry: float | None = None
    """The seconds to go on trying without a connection."""

    def __post_init__(self) -> None:
        bots = len(self.bots)
        if self.address == PUBLIC["ladder"]:
            raise UsageError("That server is for people, and turns bots away. Use official.")
        if (self.room is None) == (self.queue is None):
            raise UsageError("Give either --room or --queue, not both.")
        if self.room is not None and not (
            0 < len(self.room) <= ROOM_LIMIT and self.room.isprintable()
        ):
            raise UsageError(f"A room's name has 1 to {ROOM_LIMIT} printable characters.")
        if self.queue and self.options.chosen():
            raise UsageError("Only a room has options: use --set with --room.")
        if max(bots, self.players) > self.options.max_players and self.room:
            raise UsageError(f"The room holds only {self.options.max_players} players.")
        if len(self.names) > bots:
            raise UsageError(f"There are {len(self.names)} names, but only {bots} to name.")
        if len(set(self.all_names)) < bots:
            raise UsageError("Each bot needs a name of its own.")
        if self.teams:
            self._check_teams()

    @property
    def all_names(self) -> list[str]:
        names = list(map(check_name, self.names))
        for spec in self.bots[len(names) :]:
            copies = (bot_name(short_name(spec), copy) for copy in range(1, len(self.bots) + 1))
            names.append(next(name for name in copies if name not in names))
        return names

    @property
    def place(self) -> str:
        return f"room {self.room}" if self.room else f"the {self.queue} queue"

    def team_of(self, bot: int) -> str | None:
        return self.teams[bot % len(self.teams)] if self.teams else None

    def _check_teams(self) -> None:
        bots = len(self.bots)
        if len(self.teams) not in (1, bots):
            raise UsageError(f"There are {len(self.teams)} teams for {bots} bots.")
        if self.queue == "2v2":
            if max(Counter(map(self.team_of, range(bots))).values()) > 2:
                raise UsageError("A team in the 2v2 queue has two players.")
        elif self.queue:
            raise UsageError(f"The {self.queue} queue has no teams.")
        elif not set(self.teams) <= {str(team + 1) for team in range(MAX_PLAYERS)}:
            raise UsageError(f"A team is a number from 1 to {MAX_PLAYERS}.")
