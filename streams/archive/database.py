"""Opening the archive, and its transactions."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from claimstream.models.errors import InputError
from claimstream.streams.archive import dialects
from claimstream.streams.archive.tables import WORD_INDEXES, metadata

T = TypeVar("T")

_READERS = 4


def cause_of(error: DBAPIError) -> str:
    """The database's own words, without the statement and its values."""
    return str(error.orig).strip().partition("\n")[0]


class Archive:
    """Any thread may use it. Its methods raise DBAPIError when the database fails."""

    def __init__(self, url: URL) -> None:
        self.engine = dialects.connect(url)
        self.place = url.database if dialects.is_sqlite(self.engine) else url.set(query={}).render_as_string()
        # An engine of its own, so that the writer always gets the connection whose cache is warm.
        self._writers = dialects.connect(url) if url.database else self.engine
        self._turn = threading.Lock()

    @classmethod
    def in_memory(cls) -> Self:
        """For one thread at a time."""
        archive = cls(URL.create("sqlite"))
        with archive.writing() as db:
            metadata.create_all(db, checkfirst=False)
            for index in WORD_INDEXES:
                dialects.create_word_index(db, index.name)
        return archive

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as db:
            dialects.begin_reading(db)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The only writer until it ends, among all the desks that share the archive."""
        with self._turn, self._writers.begin() as db:
            dialects.begin_writing(db)
            yield db

    def finish_scrub(self) -> bool:
        with self._turn, self._writers.connect() as db:
            return dialects.finish_scrub(db)

    async def ask(self, question: Callable[..., T], *arguments: Any) -> T:
        """`question(db, *arguments)`, off the event loop."""

        def answer() -> T:
            with self.reading() as db:
                return question(db, *arguments)

        return await asyncio.get_running_loop().run_in_executor(self._threads, answer)

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(_READERS, "archive")

    def close(self) -> None:
        self.engine.dispose()
        self._writers.dispose()


def open_archive(address: str | None, default: Path) -> Archive:
    """Creates the tables, or brings them up to date. Raises InputError, or OSError for a file."""
    url = _url(address or str(default))
    if url.get_backend_name() == "sqlite":
        path = Path(str(url.database))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # it holds people's posts
    archive = Archive(url)
    try:
        _migrate(archive)
    except DBAPIError as error:
        raise InputError(f"cannot use the archive at {archive.place}: {cause_of(error)}") from None
    return archive


def _url(address: str) -> URL:
    try:
        url = make_url(address) if "://" in address else URL.create("sqlite", database=address)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres") and url.database:
        return url.set(drivername="postgresql")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite", database=str(Path(str(url.database)).expanduser()))
    raise InputError("bad value for --archive: expected postgresql://USER@HOST/NAME, or the path of a SQLite file")


def _migrate(archive: Archive) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with archive.writing() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise InputError(f"the archive at {archive.place} is from a later release: upgrade claimstream") from None
