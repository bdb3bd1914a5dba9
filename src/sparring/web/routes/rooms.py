"""Joining a room. The game server is the one that the command line named."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from sparring.core.errors import UsageError
from sparring.core.text import one_line
from sparring.web.routes.play import Name, person
from sparring.web.state import Server, Visitor, reply

private = APIRouter(prefix="/api")


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str
    room: Annotated[str, Field(min_length=1, max_length=64)]
    name: Name


@private.post("/rooms")
async def join(entry: Entry, server: Server, visitor: Visitor) -> Response:
    if entry.game not in server.rooms:
        raise UsageError("That game has no rooms to join here.")
    room = server.rooms[entry.game].join(one_line(entry.room), person(entry.name), visitor)
    server.lobby.open(room)
    return reply({"id": room.id})
