"""Compiling with Numba: one set of flags, and a short wait the first time.

Numba turns every function into optimised machine code with a Python wrapper, and then optimises it
again inside each caller. Here only a kernel that Python calls becomes machine code, which halves
the time to compile. Only this module and the kernels' caches use Numba's internals.
"""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher

from sparring.core.kernel_cache import KernelCache

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# Numba names a record in machine code by a counter of the process. Two cached kernels that were
# compiled for different records, in different processes, would then be taken for each other.
types.Record.mangling_args = property(
    lambda kind: ("Record", (hashlib.sha256(kind.name.encode()).hexdigest()[:16],))
)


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
    return cast(FunctionT, _Kernel(function, options | flags))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Takes calls from Python, and hands those from other kernels to a `_Callee`."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, locals={}, targetoptions=options)
        self._cache = KernelCache(function)
        self._callee = _Callee(function, options)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Widen scalars, so that a kernel is not compiled again for each constant and width."""
        return self._callee.get_call_template(tuple(map(_widened, arguments)), keywords)

    def get_overload(self, signature: Any) -> Any:
        return self._callee.get_overload(signature)

    def add_overload(self, compiled: Any) -> None:
        """Callees that raise or print need their constants, which Numba sets as it emits code."""
        for environment in compiled._find_referenced_environments():
            compiled.codegen.set_env(environment.env_name, environment)
        super().add_overload(compiled)


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Boolean):
        return types.boolean
    if isinstance(kind, types.Integer) and (kind.signed or kind.bitwidth < 64):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """Compiles as far as LLVM's intermediate code, for callers to link in."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, locals={}, targetoptions=options, pipeline_class=_CalleePipeline)

    def add_overload(self, compiled: Any) -> None:
        """With no machine code to point at, the function's description serves as its key."""
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(
            entry_point=compiled.fndesc
        )


class _CalleePipeline(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = _Unfinished(state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
