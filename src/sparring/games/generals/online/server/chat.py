"""A game's chat and pings: who hears them, and which of them the replay keeps."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparring.games.generals.online.protocol import RoomOptions
from sparring.games.generals.online.server.members import Member

_KEPT_LINES = 2000
"""Of chat, and of pings."""


class GameChat:
    """`seats` is the game's own, so whoever leaves hears no more. A seat is also its colour."""

    def __init__(
        self,
        id: str,
        seats: Mapping[Member, int | None],
        teams: Sequence[int],
        options: RoomOptions,
    ) -> None:
        self.channel = f"game_{id}"
        self.is_recorded = not options.chatRecordingDisabled
        self.lines, self.pings = list[list[Any]](), list[list[int]]()
        self._seats, self._teams, self._hears_spectators = seats, teams, options.spectate_chat

    def team_channel(self, seat: int | None) -> str | None:
        if seat is None or self._teams.count(team := self._teams[seat]) < 2:
            return None
        return f"{self.channel}_team_{team}"

    def say(self, member: Member, channel: str, text: str, prefix: str, turn: int) -> None:
        seat, listeners = self._seats[member], list(self._seats)
        if seat is not None and channel == self.team_channel(seat):
            listeners = self._team_of(seat)
        elif channel != self.channel:
            return
        elif seat is None and not self._hears_spectators:
            listeners = [each for each in listeners if self._seats[each] is None]
        elif seat is not None and self.is_recorded and len(self.lines) < _KEPT_LINES:
            self.lines.append([text, prefix, seat, turn])
        message = {"username": member.name, "text": text, "prefix": prefix, "turn": turn}
        if seat is not None:
            message["playerColor"] = seat
        for listener in listeners:
            listener.send("chat_message", channel, message)

    def announce(self, text: str, **details: Any) -> None:
        """A line from the server itself, which has no `username`."""
        for listener in self._seats:
            listener.send("chat_message", self.channel, {"text": text, **details})

    def ping(self, member: Member, tile: int, turn: int) -> None:
        if (seat := self._seats[member]) is None:
            return
        if len(self.pings) < _KEPT_LINES:
            self.pings.append([seat, turn, tile])
        for mate in self._team_of(seat):
            if mate is not member:
                mate.send("ping_tile", tile, seat)

    def _team_of(self, seat: int) -> list[Member]:
        return [
            member
            for member, other in self._seats.items()
            if other is not None and self._teams[other] == self._teams[seat]
        ]
