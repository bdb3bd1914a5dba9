"""A bot at a live table. It answers when it can, and the game never waits for its process."""

import asyncio
import contextlib
import itertools
import zlib
from collections.abc import Iterator
from typing import Any

from sparring.arena.bots.remote import RemoteBot
from sparring.arena.faults import FaultError
from sparring.core.contract import Game, Seat
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.core.seeds import derive
from sparring.web.adapter import WebAdapter
from sparring.web.menu import Offer

_CATCH_UP = 10.0
"""The most seconds that a bot is given to read the earlier part of a game that it takes over."""
_BATCH = 32


def bot_seed(game_id: str, seat: int) -> int:
    """It follows from the id that is stored, so a bot that is asked again can think the same."""
    return derive(0, game_id, seat)


class Thoughts:
    """A bot's overlays by step. Packed, as a long game has thousands of boards of them."""

    def __init__(self, glance: int) -> None:
        """One overlay stands for each stretch of `glance` steps."""
        self._glance, self._packed = glance, dict[int, bytes]()
        self.latest = -1

    def lacks(self, step: int) -> bool:
        return step // self._glance not in self._packed

    def add(self, step: int, overlay: Json) -> None:
        self._packed[step // self._glance], self.latest = zlib.compress(encode(overlay), 1), step

    def at(self, step: int) -> bytes:
        """As JSON."""
        packed = self._packed.get(step // self._glance)
        return zlib.decompress(packed) if packed else b"null"


class BotSeat:
    def __init__(
        self, index: int, offer: Offer, stage: WebAdapter, *, watched: bool, coach: bool = False
    ) -> None:
        """A coach is shown a person's view and thinks aloud, but makes no move."""
        self.index, self.offer, self.watched, self.coach = index, offer, watched, coach
        self.bot: RemoteBot | None = None
        self._stage, self.thoughts = stage, Thoughts(stage.glance)
        self.times: list[float] = []
        self.answered = -1
        """The last step whose view it has answered."""
        self.missed = 0
        self.failed = False

    async def load(self, game: Game[Any, Any], spares: list[RemoteBot]) -> None:
        """Take the bot from `spares`, which are running already, or else start it."""
        spec = self._stage.seated(await asyncio.to_thread(self.offer.spec, game))
        for spare in spares:
            if spare.spec == spec and spare.alive and not spare.busy:
                spares.remove(spare)
                self.bot = spare
                return
        self.bot = RemoteBot(game, spec)
        await self.bot.open()

    async def start(self, seat: Seat, earlier: Iterator[tuple[int, Any]]) -> None:
        """Show it the views that went before, so that it remembers what its seat has seen."""
        assert self.bot
        await self.bot.start(seat)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CATCH_UP):
                while batch := list(itertools.islice(earlier, _BATCH)):
                    await self.bot.show(batch)

    async def think(self, view: Any, step: int) -> Any:
        """Raises `FaultError`."""
        assert self.bot
        aloud = self.watched and self.thoughts.lacks(step)
        answer = await self.bot.act(view, step, overlay=aloud)
        self.times.append(answer.seconds)
        self.answered = step
        if aloud:
            self.thoughts.add(step, answer.overlay)
        return answer.move

    def slowness(self) -> str:
        taking = f": its last move took {self.times[-1]:.2g} s" if self.times else ""
        return f"is too slow for this speed, and has missed {self.missed:,} moves{taking}."


def in_words(error: FaultError) -> str:
    return f"raised {error}" if error.kind == "raised" else str(error)
