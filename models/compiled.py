"""How kernels are compiled, and the array types that they take."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
State: TypeAlias = dict[str, Array]
"""What a checkpoint stores: named arrays of plain or structured numbers, never of objects."""

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and release the GIL while it runs."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def leaf(function: F) -> F:
    """A kernel that allocates nothing, and so can skip the reference counting of its array arguments.

    That counting is atomic, and costs more than the body of a small function called once a token.
    """
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, else a longer copy padded with zeros, with room to spare."""
    if len(array) >= size:
        return array
    longer = np.zeros((size + size // 2, *array.shape[1:]), array.dtype)
    raw = np.dtype((np.void, array.itemsize))  # or a structured array is copied field by field
    longer.view(raw)[: len(array)] = array.view(raw)
    return longer
