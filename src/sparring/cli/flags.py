"""Arguments and flags that mean the same in every command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sparring.core.errors import UsageError

if TYPE_CHECKING:
    from sparring.arena.bots.specs import BotSpec
    from sparring.arena.runs.summary import Summary

_BOT = (
    "A built-in name, NAME:KEY=VALUE,..., FILE.py, FILE.py:Class, "
    "a model, a folder with a run.sh, or a program as cmd:COMMAND or grid:COMMAND. "
    "NAME=BOT gives it a name to show."
)

Game = Annotated[
    str, Argument(metavar="GAME", help="A game's name, such as generals, or a game's FILE.py.")
]
Bot = Annotated[str, Argument(metavar="BOT", help=_BOT)]
Bots = Annotated[list[str], Argument(metavar="BOT", help=_BOT)]
Run = Annotated[int, Argument(metavar="RUN", help="The run's number, as `sparring runs` lists it.")]

Seed = Annotated[int | None, Option(metavar="S", help="The same seed gives the same games.")]
Workers = Annotated[
    int | None,
    Option(
        metavar="W",
        help="The number of processes: one a core by default. 0 runs in this one, for debugging.",
    ),
]
Cluster = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Use the workers of this Dask scheduler in place of local processes.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set an option of the game. `sparring bots GAME` lists them. Repeatable.",
    ),
]
Maps = Annotated[
    str | None,
    Option(metavar="PATH", help="Play on the maps of these replays: --set maps=PATH for short."),
]
MoveTime = Annotated[
    float | None, Option(metavar="SECONDS", help="A bot that takes longer for a move loses.")
]
Sandbox = Annotated[
    bool, Option("--sandbox", help="Run all but built-in bots in a sandbox, as a league does.")
]
Limits = Annotated[
    list[str] | None,
    Option(
        "--limit",
        metavar="KEY=N",
        help="Change a limit of each sandbox: memory=2048 or disk=256, in MB, or processes=64.",
    ),
]
Db = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="The database of stored runs. Default: $SPARRING_DB, or one in your data folder.",
    ),
]
Table = Annotated[
    int, Option(min=16, metavar="MB", help="The size of each worker's transposition table.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[
    bool, Option("--force", help="Replace files that are not the earlier output of this work.")
]


def game_options(pairs: list[str] | None, maps: str | None = None) -> dict[str, str]:
    from sparring.arena.bots.specs import settings

    return settings(pairs or (), "--set") | ({} if maps is None else {"maps": maps})


def sandbox(wanted: bool, limits: list[str] | None) -> bool | dict[str, str]:
    from sparring.arena.bots.specs import settings

    if limits and not wanted:
        raise UsageError("--limit needs a sandbox.")
    return settings(limits, "--limit") if limits else wanted


def store_files(db: Path | None) -> list[Path]:
    """The store in use, with the files that SQLite keeps beside it."""
    from sparring.arena.runs.store import store_path

    path = store_path(db).resolve()
    return [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm")]


def bot_files(spec: "BotSpec") -> list[Path]:
    """The files that a bot is made of, and the words of its command, which may name some."""
    return [*map(spec.path_of, spec.identity), *map(Path, spec.command)]


def show(summary: "Summary", as_json: bool) -> None:
    import json

    from sparring.arena.runs.terminal import print_summary
    from sparring.core.console import plain_console

    if as_json:
        print(json.dumps(summary.to_json()))
    else:
        print_summary(plain_console(), summary)
