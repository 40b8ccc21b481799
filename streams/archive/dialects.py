"""All that SQLite and PostgreSQL do differently."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    TableClause,
    any_,
    bindparam,
    cast,
    create_engine,
    event,
    func,
    select,
)
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError
from sqlalchemy.pool import StaticPool
from sqlalchemy.types import ARRAY, Text

from claimstream.streams.archive.tables import WORD_INDEXES
from claimstream.streams.archive.words import Term

_WRITERS_LOCK = 0x636C61696D73
_PATIENCE_SECONDS = 60
_READERS_CACHE_KB, _WRITERS_CACHE_KB = 8_000, 120_000
_LOG_PAGES = 64_000  # a page that is written several times within these is copied to the file once
_PAGES_A_STEP = 1000
_MOST_PAGES_REWRITTEN = 64_000  # 260 MB, which holds up the writer for a few seconds


def is_sqlite(db: Connection | Engine) -> bool:
    return db.dialect.name == "sqlite"


def connect(url: URL) -> Engine:
    if url.get_backend_name() == "postgresql":
        arguments = {"connect_timeout": 5, "client_encoding": "utf8", "prepare_threshold": None}
        return create_engine(url.set(drivername="postgresql+psycopg"), connect_args=arguments, pool_pre_ping=True)
    pool = {"pool_use_lifo": True} if url.database else {"poolclass": StaticPool}
    engine = create_engine(url, connect_args={"timeout": _PATIENCE_SECONDS, "check_same_thread": False}, **pool)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode = WAL", "secure_delete = ON", f"cache_size = -{_READERS_CACHE_KB}"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def begin_reading(db: Connection) -> None:
    """So that all the parts of an answer see one state."""
    if is_sqlite(db):
        db.exec_driver_sql("BEGIN")
    else:
        db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")


def begin_writing(db: Connection) -> None:
    """Waits for any other writer, in any process."""
    if is_sqlite(db):
        db.exec_driver_sql(f"PRAGMA cache_size = -{_WRITERS_CACHE_KB}")
        db.exec_driver_sql(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        db.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        # The others must not wait for ever on a desk that has frozen.
        patience = f"SET LOCAL idle_in_transaction_session_timeout = '{_PATIENCE_SECONDS}s'"
        db.exec_driver_sql(f"{patience}; SET LOCAL jit = off; SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")


def is_bad_value(error: DBAPIError) -> bool:
    """Whether the fault lies in what was written, and not in the database. Class 54 is "past a limit"."""
    return isinstance(error, DataError | IntegrityError) or str(getattr(error.orig, "sqlstate", "")).startswith("54")


def among(db: Connection, column: ColumnElement[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """`IN`, with one parameter however many the values."""
    if is_sqlite(db):
        listed = func.json_each(msgspec.json.encode(list(values)).decode()).table_valued("value")
        return column.in_(select(listed.c.value))
    return column == any_(bindparam(None, list(values), ARRAY(column.type)))


def put(db: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows with distinct keys, or update those that exist. All must have the same columns."""
    if not rows:
        return
    names, keys = list(rows[0]), [key.name for key in table.primary_key]
    listed, changes = ", ".join(names), ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
    otherwise = (
        f"ON CONFLICT ({', '.join(keys)}) DO {f'UPDATE SET {changes}' if changes else 'NOTHING'}" if keys else ""
    )
    # SQLAlchemy's own bulk insert spends longer on each row than the database does.
    if is_sqlite(db):
        statement = f"INSERT INTO {table.name} ({listed}) VALUES ({', '.join('?' * len(names))}) {otherwise}"
        db.exec_driver_sql(
            statement, list(map(itemgetter(*names), rows) if names[1:] else zip(map(itemgetter(*names), rows)))
        )
    else:
        given = f"SELECT {listed} FROM json_populate_recordset(NULL::{table.name}, %s)"
        statement = f"INSERT INTO {table.name} ({listed}) {given} {otherwise}"
        db.exec_driver_sql(statement, (msgspec.json.encode(rows).decode(),))


def create_word_index(db: Connection, name: str) -> None:
    if is_sqlite(db):
        db.exec_driver_sql(f"CREATE VIRTUAL TABLE {name} USING fts5(words, tokenize = 'ascii', columnsize = 0)")
        db.exec_driver_sql(f"INSERT INTO {name} ({name}, rank) VALUES ('automerge', 8)")
    else:
        db.exec_driver_sql(f"CREATE TABLE {name} (rowid bigint PRIMARY KEY, words tsvector NOT NULL)")
        db.exec_driver_sql(f"CREATE INDEX {name}_index ON {name} USING gin (words)")


def put_words(db: Connection, index: TableClause, words: Mapping[int, list[str]]) -> None:
    """Index rows that are not in it yet. Words hold no quote, space or backslash."""
    spell = " ".join if is_sqlite(db) else lambda row: " ".join([f"'{word}':{n}" for n, word in enumerate(row, 1)])
    put(db, index, [{"rowid": number, "words": spell(words[number])} for number in sorted(words)])


def has_words(db: Connection, index: TableClause, terms: Sequence[Term]) -> ColumnElement[bool]:
    if is_sqlite(db):
        return index.c.words.bool_op("MATCH")(" ".join(f'"{" ".join(t.words)}"{"*" * t.open}' for t in terms))
    from sqlalchemy.dialects.postgresql import TSQUERY

    phrases = (" <-> ".join(f"'{word}'" for word in term.words) + ":*" * term.open for term in terms)
    return index.c.words.bool_op("@@")(cast(bindparam(None, " & ".join(phrases), Text), TSQUERY))


def scrub_step(db: Connection, first: bool) -> bool:
    """Do a little of the work of dropping deleted words from the indexes' pages. Returns whether more is left.

    FTS5 only notes a delete, until its segments are merged into one. PostgreSQL's autovacuum needs no help.
    """
    if not is_sqlite(db):
        return False
    before = db.scalar(select(func.total_changes()))
    for index in WORD_INDEXES:
        pages = -_PAGES_A_STEP if first else _PAGES_A_STEP  # a negative number starts a merge of all segments
        db.exec_driver_sql(f"INSERT INTO {index.name} ({index.name}, rank) VALUES ('merge', {pages})")
    return bool(db.scalar(select(func.total_changes())) - before > len(WORD_INDEXES))


def finish_scrub(db: Connection) -> bool:
    """Drop the old pages that SQLite's write-ahead log holds. Returns False if a reader was in the way."""
    if not is_sqlite(db):
        return True
    # `secure_delete` misses the rare copy that a row leaves in a page's spare room when it is moved.
    if db.exec_driver_sql("PRAGMA page_count").scalar_one() <= _MOST_PAGES_REWRITTEN:
        db.exec_driver_sql(f"PRAGMA cache_size = -{_READERS_CACHE_KB}")  # or the copy gets a writer's cache too
        db.exec_driver_sql("VACUUM")
    db.exec_driver_sql("PRAGMA busy_timeout = 1000")
    try:
        return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    finally:
        db.exec_driver_sql(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")
