"""Keeping compiled kernels on disk, so that each is compiled once and none can go stale.

Numba's own cache notices a change only in the file that defines a function. A kernel also holds the
code and constants of the modules that it imports, so ours is stamped with all of their sources.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import secrets
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numba
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl
from numba.core.registry import cpu_target

from sparring.core.imports import imported_modules

_OUR_ROOT = Path(__file__).parents[2]
_COMPILER = Path(__file__).with_name("kernels.py")
_LONGEST_WAIT = 120
"""Seconds. A process that takes longer over a kernel has probably been suspended."""


class _Code(Protocol):
    @property
    def is_portable(self) -> bool: ...


CodeT = TypeVar("CodeT", bound=_Code)

announce = True
"""Whether to say, once, that kernels are being compiled. A caller may show progress instead."""


class KernelCache:
    """A file for each stage of compiling a function, for each choice of its arguments' types."""

    def __init__(self, function: Callable[..., Any], flags: Mapping[str, object]) -> None:
        self._function, self._flags = function, flags
        source = Path(function.__code__.co_filename)
        self._name = re.sub("[<>]", "", f"{source.stem}.{function.__qualname__}")
        self._stamp = _stamp(source, function.__module__)
        # A closure, or a function of a notebook, depends on more than files tell.
        self._is_stamped = source.is_file() and not function.__closure__

    def uid(self, arguments: Sequence[Any]) -> int:
        """Tells this code from any other. Numba's symbols leave out much, such as shapes."""
        if not self._is_stamped or _has_function(arguments):
            return secrets.randbits(64)
        line, kinds = self._function.__code__.co_firstlineno, [*map(str, arguments)]
        return int(_digest(self._stamp, line, self._flags, kinds), 16)

    def lacks(self, stage: str, arguments: Sequence[Any]) -> bool:
        """Whether it is not stored, but could be."""
        path = self._path(stage, arguments)
        return path is not None and not path.exists() and os.access(path.parent, os.W_OK)

    def get(self, stage: str, arguments: Sequence[Any], make: Callable[[], CodeT]) -> CodeT:
        """What is stored; or else one process makes it, while any others wait."""
        if (path := self._path(stage, arguments)) is None:
            if self._is_stamped and self._folder is None:
                _announce("Compiling kernels. To do so only once, set NUMBA_CACHE_DIR to a folder.")
            return make()
        if stored := _load(path):
            return cast(CodeT, stored)
        _announce("Compiling kernels. This happens once; later runs start at once.")
        with _locked(path):
            if stored := _load(path):
                return cast(CodeT, stored)
            self._save(path, code := make())
            return code

    @functools.cached_property
    def _folder(self) -> Path | None:
        return folder_for(self._function)

    def _path(self, stage: str, arguments: Sequence[Any]) -> Path | None:
        if not self._is_stamped or _has_function(arguments) or self._folder is None:
            return None
        variant = _digest(self.uid(arguments), _target(stage))
        return self._folder / f"{self._name}-{self._stamp}-{variant}.{stage}.nbc"

    def _save(self, path: Path, code: _Code) -> None:
        with contextlib.suppress(OSError):  # A full disk only means compiling again next time.
            if code.is_portable:
                draft = path.with_name(f"{path.name}.{os.getpid()}")
                draft.write_bytes(zlib.compress(serialize.dumps(code), 1))
                draft.replace(path)
            for other in path.parent.glob(f"{self._name}-*.nb[ic]*"):
                if self._stamp not in other.name:
                    other.unlink()


def folder_for(function: Callable[..., Any]) -> Path | None:
    """The first that can be written to of `NUMBA_CACHE_DIR`, `__pycache__` and the user's cache."""
    try:
        return Path(CompileResultCacheImpl(function).locator.get_cache_path())
    except RuntimeError:
        return None


def _has_function(arguments: Sequence[Any]) -> bool:
    """Such a type is known only by its address in this process."""
    return any(" at 0x" in str(kind) for kind in arguments)


def _load(path: Path) -> Any:
    with contextlib.suppress(OSError, zlib.error):
        return pickle.loads(zlib.decompress(path.read_bytes()))
    return None


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Without the lock, as in a read-only folder, the worst is that two do the same work."""
    from filelock import FileLock

    lock = path.with_name(f"{path.name}.lock")
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            held.enter_context(FileLock(lock).acquire(_LONGEST_WAIT, poll_interval=0.01))
        yield
    with contextlib.suppress(OSError):  # A sandbox could lock it too, and hold others up.
        lock.unlink()


@functools.cache
def _target(stage: str) -> tuple[Any, ...]:
    """All else that the code depends on. Bitcode serves any processor of its kind."""
    config, (triple, *processor) = numba.config, cpu_target.target_context.codegen().magic_tuple()
    common = sys.version_info[:2], numba.__version__, triple, bool(config.BOUNDSCHECK)
    return common if stage == "bitcode" else (*common, processor, int(config.OPT))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@functools.cache
def _announce(notice: str) -> None:
    if announce:
        print(notice, file=sys.stderr)


@functools.cache
def _stamp(source: Path, module: str) -> str:
    """A digest of `source`, and of all that it imports from its own package and from ours."""
    root = source.parent.joinpath(*[".."] * module.count("."))
    roots = {module.partition(".")[0]: root.resolve(), "sparring": _OUR_ROOT}
    digests: dict[Path, bytes] = {}
    pending = [source, _COMPILER]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], names = _read(path)
            for name in names:
                if (home := roots.get(name.partition(".")[0])) and (file := _file(home, name)):
                    pending.append(file)
    return hashlib.sha256(b"".join(sorted(set(digests.values())))).hexdigest()[:16]


@functools.cache
def _read(source: Path) -> tuple[bytes, set[str]]:
    """The file's digest, and each name that it imports which may be a module."""
    text = source.read_bytes() if source.is_file() else b""
    return hashlib.sha256(text).digest(), imported_modules(text, nested=False)


@functools.cache
def _file(root: Path, module: str) -> Path | None:
    path = root / f"{module.replace('.', '/')}.py"
    return path if path.is_file() else None
