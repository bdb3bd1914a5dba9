"""Directives that list commands from their help texts, and bots from their options."""

import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator
from typing import Any

import typer.main
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import sparring
from sparring.cli import app
from sparring.cli.games import game_commands
from sparring.core.registry import bot_class, game_class
from sparring.learn.bot import NetBot
from sparring.search.mcts import Mcts
from sparring.search.minimax import Minimax


class _Listing(SphinxDirective):
    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        text = "\n\n".join(self.paragraphs(*self.arguments))
        return self.parse_text_to_nodes(text, allow_section_headings=True)

    def paragraphs(self, argument: str = "") -> Iterator[str]:
        """As Markdown."""
        raise NotImplementedError


class Commands(_Listing):
    """The general commands; with `GAME`, those that every game has; or else one game's own."""

    def paragraphs(self, argument: str = "") -> Iterator[str]:
        if not argument:
            found = typer.main.get_command(app).commands.items()
        elif argument == "GAME":
            found = _leaves(game_commands("GAME.py").commands)
        else:
            group = game_commands(argument)
            every = _leaves(
                {name: group.get_command(None, name) for name in group.list_commands(None)}
            )
            found = ((name, each) for name, each in every if _is_a_games_own(each))
        for name, command in found:
            yield from _help(" ".join(f"sparring {argument} {name}".split()), command)


class Bots(_Listing):
    """The generic bots, or else one game's own."""

    def paragraphs(self, argument: str = "") -> Iterator[str]:
        bots = {"minimax": Minimax, "mcts": Mcts, "FILE.onnx": NetBot}
        if argument:
            game = game_class(argument)
            bots = {name: bot_class(game, name) for name in game.bots}
        for name, bot in bots.items():
            yield f"### `{name}`"
            yield _escaped(inspect.getdoc(bot).partition("\n\n")[0])
            yield _options(getattr(bot, "Options", sparring.Options))


class Options(_Listing):
    """The fields of a subclass of `sparring.Options`, named as `module:Class`."""

    def paragraphs(self, argument: str = "") -> Iterator[str]:
        yield _options(pkgutil.resolve_name(argument))


def _leaves(commands: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in commands.items():
        if hasattr(command, "commands"):
            inner = {each: command.get_command(None, each) for each in command.list_commands(None)}
            yield from _leaves(inner, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def _is_a_games_own(command: Any) -> bool:
    return inspect.unwrap(command.callback).__module__.startswith("sparring.games.")


def _help(words: str, command: Any) -> Iterator[str]:
    context = typer.Context(command)
    about, _, example = command.help.replace("GAME.py", "GAME").partition("Example:")
    arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
    yield f"### `{words}`"
    yield _escaped(about)
    yield f"```text\n{' '.join([words, *arguments])} [OPTIONS]\n```"
    arguments_first = sorted(command.params, key=lambda each: each.param_type_name != "argument")
    records = filter(None, (each.get_help_record(context) for each in arguments_first))
    rows = [
        (f"`{re.sub(r' <(int|float|str|path|list)[^>]*>', '', flag)}`", _escaped(text))
        for flag, text in records
    ]
    yield _table(("Argument", "Meaning"), rows)
    yield f"For example: `{' '.join(example.split())}`"


def _options(schema: type[sparring.Options]) -> str:
    rows = []
    for name, default in schema().model_dump(mode="json").items():
        shown = ",".join(map(str, default)) if isinstance(default, list) else default
        meaning = _escaped(schema.model_fields[name].description or "")
        rows.append((f"`{name}`", "" if shown is None else str(shown), meaning))
    return _table(("Option", "Default", "Meaning"), rows) if rows else ""


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        " | ".join(["", *(" ".join(cell.split()).replace("|", r"\|") for cell in line), ""]).strip()
        for line in lines
    )


def _escaped(text: str) -> str:
    """Help is plain text, but for its `code`. Flags become code, and so keep their hyphens."""
    text = re.sub(r"(`[^`]*`)|(--\w[\w-]*)", lambda found: found[1] or f"`{found[2]}`", text)
    return re.sub(r"(`[^`]*`)|([<*_\[])", lambda found: found[1] or f"\\{found[2]}", text)


def setup(sphinx: Sphinx) -> None:
    sphinx.add_directive("commands", Commands)
    sphinx.add_directive("bots", Bots)
    sphinx.add_directive("options", Options)
