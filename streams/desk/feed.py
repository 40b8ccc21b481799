"""What joins the desk to an engine: records come in to the archive, and people's events go out."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

import msgspec
from sqlalchemy.exc import DBAPIError

from claimstream.models.errors import InputError
from claimstream.streams.archive.arrivals import now_ms
from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.erasure import Scrubber
from claimstream.streams.archive.retention import forgetting
from claimstream.streams.archive.tallies import fact, set_fact
from claimstream.streams.records import Correction, Verdict

State = Literal["waiting", "catching_up", "live", "disconnected"]
Event = Verdict | Correction

_FORGET_SECONDS = 3600

log = logging.getLogger(__name__)


class NotSent(Exception):
    """An event may not have been stored. The message is a sentence for its sender."""


class Condition(msgspec.Struct):
    """`behind` counts records still to read. `quiet_seconds` have passed since the last one was read."""

    kind: str
    state: State
    detail: str
    behind: int
    quiet_seconds: int


def topic_of(event: Event) -> str:
    return "verdicts" if isinstance(event, Verdict) else "corrections"


class Feed(ABC):
    def __init__(self, archive: Archive, kind: str, stream: str) -> None:
        """Raises InputError if the archive is that of another stream."""
        self._archive, self._kind = archive, kind
        self._state: State = "waiting"
        self._detail, self._behind, self._news_at = "", 0, time.monotonic()
        with archive.writing() as db:
            if (held := fact(db, "stream")) not in ("", stream):
                raise InputError(f"the archive at {archive.place} is that of {held}: give {stream} its own --archive")
            set_fact(db, "stream", stream)

    def condition(self) -> Condition:
        return Condition(self._kind, self._state, self._detail, self._behind, int(time.monotonic() - self._news_at))

    @abstractmethod
    async def follow(self) -> None:
        """Fill the archive, until cancelled."""

    @abstractmethod
    async def send(self, event: Event) -> str:
        """Returns, once it is stored for good, the `origin` that it has or will have in the audit. Raises NotSent."""

    def _enter(self, state: State, detail: str = "") -> None:
        if detail and detail != self._detail:
            log.warning(detail)
        elif self._state == "disconnected" != state:
            log.warning("The desk is reading again.")
        self._state, self._detail = state, detail


async def keep_up(archive: Archive, retention_ms: int | None) -> None:
    """Scrub what has been deleted and forget what is old, until cancelled."""
    scrubber, forget_at = Scrubber(archive), 0.0
    while True:
        with suppress(DBAPIError):  # the feed reports it
            if retention_ms and time.monotonic() >= forget_at:
                forget_at = time.monotonic() + min(_FORGET_SECONDS, retention_ms / 10_000)
                await _in_steps(partial(next, forgetting(archive, now_ms() - retention_ms), False))
            await _in_steps(scrubber.step)
        await asyncio.sleep(1)


async def _in_steps(step: Callable[[], bool]) -> None:
    while await asyncio.to_thread(step):
        await asyncio.sleep(0.02)  # the feed's turn to write
