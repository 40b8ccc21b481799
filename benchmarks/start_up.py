"""How long a user waits for a first result."""

import os
import tempfile
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from benchmarks.timing import command


def of_help() -> dict[str, float]:
    return {
        "help_seconds": min(command("--help").wall_seconds for _ in range(3)),
        "run_help_seconds": min(command("run", "--help").wall_seconds for _ in range(3)),
    }


def of_run(small: Path, reading: str) -> dict[str, float]:
    """CPU seconds. For the first run no kernel is compiled and no model built, but the hub's downloads are kept."""
    with tempfile.TemporaryDirectory() as scratch:
        caches = {"NUMBA_CACHE_DIR": scratch, "XDG_CACHE_HOME": scratch, "HF_HOME": os.fspath(HF_HOME)}
        words = "run", small, "--out", Path(scratch) / "results", "--reading", reading
        first, *later = (command(*words, **caches) for _ in range(4))
    return {
        "first_seconds": first.cpu_seconds,
        "first_peak_mb": first.peak_mb,
        "later_seconds": min(cost.cpu_seconds for cost in later),
    }
