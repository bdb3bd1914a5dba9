"""Lists the public API: the command line, and those names and options that the docs show.

After adding to it: python -m tests.promises.surface > tests/promises/api.txt
"""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import msgspec
import typer.main

import sparring
from sparring.cli import app
from sparring.core.encoder import encoder_class
from sparring.core.registry import bot_class, built_in_bots

ROOT = Path(__file__).parents[2]
GENERALS = "generals kit replays online planner partners datasets training trainers transformer "
GENERALS += "value-net evaluation tuning tutorial writing-bots"
MOVED = {
    "tutorial": "start/tutorial",
    "writing-bots": "start/writing-bots",
    "arena": "guides/rate-a-change",
    "review": "guides/review-losses",
    "tuning": "guides/tune-options",
    "kit": "guides/use-the-kit",
    "browser": "guides/use-the-browser",
    "trainers": "guides/train-a-net",
    "training": "guides/learn-from-replays",
    "rl": "guides/use-gymnasium",
    "neat": "guides/evolve-a-net",
    "your-game": "guides/add-a-game",
    "league": "guides/run-a-league",
    "online": "guides/play-online",
    "generals": "games/generals",
    "connect4": "games/connect4",
    "snake": "games/snake",
    "duel": "games/duel",
    "duel-protocol": "reference/duel-protocol",
    "replays": "reference/replays",
    "datasets": "reference/datasets",
    "evaluation": "reference/evaluation",
    "formats": "reference/formats",
    "architecture": "inside/architecture",
    "planner": "inside/planner",
    "contributing": "inside/contributing",
    "figures": "inside/figures",
    "value-net": "inside/nets",
    "beliefs": "inside/algorithms",
}
GAMES = {
    "generals": GENERALS,
    "connect4": "connect4",
    "snake": "snake snake-evolution",
    "duel": "duel duel-protocol",
}
MODULES = {
    "": "arena architecture league review writing-bots your-game rl",
    ".arena.pairings": "arena",
    ".arena.pool": "arena",
    ".core.kernels": "architecture",
    ".envs": "rl",
    ".learn": "trainers",
    ".neat": "neat",
    ".games.connect4": GAMES["connect4"],
    ".games.duel": GAMES["duel"],
    ".games.duel.messages": GAMES["duel"],
    ".games.generals": "generals replays",
    ".games.generals.bots.partners.styles": "partners",
    ".games.generals.bots.planner": "planner",
    ".games.generals.kit": "kit",
    ".games.generals.learn.actions": "datasets",
    ".games.generals.learn.loader": "datasets",
    ".games.generals.learn.observer": "datasets",
    ".games.generals.live": "generals",
    ".games.generals.picture": "generals replays",
    ".games.generals.replays": "replays",
    ".games.generals.text": "generals",
    ".games.generals.wire": "generals",
    ".games.snake": GAMES["snake"],
    **{f".games.{game}.encoder": "rl" for game in GAMES},
}
"""Each with the pages that describe it."""


def shown(pages):
    """The words that these pages set as code."""
    text = "".join(
        (ROOT / "docs" / f"{MOVED.get(page, page)}.md").read_text("utf-8") for page in pages.split()
    )
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))))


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


def names_of(module):
    own = (
        n
        for n, thing in vars(module).items()
        if getattr(thing, "__module__", "") == module.__name__
    )
    return getattr(module, "__all__", None) or sorted(own)


def lines():
    for place, pages in MODULES.items():
        module, words = importlib.import_module(f"sparring{place}"), shown(pages)
        if place == ".games.duel.messages":  # The pages name a message by its type in JSON.
            words |= {word.title() for word in words}
        for name in names_of(module):
            if name in words or name.lower() in words:  # As `view.head` shows a `View`.
                yield from describe(f"{module.__name__}.{name}", getattr(module, name), words)
    yield " ".join(["NEAT's settings:", *sparring.neat.Settings.model_fields])
    for words, command in commands():
        yield " ".join([f"$ {words}", *(flag for each in command.params for flag in each.opts)])
    for name, pages in GAMES.items():
        game, words = sparring.load_game(name), shown(f"{pages} rl")
        owners = {"options": game, "environment": encoder_class(type(game))}
        owners |= {f"bot {bot}": bot_class(game, bot) for bot in built_in_bots(game)}
        for title, owner in owners.items():
            own = shown("planner tuning") if title == "bot planner" else words
            options = getattr(owner, "Options", sparring.Options).model_fields
            yield " ".join([f"{name} {title}:", *(key for key in options if key in own)])


if __name__ == "__main__":
    print(*lines(), sep="\n")
