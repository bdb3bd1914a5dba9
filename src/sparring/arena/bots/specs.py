"""What a BOT on the command line means, as a value that can be stored and sent to a worker."""

import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import cloudpickle

from sparring.arena.bots import folders
from sparring.arena.sandbox.limits import Sandbox
from sparring.arena.versions.fingerprints import (
    code_digest,
    digest,
    file_digest,
    script_files,
)
from sparring.arena.versions.program_files import folder_files, program_files
from sparring.core import game_files
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.files import read_file
from sparring.core.imports import imported_modules
from sparring.core.options import Options
from sparring.core.paths import expanded
from sparring.core.registry import (
    bot_class,
    bot_homes,
    bot_suffixes,
    built_in_bots,
    is_bot_name,
    reference,
)
from sparring.core.text import one_line

JSON_LINES = "sparring.arena.bots.programs:JsonLines"
OPTIONS, CODE = "its options", "the code of "
"""The parts of an identity that are not files. `CODE` is followed by a built-in bot's name."""


@dataclass(frozen=True, slots=True)
class Packing:
    """How a packed bot runs. See `packing`."""

    bot: str
    """The BOT, as it would be typed in its working folder. Empty for an object."""
    version: str
    """A digest of all its files."""
    start: str = ""
    """Its working folder, among its files."""
    imports: tuple[str, ...] = ()
    """What its Python files import of ours."""
    sandbox: Sandbox | None = None
    quiet: bool = False
    """Whether what it prints is only kept for its faults."""


@dataclass(frozen=True)
class BotSpec:
    name: str
    kind: Literal["built-in", "python", "program", "object", "packed", "game"]
    """The files of a game are known and sent along in the same way: see `game_file`."""
    text: str = ""
    """As it was typed. Empty for an object."""
    target: str = ""
    """The name of a built-in bot or of a class in a file, or a protocol's `module:Class`."""
    options: Mapping[str, str] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    path: Path | None = None
    """The file by which it was named. For a program, the folder with its `run.sh`."""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    """The content of those of its files that travel with it, by `name_of`."""
    pickled: bytes = field(default=b"", repr=False)
    identity: dict[str, str] = field(default_factory=dict)
    """Digests of its files and settings. `Versions` adds the files that it is seen to use."""
    folder: Path = field(default_factory=Path.cwd)
    """Its working folder."""
    packing: Packing | None = None

    @property
    def is_users_python(self) -> bool:
        """Whether it runs any, as a model does that brings its own encoder."""
        brings_code = self.kind == "built-in" and any(
            name.endswith(".py") for name in self.identity
        )
        return brings_code or self.kind in ("python", "object")

    @property
    def is_ours(self) -> bool:
        return self.kind == "built-in" and not self.is_users_python

    @property
    def title(self) -> str:
        return f"{'the game' if self.kind == 'game' else 'bot'} {self.name}"

    @property
    def home(self) -> Path:
        return self.path.parent if self.path and self.kind != "program" else self.folder

    def name_of(self, file: str | Path) -> str:
        return Path(os.path.relpath(file, self.home)).as_posix()

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self.home / name))


def parse_bots(game: Game[Any, Any], bots: Iterable[object]) -> list[BotSpec]:
    """Specs with distinct names, for BOT strings, paths, classes, functions or instances."""
    return with_distinct_names(parse_bot(game, bot) for bot in bots)


def with_distinct_names(given: Iterable[BotSpec]) -> list[BotSpec]:
    specs = list(given)
    names = distinct([spec.name for spec in specs])
    return [replace(spec, name=name) for spec, name in zip(specs, names, strict=True)]


def distinct(names: Iterable[str]) -> list[str]:
    """The second of two namesakes is `name#2`."""
    taken, seen = list[str](), Counter[str]()
    for name in names:
        seen[name] += 1
        while (unique := name if seen[name] == 1 else f"{name}#{seen[name]}") in taken:
            seen[name] += 1
        taken.append(unique)
    return taken


def parse_bot(game: Game[Any, Any], bot: object) -> BotSpec:
    if not isinstance(bot, str | os.PathLike):
        return _object(bot)
    name, text = split_name(os.fspath(bot))
    spec = _parse_text(game, text)
    return replace(spec, name=one_line(name)) if name else spec


def split_name(text: str) -> tuple[str, str]:
    """The parts of `NAME=BOT`. There is no name where the whole is a file, as `lr=1.py` may be."""
    if text != text.encode(errors="replace").decode():
        raise UsageError(f"The name of bot {text} is not valid Unicode. Rename it.")
    found = re.fullmatch(r"([^=:/\\]*[^=:/\\\s])\s*=\s*(.+)", text, re.DOTALL)
    if not found or os.path.lexists(text.partition(":")[0]):
        return "", text
    return found[1].strip(), found[2]


def split_file(text: str, suffixes: Iterable[str]) -> tuple[Path, str] | None:
    """The file of `FILE` or `FILE:REST`, and the rest."""
    endings = "|".join(map(re.escape, suffixes))
    found = re.fullmatch(rf"(.*?(?:{endings}))(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    return (_absolute(found[1]), found[2] or "") if found else None


def default_protocol(game: Game[Any, Any]) -> str:
    """What a folder with a `run.sh` speaks."""
    return next(iter(game.bot_protocols.values()), JSON_LINES)


def _parse_text(game: Game[Any, Any], text: str) -> BotSpec:
    head, colon, rest = text.partition(":")
    protocols = {"cmd": JSON_LINES, **game.bot_protocols}
    if colon and head in protocols:
        return _program(text, protocols[head], rest)
    if is_bot_name(game, head):
        return _built_in(game, text, head, read_options(rest, text))
    if folder := folders.named_folder(text):
        return _folder(text, default_protocol(game), folder)
    if found := split_file(text, (".py", *bot_suffixes(game))):
        path, rest = found
        for suffix, name in bot_suffixes(game).items():
            if path.name.lower().endswith(suffix):
                return _built_in(game, text, name, {**read_options(rest, text), "file": str(path)})
        return _python(game, text, path, rest)
    if colon and folders.named_folder(head):
        raise UsageError(f"The folder {head} takes no options. Put them in its {folders.SCRIPT}.")
    if os.path.isdir(text) and not _is_file(f"{text}.py"):  # noqa: PTH112
        raise folders.no_script(text)
    if _is_file(head) or _is_file(f"{head}.py"):
        raise UsageError(
            f"{head} is not a bot. Name a Python file with its .py, a folder with a "
            f"{folders.SCRIPT}, or a program as cmd:COMMAND."
        )
    raise unknown(f"{game.name} bot", head, [*built_in_bots(game), *(protocols if colon else ())])


def game_file(game: Game[Any, Any]) -> BotSpec | None:
    """None unless the game was loaded from a file."""
    if not (origin := game_files.origin(type(game))):
        return None
    path, files = origin.path, script_files(origin.path, origin.source)
    identity = {name: digest(content) for name, content in files.items()}
    text = f"{path}:{origin.name}"
    return BotSpec(path.name, "game", text, origin.name, path=path, files=files, identity=identity)


def settings(pairs: Iterable[str], where: str) -> dict[str, str]:
    """A mapping from `KEY=VALUE` texts."""
    values = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"Expected KEY=VALUE in {where}, not {pair!r}.")
        values[key.strip()] = value.strip()
    return values


def read_options(text: str, bot: str) -> dict[str, str]:
    """A comma starts a new option only before `KEY=`, so that a value may hold commas."""
    return settings(re.split(r",(?=\s*[\w-]+\s*=)", text), bot) if text.strip() else {}


def _built_in(game: Game[Any, Any], text: str, name: str, options: dict[str, str]) -> BotSpec:
    bot = bot_class(game, name)
    parsed = getattr(bot, "Options", Options).parse(options, name)
    identity = {OPTIONS: parsed.model_dump_json(), **code_identity(game, name)}
    path = None
    if name in bot_suffixes(game).values() and "file" in options:
        path = _absolute(options["file"])
    spec = BotSpec(one_line(text), "built-in", text, name, options, (), path, identity=identity)
    if path:
        spec.files[path.name] = read_file(path, "bot file")
        code = bot.examine_file(parsed, game) if hasattr(bot, "examine_file") else ()
        spec.files.update({spec.name_of(file): read_file(file) for file in code})
    identity |= {name: digest(content) for name, content in spec.files.items()}
    return spec


def code_identity(game: Game[Any, Any], name: str) -> dict[str, str]:
    """Nothing for a bot that is part of a game's file, and so of the game's identity."""
    home = bot_homes(game)[name]
    is_in_file = name in game.bots and reference(game) != game.name
    if is_in_file:
        return {}
    module = home.partition(":")[0] if isinstance(home, str) else home.__module__
    return {CODE + name: code_digest(module)}


def _python(game: Game[Any, Any], text: str, path: Path, rest: str) -> BotSpec:
    target, _, options = rest.partition(":")
    if "=" in target:
        target, options = "", rest
    spec = python_file(text, path, target)
    imported = set().union(*map(imported_modules, spec.files.values()))
    for name, home in game.bots.items():
        if isinstance(home, str) and home.partition(":")[0] in imported:
            spec.identity.update(code_identity(game, name))
    return replace(spec, options=read_options(options, text))


def python_file(text: str, path: Path, target: str, noun: str = "bot file") -> BotSpec:
    """With the files that it imports from its folder."""
    files = script_files(path, read_file(path, noun))
    identity = {name: digest(content) for name, content in files.items()}
    return BotSpec(
        one_line(text), "python", text, target, path=path, files=files, identity=identity
    )


def _program(text: str, protocol: str, line: str) -> BotSpec:
    if folder := _folder_for_command(line.strip()):
        return _folder(text, protocol, folder)
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise UsageError(f"Cannot read the command of {text}: {error}.") from None
    if not words:
        raise UsageError(f"{text} needs a command, as in '{text.strip()}node bot.js'.")
    if len(words) == 1 and (folder := _folder_for_command(words[0])):
        return _folder(text, protocol, folder)
    command = tuple(os.path.expanduser(word) for word in words)  # noqa: PTH111
    spec = BotSpec(one_line(text), "program", text, protocol, command=command)
    return _made_of(spec, program_files(command, spec.folder))


def _folder_for_command(word: str) -> Path | None:
    """After a protocol's prefix, whatever can be run as it stands is a command."""
    return None if shutil.which(os.path.expanduser(word)) else folders.named_folder(word)  # noqa: PTH111


def _folder(text: str, protocol: str, folder: Path) -> BotSpec:
    command = folders.COMMAND
    spec = BotSpec(one_line(text), "program", text, protocol, {}, command, folder, folder=folder)
    return _made_of(spec, folder_files(command, folder))


def _made_of(spec: BotSpec, files: Iterable[Path]) -> BotSpec:
    for file in files:
        if found := file_digest(file):
            spec.identity[spec.name_of(file)] = found
    return spec


def _object(bot: object) -> BotSpec:
    own = getattr(bot, "name", None)
    name = one_line(own if own and isinstance(own, str) else _python_name(bot))
    if not callable(bot) and not hasattr(bot, "act"):
        raise UsageError(
            f"A bot is a name, a file, a function or a class with an `act` method, not a {name}."
        )
    try:
        pickled = cloudpickle.dumps(bot)
    except Exception as error:
        raise SparringError(
            f"Bot {name} cannot be sent to a worker: {error}. "
            "Pass its class, and open files and models in the constructor."
        ) from None
    return BotSpec(name, "object", pickled=pickled)


def _is_file(text: str) -> bool:
    return os.path.isfile(text)  # noqa: PTH113 (pathlib raises for a text too long to be a name.)


def _python_name(bot: object) -> str:
    return getattr(bot, "__name__", type(bot).__name__)


def _absolute(text: str) -> Path:
    path = expanded(text).absolute()
    return path.parent.resolve() / path.name if ".." in path.parts else path
