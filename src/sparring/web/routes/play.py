"""Starting and leaving games, and the socket through which a page follows one."""

import asyncio
import itertools
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Response, WebSocket
from pydantic import BaseModel, Field

from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.seeds import derive
from sparring.core.text import counted, one_line
from sparring.web.adjusting import adjusted
from sparring.web.lineup import Lineup
from sparring.web.menu import Menu
from sparring.web.menu_bots import MenuBot
from sparring.web.routes.sockets import either, messages, send
from sparring.web.runner import GameRunner
from sparring.web.session import Session, Viewer
from sparring.web.state import Server, ServerState, Visitor, reply

router = APIRouter(prefix="/api")
"""What a visitor of a public server may use too."""
Name = Annotated[str, Field(max_length=40)]


class Setup(BaseModel, extra="forbid"):
    game: str
    bots: list[str] = Field(max_length=32)
    options: list[dict[str, Any]] = []
    """For each of the bots, the options to set."""
    name: Name | None = "You"
    """The person's, who takes the first seat. None for a game between bots."""
    teams: list[Annotated[int, Field(ge=-(2**31), lt=2**31)]] | None = None
    """None for those of the command line, and empty for no teams."""
    chosen: dict[str, str] = {}
    seed: int | None = None
    speed: float = 1
    coach: str | None = None


@router.post("/games")
async def start(setup: Setup, server: Server, visitor: Visitor) -> Response:
    menu, public = server.menu(setup.game), server.settings.public
    if public and (setup.name is None or setup.coach):
        raise UsageError("This server is for playing against its bots, and for nothing else.")
    if public and (setup.seed is not None or any(setup.options)):
        raise UsageError("This server chooses the maps, and its bots play as they are.")
    if len(setup.options) > len(setup.bots):
        raise UsageError("There are options for more bots than are to play.")
    players: list[MenuBot | str] = [] if setup.name is None else [person(setup.name)]
    for id, values in itertools.zip_longest(setup.bots, setup.options):
        players.append(await adjusted(menu, menu.bot(id), values))
    game, rounds = _rules(menu, setup, len(players)), itertools.count()

    def new_match() -> Any:
        """With a seed, the first map is that of a match with the same seed."""
        seed = secrets.randbits(63) if setup.seed is None else setup.seed
        position = game.setup(derive(seed, "map", next(rounds), 0), len(players))
        return menu.adapter.begin(game, position)

    lineup = Lineup(
        menu=menu,
        players=menu.adapter.seating(setup.chosen, players),
        sides=menu.adapter.sides(game, len(players)),
        new_match=new_match,
        speed=server.settings.checked_speed(setup.speed),
        coach=menu.bot(setup.coach) if setup.coach else None,
    )
    return await open_game(server, lineup, visitor)


@router.post("/games/{id}/rematch")
async def rematch(id: str, server: Server, visitor: Visitor) -> Response:
    """Also of a game that has been closed, or that could not start."""
    if lineup := server.lobby.past(id, visitor).lineup:
        return await open_game(server, lineup, visitor)
    last = server.runner(id, visitor)
    return await open_game(server, last.lineup, visitor, last)


@router.post("/games/{id}/leave")
async def leave(id: str, server: Server, visitor: Visitor) -> Response:
    """A person who is still playing has surrendered."""
    if id in server.lobby.sessions:
        await server.lobby.leave(server.lobby.find(id, visitor))
    return reply({})


@router.post("/seating")
async def seating(setup: Setup, server: Server) -> Response:
    """The seat that each player will get. A person comes first."""
    players = list(range(len(setup.bots) + (setup.name is not None)))
    seated = server.menu(setup.game).adapter.seating(setup.chosen, players) if players else []
    return reply([seated.index(player) for player in players])


@router.post("/preview")
async def preview(setup: Setup, server: Server) -> Response:
    """A map of the chosen kind. It is drawn apart from the one that will be played."""
    menu, players = server.menu(setup.game), len(setup.bots) + (setup.name is not None)
    game = _rules(menu, setup, players)
    game = menu.adapter.for_preview(game) if server.settings.public else game
    position = await asyncio.to_thread(game.setup, secrets.randbits(63), players)
    return reply(menu.adapter.begin(game, position).frame(None))


@router.get("/games")
async def running(server: Server, visitor: Visitor) -> Response:
    return reply(
        [
            {**each.status(), "step": each.step}
            for each in server.lobby.sessions.values()
            if not each.ended and server.lobby.may_see(each.owner, visitor)
        ]
    )


@router.websocket("/games/{id}")
async def follow(
    socket: WebSocket, id: str, server: Server, visitor: Visitor, seat: int | None = None
) -> None:
    await socket.accept()
    try:
        session = server.lobby.find(id, visitor)
    except SparringError:
        past = server.lobby.past(id, visitor)
        await send(socket, "gone", stored=past.stored, rematch=past.lineup is not None)
        return
    viewer = Viewer(seat)
    session.join(viewer)
    try:
        await either(_listen(socket, server, session, viewer), _report(socket, session, viewer))
    finally:
        session.leave(viewer)


def person(name: str) -> str:
    return one_line(name.strip()) or "You"


async def open_game(
    server: ServerState, lineup: Lineup, visitor: str, last: GameRunner | None = None
) -> Response:
    match = await asyncio.to_thread(lineup.new_match)
    runner = GameRunner(lineup, match, visitor, server.settings)
    if runner.person is not None and (match.is_out(runner.person) or not match.to_move):
        raise UsageError("That player is out of the game by then. Go back a little.")
    if last:
        last.dismiss(given_up=True)
    server.lobby.open(runner)
    runner.spares = last.hand_over() if last else []
    return reply({"id": runner.id})


def _rules(menu: Menu, setup: Setup, players: int) -> Game[Any, Any]:
    allowed = menu.game.players
    if players not in allowed or players > menu.most:
        span = f"{min(allowed)} to " * (min(allowed) < menu.most) + counted(menu.most, "player")
        raise UsageError(f"A game here is for {span}, not {players}.")
    return menu.adapter.configure(setup.chosen, setup.teams)


async def _listen(socket: WebSocket, server: ServerState, session: Session, viewer: Viewer) -> None:
    async for message in messages(socket):
        try:
            await session.handle(viewer, message)
        except SparringError as error:
            await send(socket, "error", error=server.settings.for_page(error))


async def _report(socket: WebSocket, session: Session, viewer: Viewer) -> None:
    status, frames, can_rematch = None, -1, isinstance(session, GameRunner)
    while True:
        viewer.stale.clear()
        closed = session.closed
        if (now := session.status()) != status:
            await send(socket, "status", **(status := now))
        if frames != session.frames:
            frames = session.frames
            if frame := session.frame(viewer):
                await send(socket, "frame", handled=viewer.handled, **frame)
        if closed:
            return await send(socket, "gone", stored=session.stored, rematch=can_rematch)
        await viewer.stale.wait()
