"""Where players wait: private rooms and the public queues."""

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sparring.games.generals.online.protocol import SPECTATOR_TEAM, RoomOptions, lobby_chat
from sparring.games.generals.online.server.members import Member

FFA_PLAYERS = 8
MATE_SECONDS = 2.0
"""How long a lone player in the 2v2 queue is left to wait before a bot becomes their teammate."""


@dataclass(frozen=True)
class Lineup:
    """A game that can start. Its last seats may be left to the server's own bots."""

    kind: str
    players: Sequence[Member | None]
    """None for a bot of the server's."""
    teams: Sequence[int] | None
    options: RoomOptions
    spectators: Sequence[Member] = ()


def _enough(votes: int, players: int) -> bool:
    return 10 * votes >= 7 * players


class Lobby(ABC):
    """`bot_names` are of the server's bots that wait here too. They vote as the others do."""

    def __init__(self, options: RoomOptions, bot_names: Sequence[str]) -> None:
        self.options, self.bot_names = options, bot_names
        self.members: list[Member] = []
        self.announced_at = 0.0

    @property
    def is_full(self) -> bool:
        return False

    def admit(self, member: Member) -> None:
        member.voted = False
        self.members.append(member)

    def release(self, member: Member) -> None:
        self.members.remove(member)

    def announce(self, *, to_voters: bool = True) -> None:
        shared, self.announced_at = self._describe(), time.monotonic()
        for position, member in enumerate(self.members):
            if to_voters or not member.voted:
                own = {"lobbyIndex": position, "isForcing": member.voted}
                member.send("queue_update", shared | own)

    @abstractmethod
    def lineup(self) -> Lineup | None:
        """The game that is due, if any."""

    def _describe(self) -> dict[str, Any]:
        votes = [position for position, member in enumerate(self.members) if member.voted]
        positions = list(range(len(self.members) + self._bots))
        return {"numPlayers": len(positions), "numForce": votes, "playerIndices": positions}

    @property
    def _bots(self) -> int:
        return 0


class Room(Lobby):
    """The first to come is the host. When the host leaves, whoever has been here longest is."""

    def __init__(self, id: str, options: RoomOptions, bot_names: Sequence[str]) -> None:
        super().__init__(options, bot_names)
        self.id, self._defaults = id, options
        self.host: Member | None = None
        self._announced_host: Member | None = None

    @property
    def players(self) -> list[Member]:
        return [member for member in self.members if member.team != SPECTATOR_TEAM]

    @property
    def is_full(self) -> bool:
        crowded = len(self.members) >= 4 * SPECTATOR_TEAM
        return crowded or len(self.players) >= self.options.max_players

    def admit(self, member: Member) -> None:
        """Those who are here lose their votes, and are told so before they see the newcomer."""
        self.say({"text": f"{member.name} joined the custom lobby."}, [*self.members, member])
        for other in self.members:
            other.voted = False
        self.announce()
        for other in self.members:
            count = f"There are now {len(self.members) + self._bots + 1} players in the lobby."
            other.send("notify", f"{member.name} joined the custom game", count)
        member.team, self.host = self._free_teams(1)[0], self.host or member
        super().admit(member)

    def release(self, member: Member) -> None:
        super().release(member)
        if member is self.host:
            self.host = next(iter(self.members), None)

    def announce(self, *, to_voters: bool = True) -> None:
        super().announce(to_voters=to_voters)
        if (host := self.host) and host is not self._announced_host:
            parts, colour = [host.name, " is the lobby owner."], self.members.index(host)
            self.say({"text": "".join(parts), "multiText": parts, "multiColors": [colour, None]})
        self._announced_host = host

    def say(self, message: dict[str, Any], listeners: Sequence[Member] = ()) -> None:
        """By default to all who are here."""
        for listener in listeners or self.members:
            listener.send("chat_message", lobby_chat(self.id), message)

    def options_with(self, key: str, value: Any) -> RoomOptions:
        """None stands for the default. Raises `UsageError`."""
        wanted = self.options.chosen() | {key: value}
        given = {name: each for name, each in wanted.items() if each is not None}
        return RoomOptions.parse(self._defaults.chosen() | given, "room")

    def lineup(self) -> Lineup | None:
        players = self.players
        voters = players or self.members  # Spectators alone may start the server's bots.
        teams = [member.team for member in players] + self._free_teams(self._bots)
        if len(set(teams)) < 2 or not _enough(sum(each.voted for each in voters), len(voters)):
            return None
        spectators = [member for member in self.members if member not in players]
        return Lineup("custom", players + [None] * self._bots, teams, self.options, spectators)

    def _describe(self) -> dict[str, Any]:
        described = super()._describe()
        return described | {
            "playerColors": described["playerIndices"],
            "usernames": [member.name for member in self.members] + [*self.bot_names[: self._bots]],
            "teams": [member.team for member in self.members] + self._free_teams(self._bots),
            "options": self.options.in_lobby(),
            "owner": self.members.index(self.host) if self.host else 0,
            "playerCap": self.options.max_players,
            "teamSize": 1,
            "bans": [],
            "kicks": [],
        }

    @property
    def _bots(self) -> int:
        return max(0, min(len(self.bot_names), self.options.max_players - len(self.players)))

    def _free_teams(self, count: int) -> list[int]:
        taken = {member.team for member in self.members}
        return list(itertools.islice((n for n in itertools.count(1) if n not in taken), count))


class DuelQueue(Lobby):
    def lineup(self) -> Lineup | None:
        waiting = [*self.members, *[None] * len(self.bot_names[:1])]
        return Lineup("1v1", waiting[:2], None, self.options) if len(waiting) >= 2 else None


class FreeForAllQueue(Lobby):
    def lineup(self) -> Lineup | None:
        waiting = [*self.members, *[None] * self._bots]
        forced = _enough(sum(member.voted for member in self.members), len(self.members))
        if len(self.members) >= FFA_PLAYERS or (forced and len(waiting) >= 2):
            return Lineup("classic", waiting, None, self.options)
        return None

    @property
    def _bots(self) -> int:
        return min(len(self.bot_names), FFA_PLAYERS - len(self.members))


class TeamQueue(Lobby):
    """Two who give the same team id are a team. One who votes alone will take any teammate."""

    def __init__(self, options: RoomOptions, bot_names: Sequence[str]) -> None:
        super().__init__(options, bot_names)
        self._parties: dict[str, list[Member]] = {}
        self._since: dict[Member, float] = {}

    def has_room_in(self, party: str) -> bool:
        return len(self._parties.get(party, ())) < 2

    def admit(self, member: Member, party: str = "") -> None:
        super().admit(member)
        self._parties.setdefault(party, []).append(member)
        self._since[member] = time.monotonic()

    def release(self, member: Member) -> None:
        super().release(member)
        del self._since[member]
        left = {id: [m for m in party if m is not member] for id, party in self._parties.items()}
        self._parties = {id: party for id, party in left.items() if party}

    def lineup(self) -> Lineup | None:
        parties = self._parties.values()
        lone = [party[0] for party in parties if len(party) == 1 and party[0].voted]
        seats = [each for party in parties if len(party) == 2 for each in party] + lone
        if self.bot_names and lone and time.monotonic() < self._since[lone[-1]] + MATE_SECONDS:
            seats = seats if len(seats) >= 4 else seats[: -len(lone)]
        if len(seats) >= 4 or (seats and self.bot_names):
            return Lineup("2v2", [*seats, None, None, None][:4], [1, 1, 2, 2], self.options)
        return None
