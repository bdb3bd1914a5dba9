"""Short LLVM code for what kernels do all the time: naming a record's array, and indexing one.

For `state.army[tile]`, Numba builds an array on the stack and takes it apart again, in some sixty
instructions that LLVM then removes. These are the few that remain.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np import arrayobj

_ITEMS = types.Number, types.Boolean, types.Record


class _Lower(Lower):  # type: ignore[misc]
    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op == "getattr" and isinstance(kind, types.NestedArray):
            record = self.typeof(expression.value.name)
            if isinstance(record, types.Record) and record.typeof(expression.attr) == kind:
                return self._field(expression.value, record.offset(expression.attr), kind)
        return super().lower_expr(kind, expression)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        if (item := self._item(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, call)
        holder = self.typeof(array.name)
        value = arrayobj.load_item(self.context, self.builder, holder, item)
        return self.context.cast(self.builder, value, holder.dtype, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> None:
        if (item := self._item(array, index)) is None:
            super().lower_setitem(array, index, value, call)
        else:
            holder, given = self.typeof(array.name), self._cast_var(value, call.args[2])
            stored = self.context.cast(self.builder, given, call.args[2], holder.dtype)
            arrayobj.store_item(self.context, self.builder, holder, stored, item)

    def delvar(self, name: str) -> None:
        if self.context.enable_nrt:  # Or there is no reference to give up.
            super().delvar(name)

    def _cast_var(self, variable: Any, kind: Any) -> Any:
        """A record also passes for one that has only its first fields."""
        given = self.fndesc.typemap.get(getattr(variable, "name", None))
        if isinstance(given, types.Record) and isinstance(kind, types.Record):
            pointer = self.context.get_value_type(kind)
            return self.builder.bitcast(self.loadvar(variable.name), pointer)
        return super()._cast_var(variable, kind)

    def _field(self, record: Any, offset: int, kind: Any) -> Any:
        model = self.context.data_model_manager[kind]
        known = {"nitems": kind.nitems, "itemsize": kind.size}
        known |= {"shape": kind.shape, "strides": kind.strides}
        array = ir.Constant(model.get_value_type(), [known.get(name) for name in model._fields])
        item = self.context.get_data_type(kind.dtype)
        data = cgutils.get_record_member(self.builder, self.loadvar(record.name), offset, item)
        return model.set(self.builder, array, data, "data")

    def _item(self, array: Any, index: Any) -> Any:
        """A pointer to it, if the index is an integer for each axis."""
        context, builder = self.context, self.builder
        holder, key = self.typeof(array.name), self.typeof(index.name)
        kinds = list(key) if isinstance(key, types.BaseTuple) else [key]
        if not (
            type(holder) in (types.Array, types.NestedArray)
            and isinstance(holder.dtype, _ITEMS)
            and holder.layout == "C"
            and 0 < holder.ndim == len(kinds)
            and all(isinstance(kind, types.Integer) for kind in kinds)
        ):
            return None
        model, value = context.data_model_manager[holder], self.loadvar(array.name)
        shape = cgutils.unpack_tuple(builder, model.get(builder, value, "shape"))
        given = self.loadvar(index.name)
        given = (
            cgutils.unpack_tuple(builder, given) if isinstance(key, types.BaseTuple) else [given]
        )
        indices = [
            arrayobj.fix_integer_index(context, builder, *axis)
            for axis in zip(kinds, given, shape, strict=True)
        ]
        data, is_checked = model.get(builder, value, "data"), context.enable_boundscheck
        return cgutils.get_item_pointer2(
            context, builder, data, shape, None, "C", indices, boundscheck=is_checked
        )


@register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(NativeLowering):  # type: ignore[misc]
    _name = "kernel_lowering"
    lowering_class = _Lower
