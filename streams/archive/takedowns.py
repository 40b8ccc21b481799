"""Which posts the takedown of an account covers, however old they are and whenever they arrive."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, exists, select

from claimstream.streams.archive.arrivals import Arrival, to_ms
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.posts import PostRecord
from claimstream.streams.archive.sources import remove_sources
from claimstream.streams.archive.tables import posts, sources, takedowns
from claimstream.streams.records import Takedown


def _held(db: Connection, ids: Collection[str | None]) -> dict[str | None, Mapping[Any, Any]]:
    rows = db.execute(select(takedowns).where(among(db, takedowns.c.source_id, ids))).mappings()
    return {row["source_id"]: row for row in rows}


def _covers(takedown: Mapping[Any, Any], created_at: str | None, sent_ms: int) -> bool:
    """Where a date is lacking, it covers what was published before it: the account may come back."""
    if not created_at:
        return bool(sent_ms <= takedown["sent_ms"])
    return bool(to_ms(created_at) <= takedown["until_ms"] or sent_ms <= takedown["all_ms"])


def store_takedowns(db: Connection, arrivals: Sequence[Arrival[Takedown]]) -> set[str]:
    """Returns the ids of the stored posts that they cover."""
    held = _held(db, {arrival.key for arrival in arrivals})
    for arrival in arrivals:
        if one := arrival.record:
            times = {"until_ms": to_ms(one.until), "all_ms": 0 if one.until else arrival.sent_ms}
            times["sent_ms"], before = arrival.sent_ms, held.get(arrival.key, times)
            held[arrival.key] = {"source_id": arrival.key} | {name: max(ms, before[name]) for name, ms in times.items()}
    put(db, takedowns, list(map(dict, held.values())))
    theirs = select(*posts.c["post_id", "source_id", "created_at", "sent_ms"]).where(among(db, posts.c.source_id, held))
    return {id_ for id_, source, created, sent in db.execute(theirs) if _covers(held[source], created, sent)}


def taken_down(db: Connection, arrivals: Sequence[Arrival[PostRecord]]) -> set[str]:
    """The ids of the arriving posts that an earlier takedown covers."""
    given = [(arrival.record, arrival.sent_ms) for arrival in arrivals if arrival.record]
    held = _held(db, {post.author_id for post, _ in given} - {None}) if given else {}
    return {
        post.id for post, ms in given if post.author_id in held and _covers(held[post.author_id], post.created_at, ms)
    }


def remove_silenced(db: Connection, source_ids: Collection[str]) -> None:
    """Remove those of these sources that have no post left."""
    has_post = exists(posts.c.source_id).where(posts.c.source_id == sources.c.source_id)
    remove_sources(db, among(db, sources.c.source_id, source_ids) & ~has_post)
