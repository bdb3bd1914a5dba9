"""Pickling a bot in the middle of a game, so that its copy shares nothing with it."""

import contextlib
import io
import random
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray


def dumps(value: object, modules: Sequence[ModuleType]) -> bytes:
    """As `cloudpickle.dumps`. `modules` are saved whole, with all that they define."""
    file = io.BytesIO()
    with contextlib.ExitStack() as stack:
        for module in modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(file, modules).dump(value)
    return file.getvalue()


@dataclass
class _NamespaceOf:
    """As the globals of a function, it loads as those of the module's copy."""

    module: ModuleType

    def __reduce__(self) -> tuple[Any, ...]:
        return vars, (self.module,)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, modules: Sequence[ModuleType]) -> None:
        super().__init__(file)
        self._modules = modules
        self.globals_ref.update({id(vars(module)): _NamespaceOf(module) for module in modules})

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType) and obj in self._modules:
            names = {name: value for name, value in vars(obj).items() if name != "__builtins__"}
            return ModuleType, (obj.__name__,), names
        if type(obj) in (np.ndarray, np.void):
            return _reduce_view(obj)
        for library in "random", "numpy":  # As `from random import choice` holds one.
            if obj is _global_generator(library):
                return _global_generator, (library,)
        reduced = super().reducer_override(obj)
        if isinstance(obj, type) and reduced is not NotImplemented and len(reduced) > 2:
            # With its tracking id, loading a class would overwrite the one that the original uses.
            make, (*arguments, _, extra), *rest = reduced
            return make, (*arguments, None, extra), *rest
        return reduced


def _global_generator(library: str) -> object:
    method: Any = random.choice if library == "random" else np.random.choice
    return method.__self__


def _reduce_view(view: Any) -> Any:
    """NumPy would save a view as an array of its own, which no longer follows its base."""
    base = view
    while type(base.base) is np.ndarray:
        base = base.base
    if base is view or base.dtype.hasobject or not (view.size and base.flags.c_contiguous):
        return NotImplemented
    array = np.asarray(view)
    layout = array.shape, array.dtype, array.ctypes.data - base.ctypes.data, array.strides
    return _view, (base, *layout, type(view) is np.void)


def _view(
    base: NDArray[Any], shape: Any, dtype: Any, offset: int, strides: Any, is_record: bool
) -> Any:
    array = np.ndarray(shape, dtype, base, offset, strides)
    return array[()] if is_record else array
