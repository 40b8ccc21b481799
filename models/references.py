"""A NamedTuple of arrays goes from kernel to kernel by its address.

Numba would pass each field of each array as an argument of its own: hundreds for the window's tables, at every call.
A kernel that is handed such a tuple can read its fields by name and hand it on, but not unpack, index or return it.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_cast, lower_getattr_generic, models, register_model


class Reference(types.Type):  # type: ignore[misc]
    """It owns nothing: the tuple is on the stack of a kernel that is still running."""

    MARK = "&"

    def __init__(self, whole: Any) -> None:
        self.whole, self.instance_class = whole, whole.instance_class
        super().__init__(f"{self.MARK}{whole}")

    @property
    def key(self) -> Any:
        return self.whole

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.promote if other == self.whole else None


def referred(kind: Any) -> Any:
    """A Reference for a NamedTuple that holds an array at any depth. Any other type stays as it is."""
    if isinstance(kind, types.BaseNamedTuple) and any(
        isinstance(referred(field), types.Array | Reference) for field in kind
    ):
        return Reference(kind)
    return kind


@register_model(Reference)
class _Address(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager[kind.whole].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return referred(kind.whole[kind.whole.fields.index(name)]) if name in kind.whole.fields else None


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    place = kind.whole.fields.index(name)
    field, pointer = referred(kind.whole[place]), cgutils.gep_inbounds(builder, address, 0, place)
    if isinstance(field, Reference):
        return pointer
    return impl_ret_borrowed(context, builder, field, builder.load(pointer))


@lower_cast(types.BaseNamedTuple, Reference)  # type: ignore[untyped-decorator]
def _onto_stack(_context: Any, builder: Any, _source: Any, _target: Any, whole: Any) -> Any:
    return cgutils.alloca_once_value(builder, whole)
