"""Joining a room. The game server is the one that the command line named."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from sparring.core.errors import UsageError
from sparring.core.text import one_line
from sparring.web.hub import TheHub, Visitor, reply
from sparring.web.routes.play import Name, person

private = APIRouter(prefix="/api")


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    room: Annotated[str, Field(min_length=1, max_length=64)]
    name: Name


@private.post("/rooms")
async def join(entry: Entry, hub: TheHub, visitor: Visitor) -> Response:
    from sparring.games.generals.web.room import Room

    if hub.settings.server is None:
        raise UsageError("No game server was named. Start the app with --server URL.")
    room = Room(hub.settings.server, one_line(entry.room), person(entry.name), visitor)
    hub.lobby.open(room)
    return reply({"id": room.id})
