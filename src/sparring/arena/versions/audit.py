"""Seeing which files a Python bot really imports, reads and writes, through an audit hook."""

import contextlib
import functools
import os
import re
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypeAlias

import platformdirs

from sparring.arena.bots.specs import BotSpec
from sparring.arena.versions.fingerprints import file_digest, is_library
from sparring.arena.versions.program_files import is_interpreter
from sparring.arena.versions.snapshots import Snapshot
from sparring.arena.workers import watchdog

Use: TypeAlias = tuple[str, str]
"""A file's path where the run began, with its digest or else one of these."""
ABSENT, OUTPUT, NO_MODULE = "absent", "written by the bot", "no such module"

_WRITING = os.O_WRONLY | os.O_RDWR
_EVENTS = {"open", "os.rename", "import", "ctypes.dlopen", "sqlite3.connect", "subprocess.Popen"}
_MODEL = re.compile(rb"""["']([\w ./-]+\.(?:onnx|safetensors|pt|h5|keras|tflite|gguf|ubj))["']""")
"""Libraries open these in compiled code, unseen. They count if the bot's source names them."""

_active: "Auditor | None" = None


class Auditor:
    """Collects the `Use`s of one bot, while it is entered.

    A file that a bot of the run has written is output, such as a cache, whoever reads it later.
    The processes of a machine tell each other of those through the file `outputs`. A line is added
    before the writing begins, so that it holds after a crash too.
    """

    def __init__(self, spec: BotSpec, snapshot: Snapshot, outputs: Path | None) -> None:
        self._spec, self.snapshot, self._outputs = spec, snapshot, outputs
        self.uses: set[Use] = set()
        self._new_uses: list[Use] = []
        self._written: set[Path] = set()
        self._loading_since = float("inf")
        self._outer: list[Auditor | None] = []
        self._inside = threading.local()
        _install()

    def __enter__(self) -> None:
        global _active
        self._outer.append(_active)
        _active = self

    def __exit__(self, *_: object) -> None:
        global _active
        _active = self._outer.pop()

    def take_new_uses(self) -> list[Use]:
        new, self._new_uses = self._new_uses, []
        return new

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """What is made meanwhile, even by a compiler or in compiled code, is output."""
        self._loading_since = time.time()
        try:
            self._read_all(list(self._spec.options.values()))
            for source in self._spec.files.values():
                self._read_models(source, self._spec.home)
            with self:
                yield
        finally:
            self._loading_since = float("inf")

    def notice(self, event: str, arguments: Sequence[Any]) -> None:
        if getattr(self._inside, "hook", False):
            return
        self._inside.hook, began = True, time.perf_counter()
        try:
            match event, *arguments:
                case "open", name, _, int(flags):
                    self._open(name, writing=bool(flags & _WRITING))
                case "os.rename", _, name, *_:
                    self._open(name, writing=True)
                case "sqlite3.connect", str(uri) if re.match(r"file:.*(mode=ro|immutable=1)", uri):
                    self._open(uri.removeprefix("file:").partition("?")[0], writing=False)
                case ("import", _, name, *_) | ("ctypes.dlopen", name):
                    self._read_all([name])
                case "subprocess.Popen", _, list(words) | tuple(words), *_:
                    self._read_all(words)
                case "no module", str(name), places:
                    self._look_for(name, places)
        finally:
            self._inside.hook = False
            if watchdog.cells[watchdog.DEADLINE]:
                watchdog.excuse(time.perf_counter() - began)

    def _open(self, name: object, *, writing: bool) -> None:
        if not (path := _own(name)):
            return
        if path.parent.name == "__pycache__":
            if not writing and _has_source(path):
                # Bytecode is checked by size and whole seconds, so it can outlive an edit.
                raise FileNotFoundError(path)
        elif writing:
            self._write(path)
        else:
            self._read(path)

    def _write(self, path: Path) -> None:
        if path in self._written:
            return
        if self.snapshot.root and path.is_relative_to(self.snapshot.root):
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
        self._written.add(path)
        self._note(path, OUTPUT)
        if self._outputs:
            with contextlib.suppress(OSError):
                self._outputs.parent.mkdir(parents=True, exist_ok=True)
                with self._outputs.open("ab") as file:
                    file.write(os.fsencode(self.snapshot.original(path)) + b"\n")

    def _read(self, path: Path) -> None:
        if path in self._written:
            return
        self.snapshot.fill(path)
        found = file_digest(path)
        if not found and os.path.exists(path):  # noqa: PTH110 (pathlib raises for a long name.)
            return
        original = self.snapshot.original(path)
        if (str(original), found or ABSENT) in self.uses:
            return
        if str(original) in written_files(self._outputs) or (
            found and self._loading_since <= path.stat().st_mtime <= time.time()
        ):
            self._write(path)
            return
        self._note(path, found or ABSENT)
        if found and path.suffix == ".py":
            self._read_models(path.read_bytes(), path.parent)

    def _read_all(self, names: Sequence[object]) -> None:
        """Those of `names` that are files."""
        for path in filter(None, map(_own, names)):
            self.snapshot.fill(path)
            if os.path.isfile(path) and not is_interpreter(path):  # noqa: PTH113
                self._read(path)

    def _read_models(self, source: bytes, folder: Path) -> None:
        for name in map(os.fsdecode, _MODEL.findall(source)):
            nested = () if Path(name).is_absolute() else folder.glob(f"*/{name}")
            self._read_all([folder / name, self._spec.folder / name, *nested])

    def _look_for(self, module: str, places: Sequence[str]) -> None:
        for stem in filter(None, (_own(Path(place, module)) for place in places)):
            for path in module_files(self.snapshot.original(stem)):
                self.snapshot.fill(self.snapshot.here(path))
            self._note(stem, NO_MODULE)

    def _note(self, path: Path, what: str) -> None:
        if (use := (str(self.snapshot.original(path)), what)) not in self.uses:
            self.uses.add(use)
            self._new_uses.append(use)


def module_files(stem: Path) -> list[Path]:
    """The files of the module or package at `stem`."""
    files = [Path(f"{stem}{suffix}") for suffix in (".py", *EXTENSION_SUFFIXES)]
    return [path for path in (*files, *stem.glob("*.py")) if path.is_file()]


def outputs_file(run: str) -> Path:
    return platformdirs.user_cache_path("sparring") / "outputs" / run


def written_files(outputs: Path | None) -> set[str]:
    try:
        return set(map(os.fsdecode, outputs.read_bytes().splitlines())) if outputs else set()
    except OSError:
        return set()


def _own(name: object) -> Path | None:
    """The absolute path, unless `name` is a library's file or none at all."""
    if not isinstance(name, str | bytes | os.PathLike):
        return None
    path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
    return None if is_library(path + os.sep) or path.endswith(">") else Path(path)


def _has_source(bytecode: Path) -> bool:
    try:
        return Path(source_from_cache(bytecode)).is_file()
    except ValueError:
        return False


class _LastFinder:
    """Is asked for a module only once every other finder has failed."""

    @staticmethod
    def find_spec(name: str, places: Sequence[str] | None, target: object = None) -> Any:
        if not _active:
            return None
        _active.notice("no module", (name.rpartition(".")[2], list(places or sys.path)))
        if not _active.snapshot.root:
            return None
        PathFinder.invalidate_caches()
        return PathFinder.find_spec(name, places)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and _active:
        _active.notice(event, arguments)


@functools.cache
def _install() -> None:
    sys.addaudithook(_hook)
    sys.meta_path.append(_LastFinder)
