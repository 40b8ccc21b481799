"""The feed from a folder of results: it imports the files, and gives people's events to an engine in this process."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import select

from claimstream.models.errors import InputError
from claimstream.streams.archive import audit, claims
from claimstream.streams.archive.arrivals import Arrival, now_ms
from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.intake import Message, messages_of, read_positions, take
from claimstream.streams.archive.retention import forget_results, unquote_absent
from claimstream.streams.archive.tables import audit as audit_table
from claimstream.streams.archive.tallies import fact, set_fact
from claimstream.streams.desk.feed import Event, Feed, NotSent
from claimstream.streams.terminal.progress import progress

_FILES = ("posts", "stories", "claims", "sources", "alerts", "assignments", "scores")  # in the order that costs least
_BLOCK_BYTES = 4 << 20
_FROM_DESK, _FROM_RUN = "desk", "run"


def check_folder(folder: Path) -> None:
    if not (folder / "claims.jsonl").is_file():
        raise InputError(f"{folder} has no claims.jsonl: give the folder that `claimstream run --out` wrote")


class FolderFeed(Feed):
    """The archive holds the only copy of the events that are made here."""

    def __init__(self, folder: Path, archive: Archive) -> None:
        super().__init__(archive, "folder", "a folder of results")
        self._folder = folder
        self._thread = ThreadPoolExecutor(1, "engine")
        self._unapplied: asyncio.Queue[Event] = asyncio.Queue()
        self._state, self._detail = "catching_up", "Importing the results."

    async def follow(self) -> None:
        await self._import()
        events = await self._archive.ask(_made_here)
        self._enter("live")
        while True:
            try:
                if events:
                    await asyncio.get_running_loop().run_in_executor(self._thread, self._apply, events)
            except InputError as error:
                self._detail = ""
                self._enter("live", f"Verdicts and corrections are stored, but cannot be applied: {error}.")
            events = [await self._unapplied.get()]

    async def send(self, event: Event) -> str:
        if self._state != "live":
            raise NotSent("The results are still being imported. Try again when that is done.")
        origin = await asyncio.to_thread(self._record, event, f"{_FROM_DESK} {uuid.uuid4().hex}")
        self._unapplied.put_nowait(event)
        return origin

    def _record(self, event: Event, origin: str) -> str:
        with self._archive.writing() as db:
            claims.show_again(db, audit.store_events(db, [Arrival("", event, now_ms(), origin)]))
        return origin

    @cached_property
    def _engine(self) -> Any:
        raise InputError("this release has no engine for a folder")

    def _apply(self, events: Sequence[Event]) -> None:
        records = self._engine.apply(events)
        take(self._archive, [message for name, keyed in records for message in messages_of(name, keyed)])
        self._news_at = time.monotonic()

    async def _import(self) -> None:
        """Carries on where it was stopped, and starts again if the files have been replaced."""
        paths = [path for name in _FILES if (path := self._folder / f"{name}.jsonl").is_file()]
        edition = repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths])
        with self._archive.writing() as db:
            if fact(db, "imported") == edition:
                return
            if fact(db, "importing") != edition:
                forget_results(db)
                set_fact(db, "imported", "")
                set_fact(db, "importing", edition)
            done = {name: offset for (name, _), (offset, _) in read_positions(db).items()}
        left = sum(path.stat().st_size - done.get(path.stem, 0) for path in paths)
        with progress("Importing the results", total := left) as advance:
            for path in paths:
                with path.open("rb") as file:
                    end = file.seek(done.get(path.stem, 0))
                    while lines := file.readlines(_BLOCK_BYTES):
                        sent_ms, start, messages = now_ms(), end, []
                        for line in lines:
                            end += len(line)
                            messages.append(Message(path.stem, None, line, sent_ms, offset=end - 1))
                        await asyncio.to_thread(take, self._archive, messages)
                        advance(end - start)
                        left -= end - start
                        self._behind = left * len(lines) // (end - start)
                        self._detail = f"Importing the results: {1 - left / total:.0%}."
        with self._archive.writing() as db:
            unquote_absent(db)
            set_fact(db, "imported", edition)


def _made_here(db: Any) -> list[Event]:
    found = select(audit_table).where(audit_table.c.origin.startswith(_FROM_DESK)).order_by(audit_table.c.number)
    return [audit.event_of(row) for row in db.execute(found)]
