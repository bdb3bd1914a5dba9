"""A user's net or encoder: finding its class, here or on a worker, and keeping a copy of it."""

import inspect
import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle

from sparring.arena.bots.specs import BotSpec, python_file
from sparring.arena.faults import explain
from sparring.arena.versions.fingerprints import is_library
from sparring.arena.versions.snapshots import unpack
from sparring.core import game_files
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.registry import resolve
from sparring.core.scripts import run_script
from sparring.learn.play.runtime import ClassName

_modules: dict[object, dict[str, Any]] = {}
"""What each version of a file defined."""


def parse(source: object, role: str) -> BotSpec:
    """`FILE.py`, `FILE.py:Class`, `module:Class` or the class. It travels as a bot does."""
    if isinstance(source, str | os.PathLike):
        if file := game_files.split(text := os.fspath(source)):
            return python_file(text, *file, noun=f"{role} file")
        try:
            source = resolve(text)
        except (ValueError, AttributeError, ImportError):
            raise UsageError(f"Name the {role} as FILE.py:Class, not as {text}.") from None
    if not callable(source) or not (inspect.isclass(source) or role == "net"):
        raise UsageError(f"The {role} must be a class, not {source!r:.80}.")
    name = getattr(source, "__name__", type(source).__name__)
    return BotSpec(name, "object", target=name, pickled=cloudpickle.dumps(source))


def as_file(spec: BotSpec) -> BotSpec:
    """The file of a class, if it has one that can run by itself, so that a model can bring it."""
    if spec.kind == "object" and inspect.isclass(cls := pickle.loads(spec.pickled)):
        module = sys.modules.get(cls.__module__)
        path = getattr(module, "__file__", None)
        is_plain = cls.__module__ != "__main__" and "." not in cls.__module__ + cls.__qualname__
        if path and is_plain and not is_library(path) and Path(path).is_file():
            return python_file(cls.__name__, Path(path).resolve(), cls.__name__)
    return spec


def load(spec: BotSpec, game: Game[Any, Any], role: str, fits: Callable[[type], bool]) -> Any:
    """`fits` picks the class out of a file that was named without one."""
    if spec.path is None:
        return pickle.loads(spec.pickled)
    version = spec.path, type(game), *spec.identity.values()
    if version not in _modules:
        _modules[version] = _run(spec, game, role)
    names = _modules[version]
    own = {
        name: value
        for name, value in names.items()
        if inspect.isclass(value) and value.__module__ == names["__name__"] and fits(value)
    }
    if spec.target and spec.target not in names:
        raise unknown(f"{role} in {spec.path.name}:", spec.target, own)
    if not (spec.target or len(own) == 1):
        choices = " or ".join(f"{spec.path.name}:{name}" for name in own)
        raise UsageError(f"Name the {role}: {choices}." if own else f"{spec.name} has no {role}.")
    return names[spec.target or next(iter(own))]


def _run(spec: BotSpec, game: Game[Any, Any], role: str) -> dict[str, Any]:
    path = unpack(spec)[0].path
    assert path is not None
    for file in spec.files:  # Its helpers may have namesakes, or have changed.
        name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        place = getattr(sys.modules.get(name), "__file__", None)
        if place and name != type(game).__module__ and not is_library(place):
            del sys.modules[name]
    sys.path.insert(0, str(path.parent))
    try:
        name = f"sparring_{role}_{spec.identity[path.name][:16]}"
        return vars(run_script(name, path, spec.files[path.name]))
    except (Exception, SystemExit) as error:
        raise failure(f"The {role} {path.name} cannot be loaded", error) from None


def failure(what: str, error: BaseException) -> SparringError:
    """For an error in a user's code, with their lines of its traceback."""
    if isinstance(error, SparringError):
        return error
    _, message, detail = explain(error)
    lines = detail.split('\n  File "')[1:]
    own = [each for each in lines if not is_library(each.partition('"')[0])]
    place = "".join(f'\n  File "{line}' for line in own[-1:]).split("\n")[:3]
    return SparringError(f"{what}: {message}" + "\n".join(place))


def name_of(spec: BotSpec | None, cls: Any) -> ClassName:
    name = getattr(cls, "__name__", type(cls).__name__)
    if spec is None:
        return ClassName(name, is_default=True)
    return ClassName(spec.target or name, spec.path.name if spec.path else "")


def copies(spec: BotSpec | None, role: str) -> dict[str, bytes]:
    """The files that go with a model, by their paths in its folder."""
    return {f"{role}/{name}": content for name, content in spec.files.items()} if spec else {}


def beside(folder: Path, source: ClassName, role: str, flag: str) -> BotSpec | None:
    """The class that the model in `folder` was made with. None is the default one."""
    if source.is_default:
        return None
    path = folder / role / Path(source.file).name
    if not (source.file.lower().endswith(".py") and path.is_file()):
        copy = f"Keep the folder `{role}` beside the model, or name" if source.file else "Name"
        raise UsageError(f"The model needs its {role}, {source.name}. {copy} it: {flag}.")
    spec = python_file(f"{path}:{source.name}", path.resolve(), source.name)
    return replace(spec, name=f"{path.name}:{source.name}")
