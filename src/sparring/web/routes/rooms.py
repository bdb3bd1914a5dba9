"""Joining a room on the game server that the command line named."""

import secrets
from collections.abc import Sequence

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from sparring.core.errors import UsageError
from sparring.core.records import Record
from sparring.core.text import one_line
from sparring.web.routes.play import Name
from sparring.web.state import Server, Visitor, reply

private = APIRouter(prefix="/api")


class RoomEntry(BaseModel, extra="forbid"):
    game: str
    room: str = Field(min_length=1, max_length=64)
    name: Name


@private.post("/rooms")
async def join(entry: RoomEntry, server: Server, visitor: Visitor) -> Response:
    """A person has one connection under a name: they return to it, or it is closed first."""
    if entry.game not in server.rooms:
        raise UsageError("That game has no rooms to join here.")
    menu, room = server.menu(entry.game), one_line(entry.room)
    if not (name := " ".join(one_line(entry.name).split())):
        raise UsageError("Give a name, by which the others in the room will know you.")
    for session in list(server.lobby.sessions.values()):
        status = session.status()
        if status.get("room", {}).get("ownName") != name:
            continue
        is_in = not (session.ended or status["out"] or session.dismissed.is_set())
        if is_in and session.owner != visitor:
            raise UsageError("Another browser is playing under that name. Choose another.")
        if is_in and status["room"]["name"] == room:
            return reply({"id": session.id})
        if is_in and session.phase == "running":
            raise UsageError(f"You are still playing in the room {status['room']['name']}.")
        await server.lobby.leave(session)

    def keep(record: Record, names: Sequence[str]) -> str:
        replay = menu.adapter.replay(menu.game, record, names)
        return server.replays.add(f"room-{secrets.token_hex(8)}", replay, menu, f"Room {room}")

    session = server.rooms[entry.game].join(room, name, visitor, keep)
    server.lobby.open(session)
    return reply({"id": session.id})
