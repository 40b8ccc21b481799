"""Threads for work that may wait."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor


def _yield_to_posts() -> None:
    if sys.platform == "linux":  # where a thread has a priority of its own
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


def idle_thread(name: str) -> ThreadPoolExecutor:
    """One thread, which takes the time that the analysis of posts leaves."""
    return ThreadPoolExecutor(1, name, _yield_to_posts)
