"""Finding the entrants in a league's folder."""

import contextlib
import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.arena.bots.entries import (
    ARCHIVE,
    MAX_FILES,
    Entry,
    entry_suffixes,
    is_clutter,
    read_entry,
)
from sparring.core import game_files
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.paths import expanded
from sparring.core.registry import GameName
from sparring.core.text import one_line

_DOCUMENTS = {".csv", ".db", ".db-shm", ".db-wal", ".html", ".lock", ".log", ".md", ".pdf", ".txt"}


@dataclass(frozen=True, slots=True)
class Found:
    name: str
    paths: list[Path]
    """More than one if they have the same name."""

    def read(self, game: Game[Any, Any]) -> Entry:
        """Raises `SparringError` with the reason why it is refused."""
        path, *others = self.paths
        if others:
            names = " and ".join(one_line(each.name) + "/" * each.is_dir() for each in self.paths)
            raise SparringError(f"{names} have the same name. Remove one.")
        if path.is_symlink():
            raise SparringError("It is a link, which could lead to anybody's files. Copy it in.")
        return read_entry(game, path)


def check_folder(game: GameName, folder: str | os.PathLike[str]) -> Path:
    """Call it before the game is loaded. From now on, no import can find an entrant's file."""
    path = expanded(folder)
    if not os.path.isdir(path):  # noqa: PTH112 (it takes any name.)
        hint = " Unpack it first." * (path.suffix.lower() == ARCHIVE)
        raise UsageError(f"A league is a folder, and {folder} is none.{hint}")
    path = path.resolve()
    if str(path) != str(path).encode(errors="replace").decode():
        raise UsageError(f"The name of {folder} is not valid Unicode. Rename it.")
    file = game_files.split(os.fspath(game)) if isinstance(game, str | os.PathLike) else None
    if file and path in file[0].parents:
        raise UsageError(
            f"Move {file[0].name} out of the league's folder. What lies beside a game's file can "
            "be imported, and so would run outside the sandbox."
        )
    sys.path[:] = [place for place in sys.path if Path(place).resolve() != path]
    return path


def find_entrants(game: Game[Any, Any], folder: Path) -> tuple[list[Found], list[str]]:
    """By name. Also the files that are no entrants, though somebody may have meant them to be."""
    suffixes = entry_suffixes(game)
    named, passed_over = defaultdict[str, list[Path]](list), []
    for path in _visible(folder):
        suffix = path.suffix.lower()
        is_set_aside = path.name.startswith("_") or _is_environment(path)
        if (path.is_dir() or suffix in suffixes) and not is_set_aside:
            name = path.name if path.is_dir() else path.stem
            named[one_line(unicodedata.normalize("NFC", name))].append(path)
        elif suffix not in _DOCUMENTS or Path(path.stem).suffix.lower() in suffixes:
            passed_over.append(one_line(path.name))
    return [Found(name, _without_archive(named[name])) for name in sorted(named)], passed_over


def signature(folder: Path) -> list[tuple[Path, int, int]]:
    """It differs once an entrant has changed, come or gone."""
    found = []
    for top in _visible(folder):
        if top.is_dir() or top.suffix.lower() not in _DOCUMENTS:
            for path, _ in zip(_below(top), range(MAX_FILES + 2), strict=False):
                with contextlib.suppress(OSError):
                    status = path.lstat()
                    found.append((path, status.st_size, status.st_ctime_ns))
    return found


def _without_archive(paths: list[Path]) -> list[Path]:
    """Of an archive and the folder that it was unpacked to, the one that was put there last."""
    kinds = {"" if path.is_dir() else path.suffix.lower() for path in paths}
    if len(paths) == 2 and kinds == {"", ARCHIVE}:
        return [max(paths, key=lambda path: (_last_change(path), path.is_dir()))]
    return paths


def _last_change(top: Path) -> int:
    with contextlib.suppress(OSError):
        return max(path.lstat().st_ctime_ns for path in _below(top))
    return 0


def _below(path: Path) -> Iterator[Path]:
    waiting = [path]
    while waiting:
        yield (path := waiting.pop())
        with contextlib.suppress(SparringError, OSError):
            if path.is_dir() and not path.is_symlink() and not _is_environment(path):
                waiting += _visible(path)


def _is_environment(path: Path) -> bool:
    return os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 (it takes any path.)


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    except OSError as error:
        raise SparringError(f"Cannot read {folder}: {error.strerror}.") from None
