"""The files that a program is made of. Nothing tells what it reads, so they are those beside it."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from sparring.arena.versions.fingerprints import is_library

_LANGUAGES = (
    {".py"},
    {".js", ".mjs", ".cjs", ".ts"},
    {".class", ".jar"},
    {".dll", ".exe"},
    *({suffix} for suffix in (".jl", ".lua", ".php", ".pl", ".r", ".rb", ".sh", ".so")),
)
_SOURCES = {".c", ".cpp", ".cs", ".go", ".h", ".java", ".rs"}
_NOT_A_PART = re.compile(r"^\.|^node_modules$|cache|(^|[\W_])logs?($|[\W_])", re.IGNORECASE)
_DOCUMENTS = {".gif", ".html", ".md", ".out", ".pdf", ".png"}
_STORES = {".db", ".db-shm", ".db-wal"}
_MOST_TEXT, _MOST_FILES = 16 << 20, 1000


def is_code(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in _SOURCES.union(*_LANGUAGES) or (not suffix and os.access(path, os.X_OK))


def folder_files(command: Sequence[str], folder: Path) -> list[Path]:
    """Those of a program that has a folder to itself: all that it holds, but for logs and caches.

    Documents, stores and very large collections count only as `program_files` finds them.
    """
    seen = {folder}

    def walk(here: Path) -> list[Path]:
        files = []
        for path in sorted(_entries(here)):
            if not path.is_dir():
                files += [path] * (is_code(path) or _is_data(path))
            elif not _is_foreign(path) and (real := path.resolve()) not in seen:
                seen.add(real)
                files += walk(path)
        return files if len(files) <= _MOST_FILES else []

    return sorted({*walk(folder), *program_files(command, folder)})


def _is_data(path: Path) -> bool:
    return path.suffix.lower() not in _DOCUMENTS | _STORES and not _NOT_A_PART.search(path.name)


def program_files(command: Sequence[str], start: Path) -> list[Path]:
    """The files that a command names, and those beside them that the program may well use.

    These are the ones in a language that it uses, and any file or folder that its code mentions.
    Logs, caches and an installed interpreter are no part of it. It is started in `start`.
    """
    words = [word.rpartition("=")[2] for word in command]
    named = [start / word for word in words if word and os.path.exists(start / word)]  # noqa: PTH110
    named = [path for path in named if not is_interpreter(path) and not is_library(str(path))]
    files = {path for path in named if path.is_file() and not _NOT_A_PART.search(path.name)}
    files |= {path for path in named if is_code(path) and path.is_file()}
    folders = {path if path.is_dir() else path.parent for path in named}
    text, read = " ".join(command).encode(errors="replace"), set[Path]()
    while True:
        for path in filter(is_code, files - read):
            with path.open("rb") as file:
                text += file.read(_MOST_TEXT)
        read |= files
        mentioned = {word.decode() for word in re.findall(rb"[\w-]+(?:\.[\w-]+)*", text)}
        stems = {part for word in mentioned for part in word.split(".")}
        modules = {word.decode() for word in re.findall(rb"/([\w-]+)['\"]", text)}
        used = [each for each in _LANGUAGES if any(f.suffix.lower() in each for f in files)]
        suffixes, known = set().union(*used), len(files) + len(folders)
        for folder in {*folders, start}:
            beside = folder in folders or not named
            for path in _entries(folder):
                if path.is_dir():
                    if path.name in (stems if beside else mentioned) and not _is_foreign(path):
                        folders.add(path)
                elif (
                    path.name in mentioned
                    or (folder in folders and path.suffix.lower() in suffixes)
                    or (beside and path.stem in (stems if is_code(path) else modules))
                ) and (is_code(path) or not _NOT_A_PART.search(path.name)):
                    files.add(path)
        if len(files) + len(folders) == known:
            return sorted(files)


def _entries(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if os.access(path, os.R_OK)]
    except OSError:
        return []


def is_interpreter(path: Path) -> bool:
    on_path = str(path.parent) in os.get_exec_path() or path == Path(sys.executable)
    return path.is_file() and (on_path or (path.parent.parent / "pyvenv.cfg").exists())


def _is_foreign(folder: Path) -> bool:
    """Whether a folder holds something other than a program's own files."""
    return (
        bool(_NOT_A_PART.search(folder.name))
        or (folder / "pyvenv.cfg").exists()
        or (folder.is_symlink() and folder.resolve() in folder.parents)
    )
