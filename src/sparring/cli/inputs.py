"""The files that a command reads, and so must not write."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sparring.cli.flags import bot_files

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


def played_from(
    bots: Iterable[str], options: Mapping[str, str], game: str = "generals"
) -> list[Path]:
    """The files of these bots, and the replays that the option `maps` names."""
    from sparring.arena.bots.specs import parse_bot
    from sparring.core.registry import load_game

    rules = load_game(game, options)
    maps = game_files([Path(options["maps"]).expanduser()] if options.get("maps") else [])
    return [*maps, *(path for bot in bots for path in bot_files(parse_bot(rules, bot)))]
