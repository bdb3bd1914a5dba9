"""The commands for writing a bot or a game: what there is, a file to start from, and a check."""

import keyword
import math
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import SparringError, UsageError
from sparring.core.outputs import Outputs, holds, is_stream, writing
from sparring.core.paths import expanded
from sparring.core.text import one_line

if TYPE_CHECKING:
    from rich.console import Console

_GAMES, _ENOUGH_MOVES = 4, 1000
_NewFile = Annotated[
    Path, Argument(metavar="FILE", help="A new Python file. - is standard output.")
]


def bots(
    game: Annotated[
        str | None,
        Argument(metavar="GAME", help="The game whose bots to list. Default: every game."),
    ] = None,
) -> None:
    """List the built-in bots, with their options and the game's.

    Example: sparring bots generals
    """
    from sparring.core.console import plain_console
    from sparring.core.registry import bot_class, built_in_bots, game_class, game_names

    console = plain_console()
    for name in game_names() if game is None else [game]:
        rules = game_class(name)
        _describe(console, rules.name, rules, indent=0)
        for bot in built_in_bots(rules):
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


def new(game: flags.Game, file: _NewFile, force: flags.Force = False) -> None:
    """Write a small working bot to start from.

    Example: sparring new generals mybot.py
    """
    from sparring.arena.bots.starter import starter_source
    from sparring.core.game_files import origin
    from sparring.core.registry import built_in_bots, game_class

    rules, file = game_class(game), expanded(file)
    outputs = Outputs(force, [found.path] if (found := origin(rules)) else [])
    if _write(file, starter_source(rules), "bot", outputs):
        command = ["sparring", "match", game, str(file), next(iter(built_in_bots(rules)))]
        print(one_line(f"Wrote {file}. Try it: {shlex.join(command)}"))


def new_game(file: _NewFile, force: flags.Force = False) -> None:
    """Write a small working game to start from.

    Example: sparring new-game mygame.py
    """
    file = expanded(file)
    name = re.sub(r"[^\w-]", "_", file.stem) if file.suffix else "mygame"
    title = "".join(word.capitalize() for word in re.findall(r"[a-zA-Z0-9]+", name))
    if not title.isidentifier() or keyword.iskeyword(title):
        title = f"My{title or 'Game'}"
    template = Template(Path(__file__).with_name("starter_game.txt").read_text(encoding="utf-8"))
    if _write(file, template.substitute(name=name, Name=title), "game", Outputs(force)):
        print(one_line(f"Wrote {file}. Try it:"))
        for command in ("check {}", "match {} mcts random", "play {} --against mcts"):
            print(one_line(f"  sparring {command.format(shlex.quote(str(file)))}"))


def _write(file: Path, source: str, kind: str, outputs: Outputs) -> bool:
    """False if it went to a stream, where no message may follow."""
    if file.suffix.lower() != ".py" and not is_stream(file):
        raise UsageError(f"A {kind}'s file name ends in .py, as in {file.stem or 'my' + kind}.py.")
    outputs.claim(file, holds(source.encode()))
    with writing(file) as stream:
        stream.write(source.encode())
    return not is_stream(file)


def check(
    game: flags.Game,
    bot: Annotated[
        str | None,
        Argument(
            metavar="BOT", help="The bot to check, as for `match`. With none, the game is checked."
        ),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help=f"The number of games. Default: {_GAMES}; with no BOT, fewer if they are long.",
        ),
    ] = None,
    seed: flags.Seed = 0,
    settings: flags.Settings = None,
    move_time: flags.MoveTime = None,
    sandbox: flags.Sandbox = False,
    limits: flags.Limits = None,
) -> None:
    """Walk a bot through a few games, or test a game against the contract, and name what fails.

    Example: sparring check generals "cmd:node bot.js"
    """
    options, confined = flags.game_options(settings), flags.sandbox(sandbox, limits)
    if bot is None:
        if move_time is not None or confined:
            raise UsageError(f"{'--sandbox' if confined else '--move-time'} needs a BOT.")
        lines = _check_game(game, options, games, seed or 0)
    else:
        from sparring.arena.compliance import check_bot

        steps = check_bot(game, bot, games or _GAMES, seed or 0, options, move_time, confined)
        lines = (("ok" if step.passed else "FAILED", step.text, step.detail) for step in steps)

    from sparring.arena.runs.terminal import excerpt

    failed = False
    for status, text, detail in lines:
        print(f"{status:6} {one_line(text)}", flush=True)
        if detail:
            print(excerpt(detail))
        failed |= status == "FAILED"
    if failed:
        raise typer.Exit(1)


def _check_game(
    game: str, options: Mapping[str, object], games: int | None, seed: int
) -> Iterator[tuple[str, str, str]]:
    """With the fewest players that the options allow, the most, and then those between."""
    from sparring.core.conformance import examine
    from sparring.core.registry import load_game

    rules, counts, refusal = load_game(game, options), [], None
    for players in rules.players:
        try:
            rules.sides(players)
            counts.append(players)
        except UsageError as error:
            refusal = error
    if not counts:
        raise refusal or SparringError(f"The `players` of {rules.name} is an empty range.")
    counts.insert(1, counts.pop())
    starts = zip(cycle(counts), range(seed, seed + (games or _GAMES)))
    for finding in examine(rules, starts, math.inf if games else _ENOUGH_MOVES):
        yield finding.status, str(finding), finding.detail
