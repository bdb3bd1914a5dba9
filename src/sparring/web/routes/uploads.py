"""Opening a file that was dropped on a page: any game's record, or a game's own replay file."""

import asyncio
import hashlib
import tempfile
from pathlib import Path

import msgspec
from fastapi import APIRouter, Request, Response

from sparring.arena.faults import explain
from sparring.arena.runs.recorder import UNFINISHED, adjudicated
from sparring.core.errors import SparringError, UsageError
from sparring.core.formats import json_text
from sparring.core.records import Record
from sparring.core.text import one_line
from sparring.web.guard import UPLOADS
from sparring.web.menu import Menu
from sparring.web.replay_source import ReplaySource
from sparring.web.settings import RefusalError
from sparring.web.state import Server, ServerState, reply

private = APIRouter()

_RECORD_LIMIT = 64 << 20


class _Head(msgspec.Struct):
    """What tells a record from other JSON."""

    game: str
    rules_version: int
    names: list[str] = []


@private.post(UPLOADS)
async def upload(request: Request, server: Server, name: str = "Replay") -> Response:
    """The body is the file. `name` is only a title."""
    limit = max([_RECORD_LIMIT, *(menu.adapter.upload_limit for menu in server.menus.values())])
    if int(request.headers.get("content-length", 0)) > limit:
        raise RefusalError(413, f"The file is larger than {limit >> 20} MB.")
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "upload")).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
                digest.update(chunk)
        replay, menu = await asyncio.to_thread(_read, server, path)
    source = f"upload-{digest.hexdigest()[:16]}"
    return reply({"source": server.replays.add(source, replay, menu, one_line(name))})


def _read(server: ServerState, path: Path) -> tuple[ReplaySource, Menu]:
    try:
        text = json_text(path.read_bytes())
        head = msgspec.json.decode(text, type=_Head)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return _in_a_games_format(server, path)
    menu, record = server.menu_to_watch(head.game), Record.from_json(text.encode())
    try:
        *_, end = record.replay(menu.game)
        if (outcome := end.outcome) is None:
            raise SparringError("This game record stops before the end of the game.")
        if record.outcome.reason == UNFINISHED:  # Only to give it an end were its seats put out.
            gave_up = [seat for seat, score in enumerate(record.outcome.scores) if not score]
            outcome = adjudicated(outcome, gave_up, finished=False)
        names = list(map(one_line, head.names))
        if len(names) != len(outcome.scores):
            names = [f"Player {seat + 1}" for seat in range(len(outcome.scores))]
        played = msgspec.structs.replace(record, outcome=outcome)
        return menu.adapter.replay(menu.game, played, names), menu
    except SparringError:
        raise
    except Exception as error:  # A game's code trusts its own positions and moves.
        raise SparringError(f"This game record is damaged: {explain(error)[1]}") from None


def _in_a_games_format(server: ServerState, path: Path) -> tuple[ReplaySource, Menu]:
    refusals = []
    for menu in server.menus.values():
        try:
            if menu.adapter.upload_limit:
                return menu.adapter.read(path), menu
        except SparringError as error:
            refusals.append(error)
    raise refusals[0] if refusals else UsageError("This file is not a game record.")
