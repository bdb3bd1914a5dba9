"""Starting games, and the socket through which a page follows one."""

import asyncio
import functools
import itertools
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Response, WebSocket
from pydantic import BaseModel, ConfigDict, Field

from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.seeds import derive
from sparring.core.text import counted, one_line
from sparring.web.hub import Hub, TheHub, Visitor, reply
from sparring.web.menu import Menu, Offer
from sparring.web.runner import GameRunner, Lineup
from sparring.web.session import Session, Viewer
from sparring.web.sockets import either, messages, say

router = APIRouter(prefix="/api")
Name = Annotated[str, Field(max_length=40)]


class Setup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str
    bots: list[str] = Field(max_length=32)
    name: Name | None = "You"
    """The person's, who takes the first seat. None for a game between bots."""
    teams: list[Annotated[int, Field(ge=1, le=16)]] | None = None
    picks: dict[str, str] = {}
    seed: int | None = None
    speed: float = 1
    coach: str | None = None


@router.post("/games")
async def start(setup: Setup, hub: TheHub, visitor: Visitor) -> Response:
    menu, public = hub.menu(setup.game), hub.settings.public
    if public and (setup.name is None or setup.coach):
        raise UsageError("This server is for playing against its bots, and for nothing else.")
    players: list[Offer | str] = [] if setup.name is None else [person(setup.name)]
    players += map(menu.offer, setup.bots)
    game, rounds = _rules(menu, setup, len(players)), itertools.count()

    def deal() -> Any:
        """With a seed, the first map is that of a match with the same seed."""
        seed = secrets.randbits(63) if setup.seed is None else setup.seed
        position = game.setup(derive(seed, "map", next(rounds), 0), len(players))
        return menu.stage.begin(game, position)

    lineup = Lineup(
        stage=menu.stage,
        players=menu.stage.seating(setup.picks, players),
        sides=game.sides(len(players)),
        deal=deal,
        speed=hub.settings.checked_speed(setup.speed),
        coach=menu.offer(setup.coach) if setup.coach else None,
    )
    return await open_table(hub, lineup, visitor)


@router.post("/games/{id}/rematch")
async def rematch(id: str, hub: TheHub, visitor: Visitor) -> Response:
    last = hub.table(id, visitor)
    return await open_table(hub, replace(last.lineup, speed=last.speed), visitor, last)


@router.post("/preview")
async def preview(setup: Setup, hub: TheHub) -> Response:
    """A map of the chosen kind. It is never the one that will be played."""
    menu, players = hub.menu(setup.game), len(setup.bots) + (setup.name is not None)
    game = _rules(menu, setup, players)
    position = await asyncio.to_thread(game.setup, secrets.randbits(63), players)
    return reply(menu.stage.begin(game, position).frame(None))


@router.get("/games")
async def running(hub: TheHub, visitor: Visitor) -> Response:
    tables = (each for each in hub.lobby.sessions.values() if isinstance(each, GameRunner))
    return reply(
        [
            {**table.status(), "step": table.match.step}
            for table in tables
            if not table.ended and (table.owner == visitor or not hub.settings.public)
        ]
    )


@router.websocket("/games/{id}")
async def follow(
    socket: WebSocket, id: str, hub: TheHub, visitor: Visitor, seat: int | None = None
) -> None:
    await socket.accept()
    try:
        session = hub.lobby.find(id, visitor)
    except SparringError:
        return await say(socket, "gone", stored=hub.lobby.stored_as(id, visitor))
    viewer = Viewer(seat)
    session.join(viewer)
    try:
        return await either(_listen(socket, session, viewer), _report(socket, session, viewer))
    finally:
        session.leave(viewer)


def person(name: str) -> str:
    return one_line(name.strip()) or "You"


async def open_table(
    hub: Hub, lineup: Lineup, visitor: str, last: GameRunner | None = None
) -> Response:
    match = await asyncio.to_thread(lineup.deal)
    table = GameRunner(lineup, match, visitor, hub.settings, hub.journals[match.game.name])
    if table.person is not None and (match.is_out(table.person) or not match.to_move):
        raise UsageError("That player is out of the game by then. Go back a little.")
    if last:
        hub.lobby.dismiss(last)
    hub.lobby.open(table)
    table.spares = last.hand_over() if last else []
    return reply({"id": table.id})


def _rules(menu: Menu, setup: Setup, players: int) -> Game[Any, Any]:
    allowed: Sequence[int] = menu.stage.game.players
    if players not in allowed or players > menu.most:
        span = f"{min(allowed)} to " * (min(allowed) < menu.most) + counted(menu.most, "player")
        raise UsageError(f"A game here is for {span}, not {players}.")
    return menu.stage.configure(setup.picks, setup.teams)


async def _listen(socket: WebSocket, session: Session, viewer: Viewer) -> None:
    async for message in messages(socket):
        try:
            await session.handle(viewer, message)
        except SparringError as error:
            await say(socket, "error", error=str(error))


async def _report(socket: WebSocket, session: Session, viewer: Viewer) -> None:
    status, frames, send = None, -1, functools.partial(say, socket)
    while True:
        viewer.stale.clear()
        closed = session.closed
        if (now := session.status()) != status:
            await send("status", **(status := now))
        if frames != session.frames:
            frames = session.frames
            if frame := session.frame(viewer):
                await send("frame", handled=viewer.handled, **frame)
        if closed:
            return await send("gone", stored=session.stored)
        await viewer.stale.wait()
