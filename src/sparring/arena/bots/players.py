"""Building a bot of any kind into the one shape that the referee calls."""

import contextlib
import inspect
import pickle
import pkgutil
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast, get_type_hints

import numpy as np
from pydantic import create_model

from sparring.arena.bots import folders
from sparring.arena.bots.programs import Program
from sparring.arena.bots.scripts import load_script
from sparring.arena.bots.specs import JSON_LINES, BotSpec
from sparring.arena.faults import CannotStartError, cannot_start, explain
from sparring.core.contract import Game, Seat
from sparring.core.errors import SparringError, UsageError
from sparring.core.options import Options
from sparring.core.outcome import Json, Outcome
from sparring.core.registry import bot_class
from sparring.core.seeds import derive


def _nothing(*_: object) -> None:
    pass


@dataclass(slots=True)
class Player:
    act: Callable[[Any], Any]
    start: Callable[[Seat], None] = _nothing
    finish: Callable[[Outcome], None] = _nothing
    overlay: Callable[[], object] = _nothing
    logits: Callable[[], Any] = _nothing
    """A net's scores for every action, at its last move."""
    close: Callable[[], None] = _nothing
    foreign: bool = False
    """A user's Python code in this process: its answers are checked."""
    fresh: bool = True
    """Its next move is part of starting up."""
    always_fresh: bool = False
    """It starts up again for each game."""
    built_in: object = None
    """The bot itself, if it is the game's own: only such a one may `State.fast_forward`."""
    hints: Callable[[], Sequence[str]] = tuple
    """See `Program.hints`."""
    schema: Callable[[], Json] = dict
    """The JSON schema of its options."""
    configure: Callable[[Mapping[str, str]], None] = _nothing
    """Gives it other options in mid-game, if it has `Options` and a method `configure`."""


def build_player(game: Game[Any, Any], spec: BotSpec) -> Player:
    """In this interpreter, as it is. `seating.Players` keeps users' bots apart.

    Raises `CannotStartError`, or `UsageError` where the BOT was misspelt.
    """
    try:
        if spec.kind == "program":
            return _program(game, spec)
        options = dict(spec.options)
        if spec.kind == "built-in":
            source = bot_class(game, spec.target)
            if spec.path:
                options["file"] = str(spec.path)
        else:
            source = load_script(spec) if spec.kind == "python" else pickle.loads(spec.pickled)
        owner = spec.target or (spec.path.name if spec.path else spec.name)
        bot = _construct(source, game, options, owner)
        if callable(getattr(type(bot), "set_game", None)):  # As a bot that is already made needs.
            bot.set_game(game)
        player = _adapt(bot, foreign=spec.kind != "built-in")
        player.built_in = None if player.foreign else bot
        player.schema = lambda: options_schema(source)
        if options_class(source) and callable(getattr(source, "configure", None)):
            player.configure = lambda new: bot.configure(
                source.Options.parse({**options, **new}, owner)
            )
        return player
    except (UsageError, CannotStartError):
        raise
    except SparringError as error:
        raise cannot_start(spec.name, str(error)) from None
    except (Exception, SystemExit) as error:
        raise cannot_start(spec.name, *explain(error)[1:]) from None


def with_hints(error: CannotStartError, spec: BotSpec, *hints: str) -> CannotStartError:
    """The error of a program that cannot start, followed by its likely causes."""
    causes = list(hints)
    if spec.path:
        if spec.target != JSON_LINES:
            causes.insert(0, "If it speaks JSON lines, name it as cmd:FOLDER.")
        if (spec.path / "build.sh").is_file():
            causes.insert(0, "If its build.sh has not been run yet, run it.")
    elif folder := folders.script_folder(spec.command):
        causes = [f"To start it in its own folder, name that as the BOT: {folder}"]
    return CannotStartError("\n".join([str(error), *causes]))


def seed_global_generators(seed: int) -> None:
    """So that even a bot that simply calls `random.choice` plays the same games again."""
    seed = derive(seed, "global")
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002


def _program(game: Game[Any, Any], spec: BotSpec) -> Player:
    command = folders.launch_command(spec.path) if spec.path else spec.command
    try:
        with contextlib.chdir(spec.folder if spec.folder.is_dir() else "."):
            program: Program = pkgutil.resolve_name(spec.target)(game, spec.name, command)
    except CannotStartError as error:
        raise with_hints(error, spec) from None
    player = _adapt(program, foreign=False)
    player.close, player.hints = program.close, program.hints
    player.fresh = player.always_fresh = not program.has_handshake
    return player


def _adapt(bot: Any, *, foreign: bool) -> Player:
    if not hasattr(bot, "act"):
        if not callable(bot):
            raise SparringError(f"{type(bot).__name__} has no `act` method.")
        return Player(bot, foreign=foreign)
    # A plain class may well have a `start` that is no hook, such as its first tile.
    names = "start", "finish", "overlay", "logits"
    hooks = (getattr(type(bot), name, None) and getattr(bot, name) for name in names)
    start, finish, overlay, logits = (hook if callable(hook) else _nothing for hook in hooks)
    return Player(bot.act, start, finish, overlay, logits, foreign=foreign)


def _construct(source: Any, game: Game[Any, Any], options: Mapping[str, str], owner: str) -> Any:
    given = {"game": game} if _asks_for_game(source) and "game" not in options else {}
    if inspect.isclass(source):
        if schema := options_class(source):
            return cast(Any, source)(schema.parse(options, owner), **given)
        return source(**given, **_keywords(source, options, owner, skip=0))
    if keywords := given | _keywords(source, options, owner, skip=1):
        return lambda view: source(view, **keywords)
    return source


def options_schema(source: Any) -> Json:
    """In JSON Schema: a bot's `Options`, or else its parameters whose defaults are numbers."""
    if not (schema := options_class(source)):
        hints, fields = parameter_types(source), dict[str, Any]()
        with contextlib.suppress(TypeError, ValueError):  # Not everything has a signature.
            for name, each in inspect.signature(source).parameters.items():
                if isinstance(each.default, bool | int | float) and not name.startswith("_"):
                    fields[name] = hints.get(name, type(each.default)), each.default
        schema = create_model("Keywords", __base__=Options, **fields)
    return schema.model_json_schema()


def options_class(source: Any) -> type[Options] | None:
    schema = getattr(source, "Options", None) if inspect.isclass(source) else None
    return schema if inspect.isclass(schema) and issubclass(schema, Options) else None


def parameter_types(source: Any) -> dict[str, Any]:
    try:
        function = source.__init__ if inspect.isclass(source) else source
        return get_type_hints(function, include_extras=True)
    except (NameError, TypeError):
        return {}


def _asks_for_game(source: Any) -> bool:
    """By a parameter `game` with no default, which for a function comes after the view."""
    function = source
    if inspect.isclass(source):
        function = source.__new__ if source.__init__ is object.__init__ else source.__init__
    if not inspect.isfunction(function):
        return False
    _, *rest = inspect.signature(function).parameters.values() or [None]
    return any(each and each.name == "game" and each.default is each.empty for each in rest)


def _keywords(source: Any, options: Mapping[str, str], owner: str, skip: int) -> dict[str, Any]:
    """Options as keyword arguments, each of the type of its annotation or else of its default."""
    if not options:
        return {}
    hints, fields = parameter_types(source), dict[str, Any]()
    for name, parameter in list(inspect.signature(source).parameters.items())[skip:]:
        if name in options:
            plain = isinstance(parameter.default, bool | int | float)
            guess: Any = type(parameter.default) if plain else str
            fields[name] = hints.get(name, int | float if guess is int else guess), None
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            fields[name] = Any, None
    parsed = create_model("Keywords", __base__=Options, **fields).parse(options, owner)
    return {name: getattr(parsed, name) for name in options}
