"""Who is on the server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sparring.arena.bots.specs import BotSpec

_COMPLAINTS = 10
"""In the log, for one connection."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    speed: float = 1
    """Of the queues, and of a room until its host chooses another."""
    fill: Sequence[BotSpec] = ()
    fill_room: str | None = None
    """The only room that is filled. By default all are, and the queues too."""
    kicks: bool = True
    seed: int = 0
    origins: Sequence[str] = ()
    """Web pages that may connect, besides the server's own."""
    log: Callable[[str], None] = lambda _: None


class Member(ABC):
    """One connection, or one of the server's own bots."""

    is_server_bot = False

    def __init__(self) -> None:
        self.name = "Anonymous"
        self.account: str | None = None
        """Its user id, from when it first joins a lobby. A secret."""
        self.team, self.voted = 0, False
        self._complaints: set[str] = set()

    def complain(self, log: Callable[[str], None], what: str) -> None:
        if what not in self._complaints and len(self._complaints) < _COMPLAINTS:
            self._complaints.add(what)
            log(f"Ignored from {self.name}: {what}.")

    @abstractmethod
    def send(self, event: str, *arguments: Any) -> None:
        """In order, and without waiting."""

    async def get_ready(self) -> None:
        """Awaited before its game starts."""
