"""Lists the public API.

After adding to it: python -m tests.promises.surface > tests/promises/api.txt
"""

import dataclasses
import importlib
import inspect
import pkgutil

import msgspec
import typer.main

import sparring
from sparring.cli import app
from sparring.envs.codec import codec_class

GAMES = "generals", "connect4", "snake", "duel"
PACKAGES = ["", ".neat", ".envs", ".games.generals.replays", *(f".games.{game}" for game in GAMES)]
DOCUMENTED = {
    ".arena.pairings": "play_pairings",
    ".arena.pool": "open_pool",
    ".games.duel.messages": "Began Bell Drop Emote Emoted Fired Gone Grab Grabbed Hit Lean Look "
    "Moved Placed Reach Spawned Throw Trigger Used View",
    ".games.generals.learn.dataset": "Dataset",
    ".games.generals.learn.loader": "data_loader",
    ".games.generals.live": "LiveGame",
    ".games.generals.picture": "draw",
    ".games.generals.text": "parse render",
    ".games.generals.wire": "diff from_flat patch to_flat",
}


def call(function):
    """The names and kinds of its parameters, and which may be left out."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters)).replace("=0", "?")


def describe(name, thing):
    if not inspect.isclass(thing):
        yield name + call(getattr(thing, "py_func", thing))
        return
    has_fields = dataclasses.is_dataclass(thing) or issubclass(thing, msgspec.Struct | tuple)
    is_ours = getattr(thing.__init__, "__module__", "").startswith("sparring")
    yield name + (call(thing) if has_fields or is_ours else "")
    ours = [base for base in thing.__mro__ if base.__module__.startswith("sparring")]
    for member in sorted({key for base in ours for key in vars(base) if not key.startswith("_")}):
        if inspect.isfunction(found := getattr(thing, member, None)) or inspect.ismethod(found):
            yield f"{name}.{member}{call(found)}"
        elif not (member.startswith("model_") or (has_fields and member in call(thing))):
            yield f"{name}.{member}"


def commands(command=None, words="sparring"):
    command = command or typer.main.get_command(app)
    yield words, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{words} {name}")


def lines():
    for place in [*PACKAGES, *DOCUMENTED]:
        module = importlib.import_module(f"sparring{place}")
        for name in DOCUMENTED[place].split() if place in DOCUMENTED else module.__all__:
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))
    yield " ".join(["NEAT's settings:", *sparring.neat.Settings.model_fields])
    for words, command in commands():
        yield " ".join([f"$ {words}", *(flag for each in command.params for flag in each.opts)])
    for name in GAMES:
        game = sparring.load_game(name)
        yield " ".join([f"{name} options:", *game.Options.model_fields])
        yield " ".join([f"{name} environment:", *codec_class(name).Options.model_fields])
        for bot, place in game.bots.items():
            options = getattr(pkgutil.resolve_name(place), "Options", sparring.Options)
            yield " ".join([f"{name} bot {bot}:", *options.model_fields])


if __name__ == "__main__":
    print(*lines(), sep="\n")
