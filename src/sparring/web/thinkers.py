"""Two ways to learn what a bot thinks at a step. Each gives a function from a step to JSON."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeAlias

from sparring.arena.bots.remote import RemoteBot
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.web.hub import Hub
from sparring.web.menu import Offer
from sparring.web.replay_index import Showing
from sparring.web.runner import GameRunner
from sparring.web.seats import Thoughts

Think: TypeAlias = Callable[[int], Awaitable[bytes]]
Thinker: TypeAlias = contextlib.AbstractAsyncContextManager[Think]

_AT_ONCE = 8


@contextlib.asynccontextmanager
async def overhear(table: GameRunner, index: int) -> AsyncIterator[Think]:
    """What the bot in a seat of a live game really thought."""
    seat = table.seats.get(index)
    if seat and table.lineup.stage.candid:
        seat.watched = True
    elif seat is None or not seat.watched or not table.may_see(index):
        raise SparringError("Nobody in that seat is thinking aloud.")

    async def think(step: int) -> bytes:
        match = table.match
        await table.until(
            lambda: seat.answered >= step or index not in match.to_move or match.step > step
        )
        return seat.thoughts.at(step)

    yield think


@contextlib.asynccontextmanager
async def ask_again(hub: Hub, showing: Showing, seat: int, offer: Offer) -> AsyncIterator[Think]:
    """What any bot makes of a seat's views. It is shown them in order, as far as it is asked."""
    if hub.thinkers >= _AT_ONCE:
        raise SparringError(f"{_AT_ONCE} pages are asking bots already. Close one of them.")
    reel = showing.reel
    thoughts, views = Thoughts(hub.menu(reel.game.name).stage.glance), reel.views(seat)
    hub.thinkers += 1
    try:
        async with RemoteBot(reel.game, await asyncio.to_thread(offer.spec, reel.game)) as bot:
            await bot.start(Seat(seat, len(reel.names), showing.seeds[seat]))

            async def think(step: int) -> bytes:
                passed = []
                while thoughts.latest < step and (shown := next(views, None)):
                    if not thoughts.lacks(shown[0]):
                        passed.append(shown)
                        continue
                    if passed:
                        await bot.show(passed)
                        passed = []
                    answer = await bot.act(shown[1], shown[0], overlay=True)
                    thoughts.add(shown[0], answer.overlay)
                return thoughts.at(step)

            yield think
    finally:
        hub.thinkers -= 1
