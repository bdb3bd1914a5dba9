"""Compiling with Numba: one set of flags, and a cache that cannot go stale.

Numba's own cache notices a change only in the file that defines a function. A kernel also holds the
code and constants of the modules that it imports, so ours is stamped with all of their sources.
"""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

_IMPORT = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def kernel(function: FunctionT) -> FunctionT:
    """Compile a function that works in the arrays it is given, and so counts no references."""
    return _compile(function, _nrt=False)


def inlined(function: FunctionT) -> FunctionT:
    """A `kernel` that is merged into each kernel that calls it."""
    return _compile(function, _nrt=False, forceinline=True)


def macro(function: FunctionT) -> FunctionT:
    """Pasted into its caller before typing, so it may return a record or a part of an array.

    Each use is compiled anew: keep it to a line or two.
    """
    return _compile(function, _nrt=False, inline="always")


def allocating(function: FunctionT) -> FunctionT:
    """A kernel that may make arrays of its own."""
    return _compile(function, _nrt=True)


def _compile(function: FunctionT, **flags: bool | str) -> FunctionT:
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Dispatcher(function, locals={}, targetoptions=options | flags)
    dispatcher._cache = _Cache(function)
    return cast(FunctionT, dispatcher)


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Widen scalars, so that a kernel is not compiled again for each constant and width."""
        return super().get_call_template(tuple(map(_widened, arguments)), keywords)


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Boolean):
        return types.boolean
    if isinstance(kind, types.Integer) and (kind.signed or kind.bitwidth < 64):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        package = function.__module__.partition(".")[0]
        depth = function.__module__.count(".")
        source = Path(function.__code__.co_filename)
        self._cache_file = IndexDataCacheFile(
            cache_path=self._cache_path,
            filename_base=self._impl.filename_base + "-checked" * bool(numba.config.BOUNDSCHECK),
            source_stamp=_stamp(source, source.parents[depth], package),
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            _announce()
        return compiled


@functools.cache
def _announce() -> None:
    print("Compiling kernels. This happens once; later runs start at once.", file=sys.stderr)


@functools.cache
def _stamp(source: Path, root: Path, package: str) -> str:
    """A digest of `source` and of each module of `package` that it imports, however indirectly."""
    digests: dict[Path, bytes] = {}
    pending = [source]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imported = _read(path, root, package)
            pending += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


@functools.cache
def _read(source: Path, root: Path, package: str) -> tuple[bytes, list[Path]]:
    text = source.read_bytes()
    names = []
    for parent, members, module in _IMPORT.findall(text.decode()):
        if (parent or module).partition(".")[0] == package:
            names += [parent or module, *(f"{parent}.{m}" for m in re.findall(r"\w+", members))]
    paths = (root.joinpath(*name.split(".")).with_suffix(".py") for name in names)
    return hashlib.sha256(text).digest(), [path for path in paths if path.is_file()]
