"""The commands that open the browser app."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from typer import Option

from sparring.cli import flags
from sparring.core.errors import UsageError

_PUBLIC_GAMES, _PUBLIC_IDLE, _GAMES = 8, 180, 32

Port = Annotated[
    int | None,
    Option(
        metavar="P",
        min=0,
        max=65535,
        help="The port. Default: 8420, or any free one if that is in use.",
    ),
]
NoBrowser = Annotated[
    bool, Option("--no-browser", help="Print the address, and do not open a browser.")
]
Server = Annotated[
    str | None,
    Option(metavar="URL", help="The game server whose rooms you can join. Default: a local one."),
]


def ui(
    bot: Annotated[
        list[str] | None,
        Option("--bot", metavar="BOT", help="Offer this bot too. Give it once for each."),
    ] = None,
    game: Annotated[
        str | None,
        Option("--game", metavar="GAME", help="Offer only this game: a name or FILE.py."),
    ] = None,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    db: flags.Db = None,
    dataset: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A dataset for the Data page.")
    ] = None,
    model: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A model whose predictions the Data page shows."),
    ] = None,
    training: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="A training run whose curves to show.")
    ] = None,
    server: Server = None,
    public: Annotated[
        bool, Option("--public", help="Let others play the bots, and nothing else.")
    ] = False,
    max_games: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help=f"The most games at once. Default: {_GAMES}, or {_PUBLIC_GAMES} with --public.",
        ),
    ] = None,
    idle: Annotated[
        int | None,
        Option(
            metavar="SECONDS",
            min=1,
            help="End a game whose player makes no move for this long. "
            f"Default: no limit, or {_PUBLIC_IDLE} with --public.",
        ),
    ] = None,
    host: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="The address to listen on. Default: 127.0.0.1, or 0.0.0.0 with --public.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A domain name by which browsers reach this server."),
    ] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open the browser app: play the bots, watch games, and look at runs and data.

    Example: sparring ui --bot mybot.py
    """
    from sparring.web.serve import serve
    from sparring.web.settings import Settings

    if public and (dataset or model or training):
        raise UsageError("A public server has no Data page. Leave out --public, or the files.")
    chosen = Settings(
        host=host or ("0.0.0.0" if public else "127.0.0.1"),
        allowed_hosts=allow_host or (),
        db=db,
        game=game,
        options=flags.game_options(settings, maps),
        bots=bot or (),
        public=public,
        max_games=max_games or (_PUBLIC_GAMES if public else _GAMES),
        idle=idle or (_PUBLIC_IDLE if public else None),
        server=server,
        datasets=dataset or (),
        models=model or (),
        trainings=training or (),
    )
    serve(chosen, port, "/", browser=not no_browser)


def play(
    game: flags.Game,
    against: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="An opponent. Give it once for each. Default: a built-in bot."),
    ] = None,
    settings: flags.Settings = None,
    maps: flags.Maps = None,
    seed: flags.Seed = None,
    speed: Annotated[
        float, Option(metavar="X", help="A multiple of the normal speed, from 0.25 to 32.")
    ] = 1,
    db: flags.Db = None,
    room: Annotated[
        str | None, Option("--room", metavar="ROOM", help="Join this room on --server instead.")
    ] = None,
    server: Server = None,
    terminal: Annotated[
        bool, Option("--terminal", help="Play in the terminal, in place of the browser.")
    ] = False,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Play a game against bots, in the browser or the terminal.

    Example: sparring play mygame.py --against mcts
    """
    from sparring.core.registry import game_class, load_game, resolve
    from sparring.web.settings import Settings

    rules = game_class(game)
    options = flags.game_options(settings, maps)
    if room is not None:
        from sparring.web.adapter import adapter_class

        if not adapter_class(rules).rooms:
            raise UsageError(f"{rules.name} has no rooms to join. Leave out --room.")
        if against or terminal or not room.strip():
            raise UsageError("--room takes the name of a room, and no --against or --terminal.")
    if terminal:
        play_here = resolve(rules.terminal or "sparring.cli.terminal_board:play")
        speed = Settings(speed=speed).speed
        play_here(load_game(rules, options), against=against or [], seed=seed, speed=speed, db=db)
        return

    from sparring.web.serve import serve

    chosen = Settings(
        db=db,
        game=game,
        options=options,
        against=against or (),
        seed=seed,
        speed=speed,
        server=server,
    )
    page = "/play/new" if room is None else f"/room/{quote(room, safe='', errors='replace')}"
    serve(chosen, port, page, browser=not no_browser)
