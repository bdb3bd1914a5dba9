"""Loading a game from a Python file."""

import inspect
import re
import sys
import traceback
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.files import read_file
from sparring.core.paths import expanded
from sparring.core.scripts import run_script

_FILE = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)


class Origin(NamedTuple):
    """Where a game's class came from."""

    path: Path
    name: str
    source: bytes


class _Loaded(NamedTuple):
    module: ModuleType
    source: bytes
    changed_at: Mapping[Path, int]
    """Of the file, and of the modules that it imported from its folder."""


_loaded: dict[Path, _Loaded] = {}
_helpers: set[str] = set()
"""The names of the modules that came with the last file."""
_added: list[str] = []
"""Its folder, which was put on the path."""


def split(text: str) -> tuple[Path, str] | None:
    """The file and the class of `FILE.py` or `FILE.py:Class`."""
    found = _FILE.fullmatch(text)
    return (expanded(found[1]).resolve(), found[2] or "") if found else None


def load(path: Path, wanted: str) -> type[Game[Any, Any]]:
    """The file runs again once it has changed."""
    known = _loaded.get(path)
    if not known or any(_changed_at(file) != at for file, at in known.changed_at.items()):
        _run(path, read_file(path, "game file"))
    return _find_game(path, wanted)


def load_origin(origin: Origin) -> type[Game[Any, Any]]:
    """The game as it was, whatever has become of its file."""
    if origin.path not in _loaded or _loaded[origin.path].source != origin.source:
        _run(origin.path, origin.source)
    return _find_game(origin.path, origin.name)


def forget(path: Path) -> None:
    """Have the file run again when it is next loaded."""
    _loaded.pop(path, None)


def origin(game: type[Game[Any, Any]]) -> Origin | None:
    found: Origin | None = vars(game).get("_origin")
    return found


def forget_helpers_in(folder: Path) -> None:
    """Let a bot import its own module, where a game has one of the same name."""
    for name in _helpers:
        own = folder.joinpath(f"{name.partition('.')[0]}.py")
        if own.is_file() and getattr(sys.modules.get(name), "__file__", None) != str(own):
            sys.modules.pop(name, None)


def _run(path: Path, source: bytes) -> None:
    for name in _helpers:
        sys.modules.pop(name, None)
    _helpers.clear()
    if _added and _added[0] in sys.path:
        sys.path.remove(_added[0])
    name, before = _module_name(path), set(sys.modules)
    _added[:] = [str(path.parent)]
    sys.path.insert(0, _added[0])
    try:
        module = run_script(name, path, source)
    except SparringError:
        raise
    except (Exception, SystemExit) as error:
        raise SparringError(f"The game {path.name} cannot be loaded:\n{_cause(error)}") from None
    finally:
        new = {each: sys.modules[each] for each in {*sys.modules} - before}
        files = {each: Path(getattr(new[each], "__file__", None) or "/") for each in new}
        _helpers.update(each for each, file in files.items() if _is_beside(file, each, path))
    beside = {path, *(file for each, file in files.items() if each in _helpers)}
    _loaded[path] = _Loaded(module, source, {file: _changed_at(file) for file in beside})


def _is_beside(file: Path, module: str, game: Path) -> bool:
    return (
        file == game
        or file.is_relative_to(game.parent / module.partition(".")[0])
        or (file == game.with_name(f"{module}.py"))
    )


def _module_name(path: Path) -> str:
    """The file's own, so that a bot's import finds the same classes, unless that is taken."""
    name = path.stem
    if name.isidentifier() and name not in sys.stdlib_module_names:
        known = sys.modules.get(name)
        spec = None if known else PathFinder.find_spec(name)
        place = getattr(known, "__file__", "") if known else spec.origin if spec else str(path)
        if place and Path(place).name == path.name and "-packages" not in place:
            return name
    return "sparring_game_" + re.sub(r"\W", "_", name)


def _changed_at(file: Path) -> int:
    return file.stat().st_ctime_ns if file.exists() else 0


def _cause(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    ours = str(Path(__file__).parent)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(list(report.format())[bool(report.stack) :]).rstrip()


def _find_game(path: Path, wanted: str) -> type[Game[Any, Any]]:
    module, source, _ = _loaded[path]
    sys.modules[module.__name__] = module
    games = {
        name: value
        for name, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, Game) and value is not Game
    }
    if not wanted:
        own = [n for n, game in games.items() if game.__module__ == module.__name__ and n[0] != "_"]
        names = [name for name in own if not inspect.isabstract(games[name])] or own
        if not names:
            raise UsageError(f"{path.name} has no subclass of `sparring.Game`.")
        if len({games[name] for name in names}) > 1:
            choices = " or ".join(f"{path.name}:{name}" for name in names)
            raise UsageError(f"{path.name} holds several games. Name one: {choices}.")
        wanted = names[0]
    if wanted not in games:
        raise unknown(f"game in {path.name}:", wanted, games)
    if not games[wanted].__module__.startswith("sparring."):
        games[wanted]._origin = Origin(path, wanted, source)  # type: ignore[attr-defined]
    return games[wanted]
