"""The way into the archive: messages are stored together with their offsets, or not at all."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any
from uuid import uuid4

import msgspec
from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError

from claimstream.models.errors import InputError
from claimstream.streams.archive import audit, claims, posts, takedowns
from claimstream.streams.archive.alerts import store_alerts
from claimstream.streams.archive.arrivals import Arrival, now_ms
from claimstream.streams.archive.changes import store_changes
from claimstream.streams.archive.database import Archive, cause_of
from claimstream.streams.archive.dialects import is_bad_value, put
from claimstream.streams.archive.erasure import delete_posts
from claimstream.streams.archive.sources import store_sources
from claimstream.streams.archive.tables import positions
from claimstream.streams.archive.tallies import add_to_tally, tally
from claimstream.streams.records import (
    Alert,
    Assignment,
    Change,
    Claim,
    Correction,
    Outcome,
    Score,
    Source,
    Story,
    Takedown,
    Verdict,
)
from claimstream.streams.records.decoding import decode

_RECORDS: dict[str, tuple[Any, Callable[[Any], str]]] = {
    "posts": (posts.PostRecord, attrgetter("id")),
    "scores": (Score, attrgetter("id")),
    "assignments": (Assignment, lambda one: f"{one.theme or ''}/{one.id}"),
    "stories": (Story, attrgetter("story_id")),
    "claims": (Claim, attrgetter("claim_id")),
    "sources": (Source, lambda source: f"{source.theme}/{source.source_id}"),
    "alerts": (Alert, attrgetter("alert_id")),
    "verdicts": (Verdict, attrgetter("claim_id")),
    "corrections": (Correction, attrgetter("correction_id")),
    "outcomes": (Outcome, attrgetter("correction_id")),
    "takedowns": (Takedown, attrgetter("author_id")),
}
TOPICS = tuple(_RECORDS)
_RECORDS["changes"] = Change, attrgetter("claim_id")  # only a folder has these
BATCH, _DECODED_AT_ONCE = 120_000, 20_000  # a larger transaction costs less for each message, but takes more memory
_NUL = re.compile(rb"(?<!\\)((?:\\\\)*)\\u0000")  # which PostgreSQL cannot store

log = logging.getLogger(__name__)


class Message(msgspec.Struct, gc=False):
    """A record of one of `TOPICS`. Only a tombstone needs its `key`. With an `offset`, it is taken only once."""

    topic: str
    key: bytes | None
    value: bytes | None
    sent_ms: int
    part: int = 0
    offset: int | None = None


def messages_of(topic: str, keyed: Iterable[tuple[str, object]]) -> list[Message]:
    """Records that come straight from the engine."""
    sent_ms = now_ms()
    return [Message(topic, key.encode(), msgspec.json.encode(one) if one else None, sent_ms) for key, one in keyed]


def read_positions(db: Connection) -> dict[tuple[str, int], tuple[int, int]]:
    """For each partition, the next offset, and when the record before that was sent."""
    return {(topic, part): (offset, sent_ms) for topic, part, offset, sent_ms in db.execute(select(positions))}


def take(archive: Archive, messages: Sequence[Message]) -> None:
    """Blocks. A message that cannot be read or stored is counted and passed over."""
    try:
        with archive.writing() as db:
            fresh = _advance(db, messages)
            for start in range(0, len(fresh), _DECODED_AT_ONCE):
                store(db, fresh[start : start + _DECODED_AT_ONCE])
        return
    except (ValueError, OverflowError) as error:
        cause = str(error)
    except DBAPIError as error:
        if not is_bad_value(error):
            raise
        cause = cause_of(error)
    if half := len(messages) // 2:
        take(archive, messages[:half])
        take(archive, messages[half:])
    else:
        with archive.writing() as db:
            for message in _advance(db, messages):
                _pass_over(db, message, cause)


def _advance(db: Connection, messages: Sequence[Message]) -> list[Message]:
    """Those that no desk has stored yet."""
    reached, fresh = read_positions(db), []
    for message in messages:
        if message.offset is not None:
            if message.offset < reached.get(place := (message.topic, message.part), (0, 0))[0]:
                continue
            reached[place] = message.offset + 1, message.sent_ms
        fresh.append(message)
    put(db, positions, [dict(zip(positions.c.keys(), (*k, *v), strict=True)) for k, v in reached.items()])
    return fresh


def _pass_over(db: Connection, message: Message, cause: object) -> None:
    add_to_tally(db, "unreadable", 1)
    if (count := tally(db, "unreadable")).bit_count() == 1:  # ever more rarely
        log.warning("Passed over record %.80r of %s (%d so far): %.200s", message.key, message.topic, count, cause)


def origin_of(record: object, message: Message) -> str:
    """What makes an event the same one when it is read again. Two verdicts can be alike in every field."""
    if isinstance(record, Correction):
        return f"topic {record.correction_id}"
    return (
        f"topic {message.part}/{message.offset}/{message.sent_ms}" if message.offset is not None else f"run {uuid4()}"
    )


def _arrival(message: Message) -> Arrival[Any]:
    if (value := message.value) is None:
        key, record = (message.key or b"").decode().replace("\0", "\ufffd"), None
    else:
        kind, key_of = _RECORDS[message.topic]
        record = decode(kind, _NUL.sub(rb"\1\\ufffd", value) if b"\\u0000" in value else value)
        key = key_of(record)
    is_event = message.topic in ("verdicts", "corrections")
    return Arrival(key, record, message.sent_ms, origin_of(record, message) if is_event else "")


def store(db: Connection, messages: Iterable[Message]) -> None:
    """The topics may come in any order, and give the same archive in the end."""
    of = defaultdict[str, list[Arrival[Any]]](list)
    for message in messages:
        try:
            of[message.topic].append(_arrival(message))
        except (InputError, UnicodeError) as error:
            _pass_over(db, message, error)
    deleted = {arrival.key for arrival in of["posts"] if arrival.record is None}
    deleted |= takedowns.store_takedowns(db, of["takedowns"]) if of["takedowns"] else set()
    deleted |= takedowns.taken_down(db, of["posts"])
    # What is deleted at once is never written.
    links = posts.store_posts(db, [one for one in of["posts"] if one.key not in deleted]) if of["posts"] else {}
    if deleted:
        delete_posts(db, deleted)
    if of["assignments"] and (losers := posts.store_assignments(db, of["assignments"], links)):
        claims.delete_emptied(db, losers)
    for topic, write in _WRITERS.items():
        if of[topic]:
            write(db, of[topic])
    if of["takedowns"]:
        takedowns.remove_silenced(db, {arrival.key for arrival in of["takedowns"] if arrival.record})
    if events := of["verdicts"] + [arrival for arrival in of["corrections"] if arrival.record]:
        claims.show_again(db, audit.store_events(db, events))


_WRITERS: dict[str, Callable[[Connection, list[Arrival[Any]]], None]] = {
    "scores": posts.store_scores,
    "stories": claims.store_stories,
    "claims": claims.store_claims,
    "changes": store_changes,
    "sources": store_sources,
    "alerts": store_alerts,
    "outcomes": audit.store_outcomes,
}
