"""`sparring generals connect` and `sparring generals server`."""

import json
import secrets
import sys
from collections.abc import Coroutine
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.text import counted, one_line

if TYPE_CHECKING:
    from sparring.games.generals.online.client.games import Played


class Queue(StrEnum):
    DUEL = "1v1"
    FREE_FOR_ALL = "ffa"
    TEAMS = "2v2"


def connect(
    bots: flags.Bots,
    server: Annotated[
        str, Option(metavar="URL", help="local, official (the public bot server) or a URL.")
    ] = "local",
    room: Annotated[
        str | None, Option("--room", metavar="ROOM", help="A private room. Default: a new one.")
    ] = None,
    queue: Annotated[Queue | None, Option(help="A public queue, in place of a room.")] = None,
    games: Annotated[int, Option(min=1, metavar="N", help="Leave after this many games.")] = 1,
    forever: Annotated[bool, Option("--forever", help="Play until stopped.")] = False,
    username: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A name such as '[Bot] mine', of up to 18 characters. Give it once for each bot.",
        ),
    ] = None,
    team: Annotated[
        str | None,
        Option(
            metavar="T,T...",
            help="The team of each bot, or one for all: 1 to 16, or in the 2v2 queue an id "
            "that allies share.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A room option, such as game_speed=4."),
    ] = None,
    force_start: Annotated[bool, Option(help="Vote to start with whoever is there.")] = True,
    min_players: Annotated[
        int,
        Option(
            min=1,
            max=16,
            metavar="N",
            help="Vote to start only once the room has this many players.",
        ),
    ] = 1,
    chat: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Say this as each game starts.")
    ] = None,
    retry: Annotated[
        float | None,
        Option(
            min=0,
            metavar="SECONDS",
            help="Give up after failing to join for this long. "
            "Default: 10 at first, 120 if throttled, and 600 once it has joined.",
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="A seed for the bots' own randomness.")
    ] = None,
    db: flags.Db = None,
    as_json: flags.Json = False,
) -> None:
    """Play bots on a generals.io server: your own, or the public one.

    The user id comes from $SPARRING_USER_ID, or from a private file that is made on first use.

    Example: sparring generals connect planner mybot.py --room practice --games 5
    """
    from sparring.arena.bots.specs import parse_bots
    from sparring.arena.runs.store import Store
    from sparring.games.generals.game import Generals
    from sparring.games.generals.online.addresses import locate
    from sparring.games.generals.online.client import Session
    from sparring.games.generals.online.client.request import Request
    from sparring.games.generals.online.protocol import RoomOptions

    options = flags.game_options(settings)
    if options.pop("rules", "classic") != "classic":
        raise UsageError(
            "Online games have the classic rules. "
            "For the competition's, use sparring match generals --set rules=competition."
        )
    request = Request(
        address=locate(server),
        bots=parse_bots(Generals(), bots),
        room=secrets.token_hex(3) if room is None and queue is None else room,
        queue=queue and queue.value,
        names=username or (),
        teams=[each.strip() for each in team.split(",")] if team else (),
        options=RoomOptions.parse(options, "room"),
        force_start=force_start,
        players=min_players,
        chat=chat or (),
        games=None if forever else games,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        retry=retry,
    )

    def invite() -> None:
        if request.room:
            link = f"To join: {request.address.room_link(request.room)}"
            print(link, file=sys.stderr if as_json else sys.stdout, flush=True)

    session = Session(request, db=db, log=log, report=lambda game: _report(game, as_json))
    try:
        _run(session.run(invite))
    finally:
        if run := session.games.recorder.run:
            with Store(db, create=False) as store:
                log(
                    f"{counted(session.games.count, 'game')} stored: {store.command('report', run)}"
                )


def server(
    port: Annotated[
        int, Option(min=0, max=65535, metavar="P", help="The port. 0 takes any free one.")
    ] = 8080,
    host: Annotated[
        str,
        Option(metavar="ADDRESS", help="The address to listen on. 0.0.0.0 lets other machines in."),
    ] = "127.0.0.1",
    speed: Annotated[
        float,
        Option(
            metavar="X",
            help="The speed of games, from 0.25 to 1000. At 1 a half-turn takes half a second.",
        ),
    ] = 1,
    fill: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="A bot to play whoever joins. Give it once for each seat."),
    ] = None,
    room: Annotated[
        str | None,
        Option("--room", metavar="ROOM", help="Fill only this room. Default: all, and the queues."),
    ] = None,
    kicks: Annotated[bool, Option(help="Remove idle players, as generals.io does.")] = True,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Let a bot in this web page connect.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="The same seed gives the same maps.")
    ] = None,
    db: flags.Db = None,
) -> None:
    """Run a generals.io server that existing bots can join unchanged.

    Example: sparring generals server --fill planner --speed 10
    """
    import asyncio
    import gc

    from sparring.arena.bots.specs import parse_bot
    from sparring.arena.runs.store import Store
    from sparring.games.generals.game import Generals
    from sparring.games.generals.online.protocol import MAX_SPEED, MIN_SPEED
    from sparring.games.generals.online.server import Server, Settings
    from sparring.games.generals.scenario import MAX_PLAYERS

    if not MIN_SPEED <= speed <= MAX_SPEED:
        raise UsageError(f"The speed must be {MIN_SPEED} to {MAX_SPEED}, not {speed:g}.")
    if room is not None and not fill:
        raise UsageError(
            "--room says where --fill seats its bots. Any room can be joined without it."
        )
    if len(fill or ()) > MAX_PLAYERS:
        raise UsageError(f"A game has at most {MAX_PLAYERS} seats to fill.")
    settings = Settings(
        speed=speed,
        fill=[parse_bot(Generals(), bot) for bot in fill or ()],
        fill_room=room,
        kicks=kicks,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        origins=[origin.rstrip("/") for origin in allow_origin or ()],
        log=log,
    )
    running = Server(settings, host=host, port=port, db=db)

    async def serve() -> None:
        async with running:
            gc.freeze()  # Or each full collection would walk through all of Numba.
            print(f"Listening on {running.url}", flush=True)
            await asyncio.Event().wait()

    try:
        _run(serve())
    finally:
        if run := running.state.archive.recorder.run:
            with Store(db, create=False) as store:
                log(f"The games are stored: {store.command('report', run)}")


def log(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def _run(work: Coroutine[Any, Any, None]) -> None:
    """SIGTERM stops it as tidily as Ctrl-C does, also in a job that ignores Ctrl-C."""
    import asyncio
    import contextlib
    import signal

    async def stoppable() -> None:
        task = asyncio.current_task()
        assert task
        with contextlib.suppress(RuntimeError):  # On Windows, and off the main thread.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        await work

    # A thread that is storing a game must hand the interpreter back before a half-turn is late.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        sys.setswitchinterval(usual)


def _report(game: "Played", as_json: bool) -> None:
    from sparring.arena.runs.terminal import excerpt

    names, outcome = game.ours[0].start.names, game.outcome
    for each in game.ours:
        if fault := each.fault:
            log(f"{names[each.seat]} faulted {fault.moment} ({fault.kind}): {fault.message}")
            print(excerpt(fault.detail), file=sys.stderr, end="\n" * bool(fault.detail))
        if each.late:
            log(f"{names[each.seat]}: {counted(each.late, 'move')} came too late to be played.")
    if as_json:
        print(json.dumps(game.to_json()), flush=True)
        return
    verbs = {1.0: "won", 0.5: "drew", 0.0: "lost"}
    fates = ", ".join(f"{names[w.seat]} {verbs[outcome.scores[w.seat]]}" for w in game.ours)
    line = f"Game {game.number + 1}: {fates} after {counted(game.steps, 'half-turn')}. {game.link}"
    print(one_line(line), flush=True)
