"""A bot in a live game. It answers when it can, and the game never waits for its process."""

import asyncio
import contextlib
import itertools
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sparring.arena.bots.remote import RemoteBot
from sparring.arena.faults import FaultError
from sparring.core.contract import Game, Seat
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.core.seeds import derive
from sparring.web.adapter import WebAdapter
from sparring.web.bot_options import BotOption, as_texts
from sparring.web.menu_bots import MenuBot

_CATCH_UP = 10.0
"""The most seconds that a bot is given to read the earlier part of a game that it takes over."""
_BATCH = 32


def bot_seed(game_id: str, seat: int) -> int:
    """It follows from the id that is stored, so a bot that is asked again can think the same."""
    return derive(0, game_id, seat)


class Overlays:
    """A bot's overlays by step. Packed, as a long game has thousands of boards of them."""

    def __init__(self, overlay_interval: int) -> None:
        """One overlay stands for each stretch of `overlay_interval` steps."""
        self._interval, self._packed = overlay_interval, dict[int, bytes]()
        self.latest = -1

    def lacks(self, step: int) -> bool:
        return step // self._interval not in self._packed

    def add(self, step: int, overlay: Json) -> None:
        self._packed[step // self._interval] = zlib.compress(encode(overlay), 1)
        self.latest = step

    def at(self, step: int) -> bytes:
        """As JSON."""
        packed = self._packed.get(step // self._interval)
        return zlib.decompress(packed) if packed else b"null"


@dataclass(frozen=True, slots=True)
class Adjustment:
    """From a page."""

    seat: int
    options: dict[str, Json]


class BotSeat:
    def __init__(
        self,
        index: int,
        menu_bot: MenuBot,
        adapter: WebAdapter,
        *,
        watched: bool,
        coach: bool = False,
    ) -> None:
        """A coach is shown a person's view and draws its overlay, but makes no move."""
        self.index, self.menu_bot, self.watched, self.coach = index, menu_bot, watched, coach
        self.bot: RemoteBot | None = None
        self._adapter, self.overlays = adapter, Overlays(adapter.overlay_interval)
        self.times: list[float] = []
        self.answered = -1
        """The last step whose view it has answered."""
        self.missed = 0
        self.failed = self.exportable = False
        self.character: Json = None
        self.options: list[BotOption] = []
        """Those that a page may change while it plays."""

    async def load(self, game: Game[Any, Any], spares: list[RemoteBot]) -> None:
        """Take the bot from `spares`, which are running already, or else start it."""
        spec = self._adapter.live_spec(await asyncio.to_thread(self.menu_bot.spec, game))
        self.exportable = await asyncio.to_thread(self._adapter.export_bot, spec) is not None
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
        wanted = self.watched and self.overlays.lacks(step)
        answer = await self.bot.act(view, step, overlay=wanted)
        self.times.append(answer.seconds)
        self.answered = step
        if wanted:
            self.overlays.add(step, answer.overlay)
        return answer.move

    async def adjust(self, values: Mapping[str, Json]) -> None:
        """Between two of its moves. Raises `UsageError` or `FaultError`."""
        texts = as_texts(self.options, values)
        menu_bot = self.menu_bot.with_options(texts)
        if (bot := self.bot) and not self.failed:
            options = {**bot.spec.options, **texts}
            await bot.configure(options)
            bot.spec = replace(bot.spec, name=menu_bot.name, options=options)
        self.menu_bot = menu_bot
        self.options = [
            replace(each, value=values.get(each.name, each.value)) for each in self.options
        ]

    def slowness(self) -> str:
        taking = f": its last move took {self.times[-1]:.2g} s" if self.times else ""
        return f"is too slow for this speed, and has missed {self.missed:,} moves{taking}."


def in_words(error: FaultError) -> str:
    return f"raised {error}" if error.kind == "raised" else str(error)
