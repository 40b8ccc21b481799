"""Timing a command as its user would run it."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def command(*words: object, **variables: str) -> Cost:
    """Run `claimstream` with these arguments and further environment variables. Raises if it fails."""
    line = [sys.executable, "-P", "-m", "claimstream", *map(str, words)]
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | variables)
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(line)}: {errors.read()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
