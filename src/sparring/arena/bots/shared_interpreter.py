"""Users' bots in the calling process, for debugging and for environments.

Each has its own modules, path, working folder, environment and global generators, which are swapped
in for each of its calls.
"""

import contextlib
import functools
import operator
import os
import random
import re
import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, compress, repeat
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from sparring.arena.bots.host import Setting, path_without
from sparring.arena.bots.players import Player, build_player, seed_global_generators
from sparring.arena.bots.specs import BotSpec
from sparring.arena.versions.audit import Auditor
from sparring.arena.versions.fingerprints import is_library
from sparring.arena.versions.snapshots import unpack
from sparring.arena.workers.subprocesses import inherited
from sparring.core.contract import Game, Seat


class Globals:
    """Inside `with`, the interpreter's global state is one bot's own."""

    def __init__(self, game: Game[Any, Any], spec: BotSpec, others: Sequence[Path] = ()) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.left_a_thread = False
        self._is_file = spec.kind != "object"
        self._shared = ("__main__", type(game).__module__.partition(".")[0])
        self._path, self._folder = path_without(others), str(spec.folder)
        kept, raw = inherited(), vars(os.environ)["_data"]
        self._environment = {key: value for key, value in raw.items() if os.fsdecode(key) in kept}
        self._generators = random.Random().getstate(), np.random.MT19937(), None
        self._hidden: dict[str, ModuleType] = {}
        self._hidden_names: list[str] = []
        self._modules_outside = self._modules_inside = self._threads = 0

    def __enter__(self) -> None:
        self._swap()
        self._threads = threading.active_count()
        if self._is_file:
            if len(sys.modules) != self._modules_outside:
                self._hidden_names = self._users_modules()
            names = [name for name in self._hidden_names if name in sys.modules]
            self._hidden = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(self.modules)
            self._modules_inside = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        if self._is_file:
            names = (
                self._users_modules() if len(sys.modules) != self._modules_inside else self.modules
            )
            self.modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.modules.update(self._hidden)
            self._hidden, self._modules_outside = {}, len(sys.modules)
        self.left_a_thread |= threading.active_count() > self._threads
        self._swap()

    def __getstate__(self) -> dict[str, Any]:
        """Modules cannot be pickled as they are, so a copy has none."""
        return {**vars(self), "modules": {}, "_modules_outside": 0}

    def _users_modules(self) -> list[str]:
        return [
            name
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] not in self._shared and _is_users(module)
        ]

    def _swap(self) -> None:
        sys.path[:], self._path = self._path, sys.path[:]
        folder, self._folder = self._folder, os.getcwd()  # noqa: PTH109
        with contextlib.suppress(OSError):
            os.chdir(folder)
        self._swap_environment()
        self._generators = _swap_generators(*self._generators)

    def _swap_environment(self) -> None:
        """`os.environ` decodes every variable that is read, so its raw form is compared first."""
        raw = vars(os.environ)["_data"]
        if raw != self._environment:
            wanted, self._environment = self._environment, raw.copy()
            for name in raw.keys() - wanted.keys():
                del os.environ[os.fsdecode(name)]
            for name, value in wanted.items() - raw.items():
                os.environ[os.fsdecode(name)] = os.fsdecode(value)


def _swap_generators(python: Any, numpy: Any, torch: Any) -> tuple[Any, Any, Any]:
    """Returns those that were in use."""
    library: Any = sys.modules.get("torch")
    legacy: Any = np.random
    used = random.getstate(), legacy.get_bit_generator(), library and library.get_rng_state()
    random.setstate(python)
    legacy.set_bit_generator(numpy)
    if library and torch is not None:
        library.set_rng_state(torch)
    return used


def _is_users(module: object) -> bool:
    names = vars(module) if type(module) is ModuleType else {}
    if place := names.get("__file__"):
        return _is_users_file(place)
    try:
        return any(not is_library(place + os.sep) for place in names.get("__path__", ()))
    except KeyError:  # A namespace package whose parent has gone.
        return True


@functools.cache
def _is_users_file(path: str) -> bool:
    return os.path.isabs(path) and not is_library(path)  # noqa: PTH117


class SharedPlayer:
    """A user's Python bot in this process. Raises as `build_player` does."""

    def __init__(self, game: Game[Any, Any], spec: BotSpec, setting: Setting) -> None:
        local, snapshot = unpack(spec)
        self.name = spec.name
        self.globals = Globals(game, local, setting.others)
        self.auditor = Auditor(local, snapshot, setting.outputs)
        self._game, self._spec = game, local

    def load(self) -> Player:
        with self.globals, self.auditor.loading():
            seed_global_generators(0)
            bot = build_player(self._game, self._spec)

        def start(seat: Seat) -> None:
            seed_global_generators(seat.seed)
            bot.start(seat)

        own = self._own
        hooks = own(start), own(bot.finish), own(bot.overlay), own(bot.logits)
        return Player(own(bot.act), *hooks, foreign=True)

    def _own(self, hook: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            with self.globals, self.auditor:
                return hook(*arguments)

        return call


class Interference:
    """Finds what a player has done that no swapping keeps from the others."""

    def __init__(self) -> None:
        self._met: set[ModuleType] = set()
        self._mentioned: set[str] = set()
        self._cleared: list[object] = []

    def find(self, players: Collection[SharedPlayer]) -> str | None:
        for player in players:
            if player.globals.left_a_thread:
                return f"{player.name} leaves a thread running"
        owners = {id(vars(own)): p.name for p in players for own in p.globals.modules.values()}
        if not owners:
            return None
        # Libraries hold a hundred thousand names. All are searched after the game in which a
        # module was loaded, and after later ones only those of the packages that it mentions.
        new = {own for player in players for own in player.globals.modules.values()} - self._met
        self._met |= new
        self._mentioned.update(*map(_mentioned_by, new))
        names = [n for n in list(sys.modules) if new or n.partition(".")[0] in self._mentioned]
        return self._find_patch(owners, names)

    def _find_patch(self, owners: Mapping[int, str], names: Sequence[str]) -> str | None:
        """Only values that have changed since the last search are looked into."""
        libraries = {
            name: vars(module)
            for name in names
            if (name.count(".") < 2 or "sparring" in name)
            and type(module := sys.modules.get(name)) is ModuleType
        }
        values = list(chain.from_iterable(map(dict.values, libraries.values())))
        changed = map(operator.is_not, values, chain(self._cleared, repeat(None)))
        for value in compress(values, changed):
            if type(value) is FunctionType and id(value.__globals__) in owners:
                for name, members in libraries.items():
                    for key in (key for key, member in list(members.items()) if member is value):
                        return f"{owners[id(value.__globals__)]} replaces {name}.{key}"
        self._cleared = values
        return None


def _mentioned_by(module: ModuleType) -> set[str]:
    """The words of its source, and the packages that it holds under any name."""
    held = (each.__name__ for each in vars(module).values() if type(each) is ModuleType)
    source = ""
    with contextlib.suppress(OSError):  # A namespace package has no file.
        source = Path(vars(module).get("__file__") or "").read_text(
            encoding="utf-8", errors="replace"
        )
    return {*re.findall(r"\w+", source), *(name.partition(".")[0] for name in held)}
