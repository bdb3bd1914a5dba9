"""The sessions that are open, the caps on them, and closing those that nobody wants."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections import OrderedDict
from dataclasses import dataclass

from sparring.arena.faults import explain
from sparring.core.errors import SparringError
from sparring.web.lineup import Lineup
from sparring.web.runner import GameRunner
from sparring.web.session import Notice, Session
from sparring.web.settings import RefusalError, Settings

_POLL_SECONDS = 0.25
"""Between two looks at a session."""
_REMEMBERED, _REMATCHES = 10_000, 100
"""Of closed sessions: how many are known, and how many of those can be played again."""
_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Past:
    """What is left of a closed session."""

    owner: str = ""
    stored: str | None = None
    lineup: Lineup | None = None
    """For a rematch."""


class Lobby:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.sessions: dict[str, Session] = {}
        self._past = OrderedDict[str, Past]()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def open(self, session: Session) -> None:
        """In public a visitor has one game: a new one takes the place of the last."""
        settings = self._settings
        others = [each for each in self.sessions.values() if not each.dismissed.is_set()]
        mine = [each for each in others if settings.public and each.owner == session.owner]
        others = [each for each in others if each not in mine]
        spare = [each for each in others if each.ended] if len(others) >= settings.max_games else []
        # Those that are still closing hold processes too, so they cannot be left to pile up.
        crowded = len(self.sessions) >= 2 * settings.max_games
        if crowded or len(others) - len(spare[:1]) >= settings.max_games:
            raise RefusalError(
                503,
                "The server is full. Try again in a few minutes."
                if settings.public
                else "The app has as many games as --max-games allows. End one on the Play page.",
            )
        for each in (*mine, *spare[:1]):
            each.dismiss(given_up=True)
        self.sessions[session.id] = session
        self._tasks[session.id] = asyncio.create_task(self._keep(session))

    def find(self, id: str, visitor: str) -> Session:
        session = self.sessions.get(id)
        if session is None or not self.may_see(session.owner, visitor):
            raise RefusalError(404, "This game is no longer running.")
        return session

    def past(self, id: str, visitor: str) -> Past:
        """It is blank for a session that is open, unknown or somebody else's."""
        past = self._past.get(id, Past())
        return past if self.may_see(past.owner, visitor) else Past()

    async def leave(self, session: Session) -> None:
        """As its person asks. Returns once it has closed."""
        session.dismiss(given_up=True)
        await session.until(lambda: session.closed)

    def sources_of(self, visitor: str) -> list[str]:
        """The stored games that a visitor has played, newest first."""
        games: list[Past | Session] = [*self._past.values(), *self.sessions.values()]
        return [each.stored for each in reversed(games) if each.owner == visitor and each.stored]

    async def close(self) -> None:
        for session in self.sessions.values():
            session.dismiss()
        await asyncio.gather(*self._tasks.values())

    def may_see(self, owner: str, visitor: str) -> bool:
        return owner == visitor or not self._settings.public

    async def _keep(self, session: Session) -> None:
        playing = asyncio.create_task(self._play(session))
        try:
            await self._wait_until_unwanted(session)
            playing.cancel()
            await asyncio.wait([playing])
            await session.close()
        except Exception:
            _log.exception("A game could not be closed.")
        finally:
            self._remember(session)
            del self.sessions[session.id], self._tasks[session.id]
            session.closed = True
            session.notify()

    def _remember(self, session: Session) -> None:
        lineup = session.lineup if isinstance(session, GameRunner) else None
        self._past[session.id] = Past(session.owner, session.stored, lineup)
        for id in itertools.islice(reversed(self._past), _REMATCHES, _REMATCHES + 1):
            self._past[id].lineup = None
        if len(self._past) > _REMEMBERED:
            self._past.popitem(last=False)

    async def _play(self, session: Session) -> None:
        try:
            await session.run()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, SparringError):
                text, _, detail = str(error).partition("\n")
            else:
                _log.exception("A game has failed.")
                _, cause, detail = explain(error)
                text = f"The game has failed: {cause}"
            if self._settings.public:
                _log.error("%s", error)
                text, detail = "The game could not go on. The host has been told why.", ""
            session.tell("failure", Notice(text, detail, "error"))
            session.enter("failed")

    async def _wait_until_unwanted(self, session: Session) -> None:
        """Return once there is no reason to keep the session."""
        settings = self._settings
        while not session.dismissed.is_set():
            now = time.monotonic()
            if session.phase == "loading":
                session.active_at = now
            if not session.viewers and now - session.left_at > settings.grace:
                if session.waits:
                    session.hold()
                else:
                    session.dismiss(given_up=True)
            if settings.idle and not session.ended and now - session.active_at > settings.idle:
                text = f"The game was ended after {settings.idle:g} seconds without a move."
                session.tell("idle", Notice(text, kind="warning"))
                session.dismiss(given_up=True)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(session.dismissed.wait(), _POLL_SECONDS)
