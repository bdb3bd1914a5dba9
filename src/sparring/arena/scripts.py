"""Loading a user's Python file, and finding the bot in it."""

import contextlib
import inspect
import linecache
import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import platformdirs

from sparring.arena.specs import BotSpec, digest
from sparring.core.errors import UsageError, unknown
from sparring.core.files import replacing

_neighbours: set[str] = set()
"""Modules that came from the folder of the last script."""


def local_path(spec: BotSpec) -> Path:
    """The bot's own file if it is here as the run first saw it, or else a copy that is."""
    assert spec.path is not None
    if _holds(spec.path.parent, spec):
        return spec.path
    folder = platformdirs.user_cache_path("sparring") / "bots" / _signature(spec)
    if not _holds(folder, spec):
        for name, content in spec.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as file:
                file.write(content)
    return folder / spec.path.name


def load_script(spec: BotSpec) -> Any:
    """Run the file afresh, so that no two seats share its globals, and return its bot."""
    path = local_path(spec)
    # Two versions of a bot, in two folders, may each have a module of the same name.
    for name in _neighbours:
        sys.modules.pop(name, None)
    _neighbours.clear()
    with contextlib.suppress(ValueError):
        sys.path.remove(str(path.parent))
    sys.path.insert(0, str(path.parent))

    module = ModuleType(f"sparring_bot_{_signature(spec)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    source = _decode(spec.files[path.name])
    linecache.cache[str(path)] = len(source), None, source.splitlines(keepends=True), str(path)
    before = set(sys.modules)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        _neighbours.update(
            name for name in set(sys.modules) - before if _lies_in(name, path.parent)
        )
    return _find_bot(module, spec.target, path.name)


def _holds(folder: Path, spec: BotSpec) -> bool:
    try:
        return all((folder / name).read_bytes() == content for name, content in spec.files.items())
    except OSError:
        return False


def _signature(spec: BotSpec) -> str:
    return digest(repr(sorted(spec.identity.items())).encode())[:16]


def _lies_in(module: str, folder: Path) -> bool:
    package = sys.modules.get(module.partition(".")[0])
    places = getattr(package, "__path__", None) or [getattr(package, "__file__", None)]
    return any(place and Path(place).parent == folder for place in places)


def _decode(content: bytes) -> str:
    """As Python would, and also as Windows editors save: in UTF-16, or in the old code page."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16")
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeDecodeError):
        return content.decode("cp1252", "replace")


def _find_bot(module: ModuleType, wanted: str, file: str) -> Any:
    names = vars(module)
    own = {
        name: value
        for name, value in names.items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    }
    if wanted:
        if wanted not in names:
            raise unknown(f"name in {file}:", wanted, own)
        return names[wanted]
    public = {name: value for name, value in own.items() if not name.startswith("_")}
    classes = {
        name: value
        for name, value in public.items()
        if inspect.isclass(value) and hasattr(value, "act") and not inspect.isabstract(value)
    }
    functions = {name: value for name, value in public.items() if not inspect.isclass(value)}
    candidates = classes or ({"act": names["act"]} if "act" in names else functions)
    if len(set(candidates.values())) == 1:
        return next(iter(candidates.values()))
    if not candidates:
        raise UsageError(f"{file} has no class with an `act` method, and no function `act(view)`.")
    choices = " or ".join(f"{file}:{name}" for name in candidates)
    raise UsageError(f"{file} could hold several bots. Name one: {choices}.")
