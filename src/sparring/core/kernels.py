"""Compiling with Numba: one set of flags, and a short wait the first time.

Numba turns every function into optimised machine code, and then optimises it again inside each
caller. Here a function goes as far as LLVM's bitcode, once for all processes, and only a kernel
that Python calls becomes machine code. Only the `kernel*` modules use Numba's compiler.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template
from numpy.typing import DTypeLike, NDArray

from sparring.core import kernel_compiler
from sparring.core.kernel_cache import KernelCache
from sparring.core.kernel_compiler import Bitcode, MachineCode

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
Types: TypeAlias = tuple[Any, ...]

_FLAGS = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Or a kernel takes these from whichever caller happens to come first.
    "forceinline": False,
    "fastmath": False,
}
_shared_records: dict[str, np.dtype[np.void]] = {}
declared: dict[str, "Kernel"] = {}
"""The imported kernels that have `called_with`, each under `module:name`."""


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


def called_with(*arguments: object) -> Callable[[FunctionT], FunctionT]:
    """Say what Python passes to a kernel, so that it can be compiled ahead and beside others.

    Each argument is `int`, `float`, `bool`, an `array`, or a value of the right type.
    """

    def declare(function: FunctionT) -> FunctionT:
        if isinstance(function, Kernel):
            function.examples = [each() if isinstance(each, type) else each for each in arguments]
            declared[f"{function.py_func.__module__}:{function.py_func.__qualname__}"] = function
        return function

    return declare


def array(dtype: DTypeLike, axes: int = 1) -> NDArray[Any]:
    """For `called_with`: a contiguous array that may be written to."""
    return np.empty((0,) * axes, dtype)


def share_record(record: np.dtype[np.void], package: str) -> None:
    """Have the kernels of `package` take any record that begins with these fields as `record`.

    They are then compiled once, however many bots add fields of their own.
    """
    _shared_records[f"{package}."] = record


def _compile(function: FunctionT, **flags: bool | str) -> FunctionT:
    """A generator is several functions to LLVM, and is left to Numba's own compiler."""
    if numba.config.DISABLE_JIT or inspect.isgeneratorfunction(function):
        return cast(FunctionT, numba.jit(function, **_FLAGS | flags))
    return cast(FunctionT, Kernel(function, flags))


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """Gives Python machine code, and other kernels bitcode to link in."""

    examples: list[object]

    def __init__(self, function: Callable[..., Any], flags: dict[str, Any]) -> None:
        super().__init__(function, locals={}, targetoptions=_FLAGS | flags)
        self._flags, self._disk = flags, KernelCache(function, flags)
        self._bitcode: dict[Types, Bitcode] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.py_func, self._flags)

    @functools.cached_property
    def declared_types(self) -> Types:
        return tuple(map(numba.typeof, self.examples))

    def is_missing(self) -> bool:
        """Whether `precompile` would save a later process any time."""
        arguments = self.declared_types
        return arguments not in self.overloads and self._disk.lacks("machine", arguments)

    def precompile(self) -> None:
        self._machine_code(self.declared_types)

    def size(self) -> int:
        """Its bytecode and that of the kernels that it calls: a guess at the time to compile."""
        found, waiting = {self}, [self]
        for caller in waiting:
            named = map(caller.py_func.__globals__.get, caller.py_func.__code__.co_names)
            callees = {each for each in named if isinstance(each, Kernel)} - found
            found |= callees
            waiting += callees
        return sum(len(each.py_func.__code__.co_code) for each in found)

    # What follows takes the place of Numba's own methods.

    def compile(self, signature: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(signature)[0])
        with global_compiler_lock:
            if arguments not in self.overloads:
                self.add_overload(self._machine_code(arguments).load())
        return self.overloads[arguments].entry_point

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Widen the types, so that a kernel is not compiled again for each constant and width."""
        parameters, arguments = self.fold_argument_types(arguments, keywords)
        arguments = tuple(map(self._widened, arguments))
        name, signature = self.py_func.__name__, self._bitcode_for(arguments).signature
        return make_concrete_template(name, name, [signature]), parameters, arguments, {}

    def get_overload(self, signature: Any) -> Any:
        return self._bitcode[tuple(sigutils.normalize_signature(signature)[0])]

    def _machine_code(self, arguments: Types) -> MachineCode:
        def make() -> MachineCode:
            self._cache_misses[arguments] += 1
            return kernel_compiler.emit(self._bitcode_for(arguments))

        with global_compiler_lock:
            return self._disk.get("machine", arguments, make)

    def _bitcode_for(self, arguments: Types) -> Bitcode:
        with global_compiler_lock, self._compiling_counter:
            if arguments not in self._bitcode:
                uid = self._disk.uid(arguments)
                self._bitcode[arguments] = code = self._disk.get(
                    "bitcode", arguments, lambda: kernel_compiler.translate(self, arguments, uid)
                )
                self.targetctx.insert_user_function(code, code.description, [code])
        return self._bitcode[arguments]

    def _widened(self, kind: Any) -> Any:
        if isinstance(kind, types.Boolean):
            return types.boolean
        if isinstance(kind, types.Integer) and (kind.signed or kind.bitwidth < 64):
            return types.int64
        if isinstance(kind, types.Float):
            return types.float64
        for package, record in _shared_records.items():
            if isinstance(kind, types.Record) and self.py_func.__module__.startswith(package):
                shared = kernel_compiler.record_type(record)
                if shared.fields.items() <= kind.fields.items():
                    return shared
        return kind
