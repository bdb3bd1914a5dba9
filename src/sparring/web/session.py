"""Something live that pages look at: a game of ours, or a room on a game server."""

import asyncio
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from sparring.core.outcome import Json

Phase: TypeAlias = Literal["loading", "lobby", "countdown", "running", "paused", "over", "failed"]


@dataclass(frozen=True, slots=True)
class Message:
    """From a page."""

    type: str
    data: Json = None


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    detail: str = ""
    kind: Literal["info", "warning", "error"] = "info"


@dataclass(eq=False, slots=True)
class Viewer:
    """One open page."""

    seat: int | None
    """Whose view it asks for. None is the whole game."""
    handled: int = 0
    """How many commands it has sent, so that it knows which of them a frame reflects."""
    stale: asyncio.Event = field(default_factory=asyncio.Event)


class Session(ABC):
    """Pages are sent the newest status and frame, never a backlog: a slow one delays nobody."""

    def __init__(self, game: str, renderer: str, owner: str) -> None:
        self.id, self.game, self.owner = secrets.token_hex(8), game, owner
        self.renderer = renderer
        self.phase: Phase = "loading"
        self.notices: dict[object, Notice] = {}
        self.stored: str | None = None
        """Its source, once it is in the store."""
        self.viewers: set[Viewer] = set()
        self.dismissed, self.closed = asyncio.Event(), False
        self.given_up = False
        """Whether it was dismissed in a way that counts as the person's surrender."""
        self.frames = 0
        """Goes up whenever there is a new frame."""
        self.left_at = self.active_at = time.monotonic()
        self._change = asyncio.Event()

    @property
    def ended(self) -> bool:
        return self.phase in ("over", "failed")

    @property
    @abstractmethod
    def step(self) -> int: ...

    @property
    @abstractmethod
    def waits(self) -> bool:
        """Whether it is kept, however long no page looks at it."""

    @abstractmethod
    async def run(self) -> None:
        """Play. It is cancelled when the session is to close."""

    @abstractmethod
    async def close(self) -> None:
        """After `run`, however that ended: keep what is worth keeping, and free the rest."""

    @abstractmethod
    async def handle(self, viewer: Viewer, message: Json) -> None:
        """Raises `SparringError` for a message that makes no sense."""

    @abstractmethod
    def frame(self, viewer: Viewer) -> Json:
        """The fields `step` and `frame` of a frame message, or None while there is no game."""

    def status(self) -> dict[str, Json]:
        return {
            "id": self.id,
            "game": self.game,
            "renderer": self.renderer,
            "phase": self.phase,
            "notices": list(self.notices.values()),
            "stored": self.stored,
        }

    def hold(self) -> None:
        """Its person has gone away: if it can, stand still until they ask to go on."""

    def dismiss(self, *, given_up: bool = False) -> None:
        self.given_up |= given_up
        self.dismissed.set()

    def join(self, viewer: Viewer) -> None:
        self.viewers.add(viewer)
        self.notify()

    def leave(self, viewer: Viewer) -> None:
        self.viewers.discard(viewer)
        self.left_at = time.monotonic()
        self.notify()

    def tell(self, key: object, notice: Notice) -> None:
        """A notice replaces an earlier one with the same key."""
        self.notices[key] = notice
        self.notify()

    def enter(self, phase: Phase) -> None:
        self.phase = phase
        self.notify()

    def notify(self, *, frame: bool = False) -> None:
        """Say that something has changed."""
        self.frames += frame
        for viewer in self.viewers:
            viewer.stale.set()
        self._change.set()
        self._change = asyncio.Event()

    async def until(self, condition: Callable[[], object], deadline: float | None = None) -> bool:
        """Wait for a change that makes `condition` true. False if the loop's clock ran out."""
        try:
            async with asyncio.timeout_at(deadline):
                while not condition():
                    await self._change.wait()
        except TimeoutError:
            return False
        return True
