"""Lists the public API: the command line, the names of the reference, and the options of pages.

After adding to it: python -m tests.promises.surface > tests/promises/api.txt
"""

import dataclasses
import inspect
import pkgutil
import re
from pathlib import Path

import msgspec
import typer.main

import sparring
from sparring.cli import app
from sparring.core.encoder import encoder_class
from sparring.core.registry import bot_class, built_in_bots

DOCS = Path(__file__).parents[2] / "docs"
GAMES = {
    "generals": "games/generals inside/algorithms inside/nets reference/training",
    "connect4": "games/connect4",
    "snake": "games/snake",
    "duel": "games/duel",
}
"""Each with the pages that name its options and those of its bots."""


def shown(pages):
    """The words that these pages set as code."""
    text = "".join((DOCS / f"{page}.md").read_text("utf-8") for page in pages.split())
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))))


def reference():
    """Each name of the Python API's page, with the members that it lists."""
    text = (DOCS / "reference/python-api.md").read_text("utf-8")
    directive = r"\.\. (\w+):: (\S+)(?:\n +:members:((?:.|\n )*))?"
    found = {}
    for kind, name, members in re.findall(directive, text):
        if kind == "currentmodule":
            module = name
        elif kind == "autoattribute":
            owner, member = name.split(".")
            found[f"{module}:{owner}"].add(member)
        else:
            found[f"{module}:{name}"] = set(re.findall(r"\w+", members))
    return found


def call(function):
    """The names and kinds of its parameters, and which may be left out."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters)).replace("=0", "?")


def describe(name, thing, words):
    if not inspect.isclass(thing):
        yield name + (call(getattr(thing, "py_func", thing)) if callable(thing) else "")
        return
    has_fields = dataclasses.is_dataclass(thing) or issubclass(thing, msgspec.Struct | tuple)
    is_ours = getattr(thing.__init__, "__module__", "").startswith("sparring")
    yield name + (call(thing) if has_fields or is_ours else "")
    ours = [base for base in thing.__mro__ if base.__module__.startswith("sparring")]
    ours = [base for base in ours if base is thing or base not in (sparring.Bot, sparring.Encoder)]
    for member in sorted({key for base in ours for key in vars(base) if key[0] != "_"} & words):
        if inspect.isfunction(found := getattr(thing, member, None)) or inspect.ismethod(found):
            yield f"{name}.{member}{call(found)}"
        elif not (member.startswith("model_") or (has_fields and member in call(thing))):
            yield f"{name}.{member}"


def commands(command=None, words="sparring"):
    """Those of our own games, and not of others that happen to be installed."""
    command = command or typer.main.get_command(app)
    yield words, command
    if hasattr(command, "commands"):
        own = command.list_commands(None) if words != "sparring" else [*command.commands, *GAMES]
        for name in own:
            yield from commands(command.get_command(None, name), f"{words} {name}")


def lines():
    listed = reference()
    for name, members in listed.items():
        thing = pkgutil.resolve_name(name)
        if inspect.isclass(thing) and issubclass(thing, sparring.Encoder):
            members |= listed["sparring:Encoder"]
        yield from describe(name.replace(":", "."), thing, members)
    yield " ".join(["NEAT's settings:", *sparring.neat.Settings.model_fields])
    for words, command in commands():
        yield " ".join([f"$ {words}", *(flag for each in command.params for flag in each.opts)])
    for name, pages in GAMES.items():
        game, words = sparring.load_game(name), shown(f"{pages} guides/use-gymnasium")
        owners = {"options": game, "environment": encoder_class(type(game))}
        owners |= {f"bot {bot}": bot_class(game, bot) for bot in built_in_bots(game)}
        for title, owner in owners.items():
            own = shown("inside/planner") if title == "bot planner" else words
            options = getattr(owner, "Options", sparring.Options).model_fields
            yield " ".join([f"{name} {title}:", *(key for key in options if key in own)])


if __name__ == "__main__":
    print(*lines(), sep="\n")
