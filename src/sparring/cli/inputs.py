"""The files that a command reads, and so must not write."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sparring.cli.flags import bot_files
from sparring.core.paths import expanded

_NOT_GAMES = ".data", ".npz", ".gif", ".png"
"""What commands write, perhaps into the folder that they read."""


def game_files(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and those in the folders."""
    seen: set[str] = set()

    def walk(path: Path, named: bool) -> Iterator[Path]:
        if not os.path.isdir(path):  # noqa: PTH112 (it takes any name.)
            if named or path.suffix.lower() not in _NOT_GAMES:
                yield path
        elif (real := os.path.realpath(path)) not in seen and os.access(path, os.R_OK):
            seen.add(real)
            for child in sorted(path.iterdir()):
                if not child.name.startswith("."):
                    yield from walk(child, named=False)

    return [file for path in paths for file in walk(path, named=True)]


def played_from(bots: Iterable[str], options: Mapping[str, str], game: str) -> list[Path]:
    """The files of these bots and of the game, and those that its options name."""
    from sparring.arena.bots.specs import game_file, parse_bot
    from sparring.core.registry import load_game

    rules = load_game(game, options)
    named = [expanded(value) for _, value in rules.options if isinstance(value, Path)]
    specs = filter(None, [game_file(rules), *(parse_bot(rules, bot) for bot in bots)])
    return [*game_files(named), *(path for spec in specs for path in bot_files(spec))]
