"""The memory that a user's settings ask for."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from claimstream.models.caches import cache_folder
from claimstream.streams.factchecks.reading import Report, read_files
from claimstream.streams.terminal.progress import progress

if TYPE_CHECKING:
    from claimstream.models.memory.memory import Memory
    from claimstream.models.reading.reader import Reader


class _Settings(Protocol):
    @property
    def fact_checks(self) -> Iterable[Path]: ...


def empty_memory(reader: "Reader") -> "Memory":
    """It keeps the embeddings of fact-checks in the user's cache."""
    from claimstream.models.memory.memory import Memory

    return Memory(reader, cache_folder("fact-checks"))


def open_memory(settings: _Settings, reader: "Reader", report: Report) -> "Memory":
    """With the fact-checks of the settings' files, if any. It blocks as `Memory.put`, and raises as `read_files`."""
    memory = empty_memory(reader)
    for path in settings.fact_checks:
        with progress(f"Loading {path.name}", path.stat().st_size or None) as advance:
            memory.put(read_files([path], report, advance))
    return memory
