"""The feed from a folder of results: it imports the files, and gives people's events to an engine in this process."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Connection, delete, select
from sqlalchemy.exc import DBAPIError

from claimstream.models.errors import InputError
from claimstream.streams.archive.arrivals import Arrival, now_ms
from claimstream.streams.archive.audit import event_of, store_events
from claimstream.streams.archive.claims import show_again
from claimstream.streams.archive.database import Archive, cause_of
from claimstream.streams.archive.intake import Message, messages_of, read_positions, take
from claimstream.streams.archive.retention import forget_results, unquote_absent
from claimstream.streams.archive.tables import audit
from claimstream.streams.archive.tallies import fact, set_fact
from claimstream.streams.desk.feed import Event, Feed, NotSent
from claimstream.streams.records import Verdict
from claimstream.streams.terminal.progress import progress

_FILES = ("posts", "assignments", "scores", "stories", "claims", "changes", "sources", "alerts")
_BLOCK_BYTES = 8 << 20
_MADE_HERE = "desk "  # the start of such an event's origin

log = logging.getLogger(__name__)


class Engine(Protocol):
    """`streams.results.local.LocalEngine`."""

    given: Sequence[Verdict]

    def apply(self, events: Sequence[Event]) -> Iterable[tuple[str, Iterable[tuple[str, object]]]]: ...


def check_folder(folder: Path) -> None:
    if not (folder / "claims.jsonl").is_file():
        raise InputError(f"{folder} has no claims.jsonl: give the folder that `claimstream run --out` wrote")


class FolderFeed(Feed):
    """The archive has the only copy of the events made here. The engine is given them all again at each start."""

    def __init__(self, folder: Path, archive: Archive, open_engine: Callable[[], Engine]) -> None:
        super().__init__(archive, "folder", "a folder of results")
        self._folder, self._engine = folder, cache(open_engine)
        self._edition = self._look()
        self._news = asyncio.Event()
        self._state, self._detail = "catching_up", "Importing the results."

    def _look(self) -> dict[str, tuple[int, int]]:
        stats = {name: path.stat() for name in _FILES if (path := self._folder / f"{name}.jsonl").is_file()}
        return {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}

    async def follow(self) -> None:
        try:
            await self._import()
        except DBAPIError as error:
            raise InputError(f"cannot write to the archive at {self._archive.place}: {cause_of(error)}") from None
        self._enter("live")
        applied = 0
        while True:
            self._news.clear()
            with suppress(DBAPIError):  # the requests report it
                if rows := await self._archive.ask(_made_here, applied):
                    applied = rows[-1].number
                    if not await asyncio.to_thread(self._apply, list(map(event_of, rows))):
                        return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), 1)  # another desk may share the archive

    async def send(self, event: Event) -> str:
        def record() -> None:
            with self._archive.writing() as db:
                show_again(db, store_events(db, [Arrival("", event, now_ms(), origin)]))

        if self._state != "live":
            raise NotSent("The results are still being imported. Try again when that is done.")
        origin = _MADE_HERE + uuid.uuid4().hex
        await asyncio.to_thread(record)
        self._news.set()
        return origin

    def _apply(self, events: Sequence[Event]) -> bool:
        """Blocks. Returns whether the engine can go on. If not, the results stay readable."""
        try:
            if self._look() != self._edition:
                raise InputError("the folder's results have been replaced")
            for name, keyed in self._engine().apply(events):
                take(self._archive, messages_of(name, keyed))
        except Exception as error:
            known = isinstance(error, InputError)
            cause = str(error) if known else "the engine failed, and the desk's log says why"
            log.warning("The engine has stopped.", exc_info=not known)
            self._enter("live", f"Verdicts and corrections are kept, but wait for the desk's next start: {cause}.")
            return False
        self._news_at = time.monotonic()
        return True

    def _begin_import(self) -> dict[str, int] | None:
        """How far each file has been read, or None if all is done. It starts again if they have been replaced."""
        with self._archive.reading() as db:
            imported, importing = (fact(db, name) == repr(self._edition) for name in ("imported", "importing"))
            done = {name: offset for (name, _), (offset, _) in read_positions(db).items()}
        if importing:
            return None if imported else done
        given: Sequence[Verdict] = ()
        try:
            given = self._engine().given
        except Exception as error:  # a damaged state must not hide the results
            log.warning("The audit will lack the verdicts that `run` was given: %s", error)
        with self._archive.writing() as db:
            events = [Arrival[Event]("", verdict, now_ms(), f"run {n}") for n, verdict in enumerate(given)]
            events += [Arrival("", event_of(row), row.sent_ms, row.origin) for row in _made_here(db, 0)]
            forget_results(db)
            db.execute(delete(audit))
            store_events(db, events)
            set_fact(db, "imported", "")
            set_fact(db, "importing", repr(self._edition))
        return {}

    def _end_import(self) -> None:
        with self._archive.writing() as db:
            if "posts" in self._edition:
                unquote_absent(db)
            set_fact(db, "imported", repr(self._edition))

    async def _import(self) -> None:
        if (done := await asyncio.to_thread(self._begin_import)) is None:
            return
        left = total = sum(size - done.get(name, 0) for name, (size, _) in self._edition.items())
        with progress("Importing the results", total) as advance:
            for name in self._edition:
                for messages in _blocks(self._folder / f"{name}.jsonl", done.get(name, 0)):
                    await asyncio.to_thread(take, self._archive, messages)
                    advance(size := sum(len(message.value or b"") for message in messages))
                    left -= size
                    self._behind = max(0, left) * len(messages) // size
                    self._detail = f"Importing the results: {1 - left / max(total, 1):.0%}."
        await asyncio.to_thread(self._end_import)


def _blocks(path: Path, start: int) -> Iterator[list[Message]]:
    """A line's offset is the place of its last byte."""
    with path.open("rb") as file:
        end = file.seek(start)
        while lines := file.readlines(_BLOCK_BYTES):
            sent_ms = now_ms()
            yield [Message(path.stem, None, line, sent_ms, offset=(end := end + len(line)) - 1) for line in lines]


def _made_here(db: Connection, after: int) -> Sequence[Any]:
    found = select(audit).where(audit.c.number > after, audit.c.origin.startswith(_MADE_HERE))
    return db.execute(found.order_by(audit.c.number)).all()
