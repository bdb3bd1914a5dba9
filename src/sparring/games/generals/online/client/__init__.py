"""Playing Sparring's bots on a generals.io server."""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path

from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.games import Games, Played
from sparring.games.generals.online.client.player import Player
from sparring.games.generals.online.client.request import Request


class Session:
    """Several bots, each on its own connection."""

    def __init__(
        self,
        request: Request,
        *,
        db: str | Path | None = None,
        log: Callable[[str], None] = lambda _: None,
        report: Callable[[Played], None] = lambda _: None,
    ) -> None:
        self.games, self.players = Games(request, db, log, report), list[Player]()
        accounts, party = Accounts(), secrets.token_hex(4)
        for index in range(len(request.bots)):
            team = request.team_of(index) or f"{party}-{index // 2}"  # Our bots pair off in order.
            self.players.append(Player(index, team, accounts, self.games, self.players))

    async def run(self, ready: Callable[[], None] = lambda: None) -> None:
        """`ready` is called once the bots are warm, just before they connect."""
        tasks: list[asyncio.Task[None]] = []
        try:
            for player in self.players:  # One at a time, so that kernels are compiled once.
                await player.runner.prepare()
            ready()
            tasks = [asyncio.create_task(player.run()) for player in self.players]
            # One that returns has seen the last game end. Those in other games play them out.
            running = dict(zip(tasks, self.players, strict=True))
            while running and (
                self.games.wants_more or any(each.in_game for each in running.values())
            ):
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    del running[task]
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await asyncio.gather(*(player.runner.close() for player in self.players))
