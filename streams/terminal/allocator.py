"""Having the C library give large arrays back to the system."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 2 << 20


def return_large_blocks() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB, in a heap for each thread, and they seldom fit the next."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 16 * _LARGE_BYTES)  # a batch's worth, which would else be faulted in each time
        mallopt(_M_ARENA_MAX, 1)
