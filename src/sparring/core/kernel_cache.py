"""Keeping compiled kernels on disk, so that they load quickly and cannot go stale.

Numba's own cache notices a change only in the file that defines a function. A kernel also holds the
code and constants of the modules that it imports, so ours is stamped with all of their sources.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys

_IMPORT = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_OUR_ROOT = Path(__file__).parents[2]


class KernelCache(NullCache):  # type: ignore[misc]
    """Numba picks the folder: `NUMBA_CACHE_DIR`, `__pycache__`, or else the user's cache folder."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._stamp = _stamp(Path(function.__code__.co_filename), function.__module__)

    @functools.cached_property
    def _disk(self) -> Any:
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:  # No folder can be written to.
            return None
        # With the stamp in each name, a new index can never lead to old code.
        name = f"{disk._impl.filename_base}-{self._stamp}"
        name += "-checked" * bool(numba.config.BOUNDSCHECK)
        disk._cache_file = IndexDataCacheFile(disk.cache_path, name, self._stamp)
        return disk

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba, do not load the compiler's library, and SciPy with it, just to run code."""
        if self._disk is None:
            _announce("Compiling kernels. To do so only once, set NUMBA_CACHE_DIR to a folder.")
            return None
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            try:
                if compiled := self._disk._load_overload(signature, context):
                    return compiled
            except (EOFError, pickle.UnpicklingError):
                self._disk.flush()
        _announce("Compiling kernels. This happens once; later runs start at once.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._disk is None:
            return
        with contextlib.suppress(OSError):  # A full disk only means compiling again next time.
            self._disk.save_overload(signature, compiled)
            function = self._disk._impl.filename_base.rpartition("-")[0]
            for path in Path(self._disk.cache_path).glob(f"{function}-*.nb[ic]"):
                if self._stamp not in path.name:
                    path.unlink()


@functools.cache
def _announce(notice: str) -> None:
    print(notice, file=sys.stderr)


@functools.cache
def _stamp(source: Path, module: str) -> str:
    """A digest of `source`, and of all that it imports from its own package and from ours."""
    root = source.parent.joinpath(*[".."] * module.count("."))
    roots = {module.partition(".")[0]: root.resolve(), "sparring": _OUR_ROOT}
    digests: dict[Path, bytes] = {}
    pending = [source]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], names = _read(path)
            for name in names:
                if (home := roots.get(name.partition(".")[0])) and (file := _file(home, name)):
                    pending.append(file)
    return hashlib.sha256(b"".join(sorted(set(digests.values())))).hexdigest()[:16]


@functools.cache
def _read(source: Path) -> tuple[bytes, list[str]]:
    """The file's digest, and each name that it imports which may be a module."""
    text = source.read_bytes() if source.is_file() else b""
    names = []
    for parent, members, module in _IMPORT.findall(text.decode()):
        names.append(parent or module)
        names += [f"{parent}.{member}" for member in re.findall(r"\b[a-z_]\w*", members)]
    return hashlib.sha256(text).digest(), names


@functools.cache
def _file(root: Path, module: str) -> Path | None:
    path = root / f"{module.replace('.', '/')}.py"
    return path if path.is_file() else None
