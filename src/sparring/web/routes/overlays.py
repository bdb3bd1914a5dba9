"""Two ways to learn what a bot thinks at a step. Each gives a function from a step to JSON."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeAlias

from sparring.arena.bots.remote import RemoteBot
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.web.menu_bots import MenuBot
from sparring.web.replay_index import ReplayEntry
from sparring.web.runner import GameRunner
from sparring.web.seats import Overlays
from sparring.web.state import ServerState

OverlayAt: TypeAlias = Callable[[int], Awaitable[bytes]]

_AT_ONCE = 8


@contextlib.asynccontextmanager
async def from_live_bot(runner: GameRunner, index: int) -> AsyncIterator[OverlayAt]:
    """What the bot in a seat of a live game really thought."""
    seat = runner.seats.get(index)
    if seat and runner.adapter.reveals_overlay:
        seat.watched = True
    elif seat is None or not seat.watched or not runner.may_see(index):
        raise SparringError("Nobody in that seat shows an overlay.")

    async def overlay_at(step: int) -> bytes:
        match = runner.match
        await runner.until(
            lambda: seat.answered >= step or index not in match.to_move or match.step > step
        )
        return seat.overlays.at(step)

    yield overlay_at


@contextlib.asynccontextmanager
async def from_replay(
    server: ServerState, entry: ReplayEntry, seat: int, menu_bot: MenuBot
) -> AsyncIterator[OverlayAt]:
    """What any bot makes of a seat's views. It is shown them in order, as far as it is asked."""
    if server.overlay_bots >= _AT_ONCE:
        raise SparringError(f"{_AT_ONCE} pages are asking bots already. Close one of them.")
    replay = entry.replay
    overlays, views = Overlays(entry.menu.adapter.overlay_interval), replay.views(seat)
    server.overlay_bots += 1
    try:
        spec = await asyncio.to_thread(menu_bot.spec, replay.game)
        async with RemoteBot(replay.game, spec) as bot:
            await bot.start(Seat(seat, len(replay.names), entry.seeds[seat]))

            async def overlay_at(step: int) -> bytes:
                passed = []
                while overlays.latest < step and (shown := next(views, None)):
                    if not overlays.lacks(shown[0]):
                        passed.append(shown)
                        continue
                    if passed:
                        await bot.show(passed)
                        passed = []
                    answer = await bot.act(shown[1], shown[0], overlay=True)
                    overlays.add(shown[0], answer.overlay)
                return overlays.at(step)

            yield overlay_at
    finally:
        server.overlay_bots -= 1
