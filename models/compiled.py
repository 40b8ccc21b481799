"""How kernels are compiled, and the array types that they take."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from claimstream.models.linking import Choice, Entry

Array: TypeAlias = NDArray[Any]
State: TypeAlias = dict[str, Array]
"""What a checkpoint stores: named arrays of plain or structured numbers, never of objects."""

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (claimstream\.models[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source_digest(module: str) -> str:
    """Of a module's source and that of the modules it imports from `models`. Empty for a name that is no module."""
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():
        return ""
    source = path.read_text("utf-8")
    digest = hashlib.sha256(source.encode())
    for parent, names in _IMPORT.findall(source):
        modules = [parent] if _source_digest(parent) else [f"{parent}.{name}" for name in re.findall(r"\w+", names)]
        digest.update("".join(map(_source_digest, modules)).encode())
    return digest.hexdigest()[:12]


def _compiled(function: F, **options: bool) -> F:
    # Numba checks only a kernel's own file, and would keep a stale copy of what it calls in others. It names its
    # cache files after the function, so the name carries the digest.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    return cast(F, Entry(function, nogil=True, error_model="numpy", **options))


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and release the GIL while it runs."""
    return _compiled(function)


def leaf(function: F) -> F:
    """A kernel that allocates nothing, and so can skip the reference counting of its array arguments.

    That counting is atomic, and costs more than the body of a small function called once a token.
    """
    return _compiled(function, _nrt=False)


def interface(bodies: dict[type, F]) -> F:
    """A leaf that has one body for each class of its first argument, a NamedTuple. Only kernels can call it."""
    return cast(F, Choice(bodies))


def under(state: State, prefix: str) -> State:
    """The entries whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): array for name, array in state.items() if name.startswith(prefix)}


def prefixed(prefix: str, state: State) -> State:
    return {prefix + name: array for name, array in state.items()}


def to_array(value: object) -> Array:
    """Records and plain values, as an entry of a State."""
    return np.frombuffer(bytearray(msgspec.msgpack.encode(value)), np.uint8)


def from_array(array: Array, kind: type[T]) -> T:
    return msgspec.msgpack.decode(array.tobytes(), type=kind)


def raw_copy(array: Array) -> Array:
    """A contiguous copy, padding included: NumPy would copy a structured array field by field."""
    return array.view(np.dtype((np.void, array.itemsize))).copy().view(array.dtype)


def converted(rows: Array, dtype: np.dtype[np.void]) -> Array:
    """With the fields that kept their names. One that is an array may have grown at its end."""
    new = np.zeros(len(rows), dtype)
    for name in set(rows.dtype.names or ()) & set(dtype.names or ()):
        new[name][tuple(map(slice, rows[name].shape))] = rows[name]
    return new


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, else a longer copy padded with zeros, with room to spare."""
    if len(array) >= size:
        return array
    longer = np.zeros((2 * size, *array.shape[1:]), array.dtype)
    raw = np.dtype((np.void, array.itemsize))  # or a structured array is copied field by field
    longer.view(raw)[: len(array)] = array.view(raw)
    return longer
