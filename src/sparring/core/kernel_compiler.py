"""The two stages of compiling a kernel: from Python to bitcode, and from there to machine code."""

import contextlib
import copy
import functools
import gc
import hashlib
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import bytecode, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typed_passes import NativeLowering
from numba.core.untyped_passes import ExtractByteCode

from sparring.core.kernel_lowering import KernelLowering

record_type = functools.cache(numba.from_dtype)

# Numba names a record in machine code by a counter of the process. Two cached kernels that were
# compiled for different records, in different processes, would then be taken for each other.
types.Record.mangling_args = property(
    lambda kind: ("Record", (hashlib.sha256(kind.name.encode()).hexdigest()[:16],))
)
# Numba spells out a record for messages that it mostly throws away, and ours have many fields.
types.Record.__repr__ = functools.cache(types.Record.__repr__)


@dataclass(frozen=True, eq=False)
class Bitcode:
    """A function and all that it calls, unoptimised. Numba takes it for a library to link in."""

    signature: Any
    description: Any
    modules: dict[str, bytes]
    """Each function by its symbol, callers first."""
    environments: list[Any]
    """The constants of those that raise or print."""
    counts_references: bool
    is_portable: bool
    """False if it holds an address in this process."""
    _reload_init: set[Any]
    """What must be called before it is loaded, as to start Numba's threads."""

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        linked, *callees = map(llvm.parse_bitcode, self.modules.values())
        for callee in callees:
            linked.link_in(callee)
        own, *others = self.modules
        linked.get_function(own).linkage = "linkonce_odr"
        for name in others:
            _make_private(linked.get_function(name))
        return linked


@dataclass(frozen=True)
class MachineCode:
    parts: tuple[Any, ...]
    is_portable: bool

    def load(self) -> Any:
        """Unlike Numba, do not load the compiler's library, and SciPy with it, just to run code."""
        rtsys.initialize(cpu_target.target_context)
        return compiler.CompileResult._rebuild(cpu_target.target_context, *self.parts)


def translate(kernel: Any, arguments: Sequence[Any], uid: int) -> Bitcode:
    """`uid` goes into the function's symbol, which is then the same in every process."""
    flags, context = compiler.Flags(), cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, kernel.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = True
    library = _Unlinked(context.codegen(), kernel.py_func.__qualname__)
    with _hurried():
        typing = cpu_target.typing_context
        pipeline = _Pipeline(typing, context, library, arguments, None, flags, {})
        result = pipeline.run(kernel.py_func, uid)
    return library.bitcode(result)


def emit(code: Bitcode) -> MachineCode:
    """Wrap it for Python, link it and optimise it."""
    context, description = cpu_target.target_context, copy.copy(code.description)
    library = _Linked(context.codegen(), description.qualname)
    library.enable_object_caching()
    # The wrapper has constants of its own, such as a result's dtype. They cannot join those of the
    # function, since a process may have loaded these already, with a caller.
    description.env_name += ".wrapper"
    own = Environment.from_fndesc(description)
    with _hurried(), context.push_code_library(library):
        context.refresh()
        context = context.subtarget(
            environment=own, fndesc=description, enable_nrt=code.counts_references
        )
        context.create_cpython_wrapper(library, description, own, None, release_gil=True)
    library.add_linking_library(code)
    library.add_linking_library(rtsys.library)
    library.keep_only(description.llvm_cpython_wrapper_name)
    result = compiler.compile_result(
        library=library,
        fndesc=description,
        environment=own,
        signature=code.signature,
        objectmode=False,
        lifted=(),
        reload_init=list(code._reload_init),
    )
    return MachineCode(result._reduce(), not library.has_dynamic_globals)


def _make_private(function: Any) -> None:
    """So that LLVM may merge it into its callers, or fit it to them.

    It gets another name too, or the loader would offer it to later code that wants the original.
    """
    function.linkage, function.name = "internal", f"{function.name}.private"


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    def run(self, function: Any, uid: int) -> Any:
        state = self.state
        state.func_id = bytecode.FunctionIdentity.from_function(function)
        state.func_id.unique_id, state.lifted = uid, ()
        ExtractByteCode().run_pass(state)
        return self._compile_bytecode()

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (KernelLowering if step is NativeLowering else step, title)
            for step, title in pipeline.passes
        ]
        return [pipeline]


class _Unlinked(JITCodeLibrary):  # type: ignore[misc]
    """Takes in what Numba's own library adds to a function, but only notes the kernels it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self._callees: dict[Bitcode, None] = {}
        self._reload_init: set[Any] = set()

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, Bitcode):
            self._callees[library] = None
        elif library is not rtsys.library:
            super().add_linking_library(library)

    def bitcode(self, result: Any) -> Bitcode:
        self.finalize()
        description, module = result.fndesc, self._final_module
        description.typemap = description.calltypes = None
        for function in self.get_defined_functions():
            if function.name.startswith("_ZN") and function.name != description.mangled_name:
                _make_private(function)
        modules = {description.mangled_name: module.as_bitcode()}
        environments = dict.fromkeys([result.environment, *result._find_referenced_environments()])
        for callee in self._callees:
            modules |= callee.modules
            environments |= dict.fromkeys(callee.environments)
        return Bitcode(
            result.signature,
            description,
            modules,
            list(environments),
            result.target_context.enable_nrt,
            not self.has_dynamic_globals and all(each.is_portable for each in self._callees),
            self._reload_init.union(*(each._reload_init for each in self._callees)),
        )

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Only enough to drop what is unused, such as the addresses of the kernels it calls."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_dead_code_elimination_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder(opt=0))

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Linked(JITCodeLibrary):  # type: ignore[misc]
    def keep_only(self, symbol: str) -> None:
        """Numba would store the bitcode beside the machine code, and parse it at every start."""
        self.finalize()
        self._shared_module = llvm.parse_assembly(f'define void @"{symbol}"() {{ ret void }}')


_resolve_call = types.functions.BaseFunction.get_call_type
_SCALARS = types.Number, types.Boolean
_INDEXING = operator.getitem, operator.setitem


@contextlib.contextmanager
def _hurried() -> Iterator[None]:
    """Collect garbage rarely, and work out each operator's type once, not in every round."""
    known: dict[Any, Any] = {}

    def resolve_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not _is_basic(function.typing_key, arguments):
            return _resolve_call(function, context, arguments, keywords)
        if (key := (function, *arguments)) not in known:
            known[key] = _resolve_call(function, context, arguments, keywords)
        return known[key]

    if types.functions.BaseFunction.get_call_type is not _resolve_call:  # For a callee.
        yield
        return
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    types.functions.BaseFunction.get_call_type = resolve_once
    try:
        yield
    finally:
        types.functions.BaseFunction.get_call_type = _resolve_call
        gc.set_threshold(*thresholds)


def _is_basic(function: Any, arguments: Sequence[Any]) -> bool:
    """Whether it is a call that no flag of the caller can change."""
    if function in _INDEXING:
        return isinstance(arguments[0], types.Array)
    is_built_in = getattr(function, "__module__", None) in ("builtins", "_operator", "math")
    return is_built_in and all(isinstance(kind, _SCALARS) for kind in arguments)
