"""Getting a bot its team, and the room its options, before the vote."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from sparring.games.generals.online.connection import Connection
from sparring.games.generals.online.events import Lobby
from sparring.games.generals.online.protocol import RoomOptions

_MOST_REQUESTS = 3


class RoomSetup:
    """For one stay in a room. A request is given `patience` seconds to show its effect.

    A server need not echo an option that it has taken. One counts as refused only if the server
    goes on showing another value.
    """

    def __init__(
        self,
        connection: Connection,
        team: str | None,
        options: RoomOptions,
        patience: float,
        say: Callable[[str], None],
    ) -> None:
        self._connection, self._patience, self._say = connection, patience, say
        self._team, self._options = None if team is None else int(team), options.chosen()
        self._requests, self._due = 0, 0.0
        self._options_sent = self._told = False

    async def settle(self, lobby: Lobby, host_is_ours: bool) -> bool:
        """Ask for what is missing. Returns whether all is set, or past hoping for."""
        if self._requests > _MOST_REQUESTS:
            return True
        position, options = lobby.position, self._unconfirmed(lobby.options)
        own = None if position is None else next(iter(lobby.teams[position:]), None)
        team = None if own == self._team else self._team
        if position not in (None, lobby.host):
            if not host_is_ours:
                self._tell_of_host(options, lobby.options)
            options = {}
        if time.monotonic() < self._due:
            return team is None and not options
        if self._options_sent:
            options = {key: value for key, value in options.items() if _shows(lobby.options, key)}
        if team is None and not options:
            return True
        self._requests, self._due = self._requests + 1, time.monotonic() + self._patience
        if self._requests > _MOST_REQUESTS:
            unmet = ["the team"] * (team is not None) + list(options)
            self._say(f"The server did not set {', '.join(unmet)}.")
            return True
        if team is not None:
            await self._connection.set_team(team)
        if options:
            self._options_sent = True
            await self._connection.set_options(options)
        return False

    def _unconfirmed(self, shown: Mapping[str, Any]) -> dict[str, Any]:
        return {key: own for key, own in self._options.items() if not _same(own, shown.get(key))}

    def _tell_of_host(self, options: Mapping[str, Any], shown: Mapping[str, Any]) -> None:
        usual = RoomOptions().model_dump(mode="json")
        keys = [key for key, own in options.items() if _shows(shown, key) or own != usual[key]]
        if keys and not self._told:
            self._told = True
            self._say(f"Only the room's host sets options, so it chooses {', '.join(keys)}.")


def _shows(options: Mapping[str, Any], key: str) -> bool:
    """Null is no value at all, except for the map, where it is the usual kind."""
    return options.get(key) is not None or (key == "map" and key in options)


def _same(wanted: Any, shown: Any) -> bool:
    """Modifiers may come in any order."""
    if isinstance(wanted, list) and isinstance(shown, list):
        return sorted(map(str, wanted)) == sorted(map(str, shown))
    return bool(wanted == shown)
