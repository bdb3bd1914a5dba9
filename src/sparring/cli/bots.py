"""The commands for writing a bot: what there is, a file to start from, and a check."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, holds, is_stream, writing
from sparring.core.text import one_line

if TYPE_CHECKING:
    from rich.console import Console


def bots(
    game: Annotated[str | None, Argument(metavar="GAME", help="Default: every game.")] = None,
) -> None:
    """List the built-in bots, with their options and the game's.

    Example: sparring bots generals
    """
    from sparring.core.console import plain_console
    from sparring.core.registry import bot_class, game_class, game_names

    console = plain_console()
    for name in game_names() if game is None else [game]:
        rules = game_class(name)
        _describe(console, name, rules, indent=0)
        for bot in rules.bots:
            _describe(console, bot, bot_class(rules, bot), indent=2)


def _describe(console: "Console", name: str, thing: Any, indent: int) -> None:
    import inspect

    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    summary = " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())
    console.print(Text.assemble(" " * indent, (name, "bold"), f": {summary}"), soft_wrap=True)
    if (schema := getattr(thing, "Options", None)) and schema.model_fields:
        table = Table.grid(padding=(0, 2))
        for key, default in schema().model_dump(mode="json").items():
            shown = ",".join(map(str, default)) if isinstance(default, list) else default
            setting = f"{'' if indent else '--set '}{key}={'' if shown is None else shown}"
            table.add_row(Text(setting), Text(schema.model_fields[key].description or ""))
        console.print(Padding(table, (0, 0, 0, indent + 2), expand=False))
    console.print()


def new(
    game: flags.Game,
    file: Annotated[
        Path, Argument(metavar="FILE", help="A new Python file. - is standard output.")
    ],
    force: flags.Force = False,
) -> None:
    """Write a small working bot to start from.

    Example: sparring new generals mybot.py
    """
    from sparring.arena.bots.starter import starter_source
    from sparring.core.registry import game_class

    rules = game_class(game)
    file, source = file.expanduser(), starter_source(rules).encode()
    if file.suffix.lower() != ".py" and not is_stream(file):
        raise UsageError(f"A bot's file name ends in .py, as in {file.stem or 'mybot'}.py.")
    Outputs(force).claim(file, holds(source))
    with writing(file) as stream:
        stream.write(source)
    if is_stream(file):
        return
    command = shlex.join(["sparring", "match", game, str(file), *list(rules.bots)[:1]])
    print(one_line(f"Wrote {file}. Try it: {command}"))


def check(
    game: flags.Game,
    bot: flags.Bot,
    games: Annotated[int, Option(metavar="N", min=1, help="How many.")] = 4,
    seed: flags.Seed = 0,
    settings: flags.Settings = None,
    move_time: flags.MoveTime = None,
) -> None:
    """Walk a bot through a few games, and name the step that fails.

    Example: sparring check generals "cmd:node bot.js"
    """
    from sparring.arena.compliance import check_bot
    from sparring.arena.runs.terminal import excerpt

    options = flags.game_options(settings)
    for step in check_bot(game, bot, games, seed or 0, options, move_time):
        print(f"{'ok' if step.passed else 'FAILED':6} {one_line(step.text)}", flush=True)
        if step.detail:
            print(excerpt(step.detail))
        if not step.passed:
            raise typer.Exit(1)
