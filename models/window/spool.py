"""Arrays that never change again, kept in unnamed temporary files so that they take no memory."""

import mmap
import os
import tempfile
import threading
import weakref
from contextlib import ExitStack

import numpy as np

from claimstream.models.compiled import Array

_FILE_BYTES = 128 << 20
_SMALLEST = 1 << 16  # bytes: a smaller array is not worth a page fault
_ALIGNMENT = 64


class Spool:
    """Arrays fill one file after another. The system frees a file when the last array in it is gone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closing = ExitStack()
        self._free = self._used = 0
        self._maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()

    def put(self, array: Array) -> Array:
        with self._lock:
            if array.nbytes > self._free:
                self._begin_file(max(_FILE_BYTES, array.nbytes))
            # Written through the file and not the map, so that a full disk is an OSError and not a signal.
            self._file.seek(self._used)
            self._file.write(array.reshape(-1).view(np.uint8).data)
            self._file.flush()
            stored = np.frombuffer(self._map, array.dtype, array.size, self._used).reshape(array.shape)
            taken = array.nbytes + -array.nbytes % _ALIGNMENT
            self._used, self._free = self._used + taken, self._free - taken
            return stored

    def close(self) -> None:
        """No more arrays will come. Those that it holds stay readable."""
        self._closing.close()

    def _begin_file(self, size: int) -> None:
        self._closing.close()
        self._file = self._closing.enter_context(tempfile.TemporaryFile(prefix="claimstream-"))  # noqa: SIM115
        os.truncate(self._file.fileno(), size)
        self._map = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ)
        self._maps.add(self._map)
        self._used, self._free = 0, size

    def release(self) -> None:
        with self._lock:
            for mapped in self._maps:
                mapped.madvise(mmap.MADV_DONTNEED)


_SPOOL = Spool()


def spooled(array: Array) -> Array:
    """A read-only copy of a contiguous array, or the array itself if it is read-only already."""
    if not array.flags.writeable:
        return array
    if array.nbytes >= _SMALLEST:
        return _SPOOL.put(array)
    copy = np.frombuffer(array.tobytes(), array.dtype)
    return copy.reshape(array.shape)


def release_pages() -> None:
    """Give back the memory that reading spooled arrays has taken."""
    _SPOOL.release()
