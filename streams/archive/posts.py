"""Storing posts, their scores and their assignments."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, delete, select, update

from claimstream.streams.archive.arrivals import Arrival, to_ms
from claimstream.streams.archive.dialects import among, put, put_words
from claimstream.streams.archive.tables import assignments, deleted_posts, post_words, posts, scores
from claimstream.streams.archive.tallies import add_to_tally, note_erasure, tally
from claimstream.streams.archive.words import words_of
from claimstream.streams.records import SCHEMA, Assignment, Score

_SERIAL_BITS = 24
_WITHDRAWN = "withdrawn"
_UNLINKED = dict.fromkeys(("post", "followers", "source_id", "parent_id"))

Row = dict[str, Any]


class _Profile(Struct, gc=False):
    followers: int | None = None


class PostRecord(Struct, gc=False):
    """What the archive keeps of a record of the `posts` topic."""

    id: str
    text: str = ""
    author_id: str | None = None
    author_name: str | None = None
    created_at: str | None = None
    edited_at: datetime | None = None
    platform: str | None = None
    url: str | None = None
    reply_to: str | None = None
    quote_of: str | None = None
    repost_of: str | None = None
    profile: _Profile | None = None
    schema: int = SCHEMA


def first_number(time_ms: int) -> int:
    """A post's number is its second and then a serial, so that every index of posts is in order of time."""
    return time_ms // 1000 << _SERIAL_BITS


def time_of(number: int) -> int:
    return (number >> _SERIAL_BITS) * 1000


def deleted_among(db: Connection, ids: Collection[str]) -> set[str | None]:
    return set(db.scalars(select(deleted_posts.c.post_id).where(among(db, deleted_posts.c.post_id, ids))))


def store_posts(db: Connection, arrivals: Sequence[Arrival[PostRecord]]) -> dict[str, Row]:
    """Passes over tombstones. Returns for each new post what its assignments repeat."""
    given = {arrival.key: (arrival.record, arrival.sent_ms) for arrival in arrivals if arrival.record}
    deleted = deleted_among(db, {*given, *(post.repost_of for post, _ in given.values() if post.repost_of)})
    columns = posts.c["post_id", "number", "edited_ms"]
    known = {row[0]: row for row in db.execute(select(*columns).where(among(db, posts.c.post_id, given)))}
    new, edited = list[Row](), list[Row]()
    for key, (post, sent_ms) in given.items():
        if key in deleted or (post.repost_of in deleted and post.text):
            continue
        row = _row(post, sent_ms)
        if (old := known.get(key)) is None:
            new.append(row)
        elif (row["edited_ms"] or 0) > (old.edited_ms or 0):
            edited.append(row | {"number": old.number})
    _number(db, new)
    if edited:
        db.execute(delete(post_words).where(among(db, post_words.c.rowid, [row["number"] for row in edited])))
        note_erasure(db)
    put(db, posts, new + edited)
    put_words(db, post_words, {row["number"]: words_of(row["text"]) for row in new + edited})
    add_to_tally(db, "posts", len(new))
    links = {row["post_id"]: _link(row) for row in new}
    early = among(db, assignments.c.post_id, links) & assignments.c.reason.is_distinct_from(_WITHDRAWN)
    waiting = db.execute(select(*assignments.c["post_id", "theme", "sent_ms"]).where(early))
    put(db, assignments, [{"post_id": key, "theme": theme, "sent_ms": ms, **links[key]} for key, theme, ms in waiting])
    return links


def _row(post: PostRecord, sent_ms: int) -> Row:
    return {
        "number": first_number(to_ms(post.created_at) or sent_ms),
        "post_id": post.id,
        "text": post.text,
        "source_id": post.author_id,
        "source_name": post.author_name,
        "created_at": post.created_at,
        "platform": post.platform,
        "url": post.url if post.url and post.url.startswith(("https://", "http://")) else None,
        "reply_to": post.reply_to,
        "quote_of": post.quote_of,
        "repost_of": post.repost_of,
        "followers": post.profile and post.profile.followers,
        "edited_ms": to_ms(post.edited_at) or None,
        "sent_ms": sent_ms,
    }


def _link(post: Any) -> Row:
    parent = post["repost_of"] or post["reply_to"] or post["quote_of"]
    return {"post": post["number"], "followers": post["followers"], "source_id": post["source_id"], "parent_id": parent}


def _number(db: Connection, rows: list[Row]) -> None:
    first = tally(db, "serials")
    serials: Iterator[int] = count(first)
    while rows:  # the serials go round, so a post with an old date may find its number taken
        for row in rows:
            row["number"] = row["number"] >> _SERIAL_BITS << _SERIAL_BITS | next(serials) % (1 << _SERIAL_BITS)
        numbers = [row["number"] for row in rows] if (first + len(rows)) >> _SERIAL_BITS else []
        taken = set(db.scalars(select(posts.c.number).where(among(db, posts.c.number, numbers))))
        rows = [row for row in rows if row["number"] in taken]
    add_to_tally(db, "serials", next(serials) - first)


def store_scores(db: Connection, arrivals: Sequence[Arrival[Score]]) -> None:
    last = {arrival.key: arrival for arrival in arrivals}
    rows = [
        {"post_id": key, "credibility": score.credibility, "reasons": "\n".join(score.reasons), "sent_ms": one.sent_ms}
        for key, one in last.items()
        if (score := one.record)
    ]
    put(db, scores, rows)
    if len(rows) < len(last):
        db.execute(delete(scores).where(among(db, scores.c.post_id, [k for k, one in last.items() if not one.record])))


def store_assignments(db: Connection, arrivals: Sequence[Arrival[Assignment]], links: dict[str, Row]) -> set[str]:
    """`links` spares it looking for the posts that have just been stored. Returns the claims that may have lost one."""
    last = {arrival.key: arrival for arrival in arrivals}
    given = [(one.record, one.sent_ms) for one in last.values() if one.record]
    withdrawn = [key.partition("/")[::2] for key, one in last.items() if not one.record]
    changed = [id_ for _, id_ in withdrawn] + [one.id for one, _ in given if one.revision]
    losers = db.scalars(select(assignments.c.claim_id).where(among(db, assignments.c.post_id, changed))).all()
    unseen = {one.id for one, _ in given} - links.keys()
    columns = posts.c["post_id", "number", "followers", "source_id", "repost_of", "reply_to", "quote_of"]
    found = db.execute(select(*columns).where(among(db, posts.c.post_id, unseen))).mappings()
    links = links | {row["post_id"]: _link(row) for row in found}
    deleted = deleted_among(db, unseen - links.keys())
    rows = [
        {"post_id": one.id, "theme": one.theme or "", "claim_id": one.claim_id, "role": one.role, "reason": one.reason}
        | {"sent_ms": sent_ms, **links.get(one.id, _UNLINKED)}
        for one, sent_ms in given
        if one.id not in deleted
    ]
    put(db, assignments, rows)
    for theme in {theme for theme, _ in withdrawn}:
        ids = [id_ for its_theme, id_ in withdrawn if its_theme == theme]
        # The row stays until the post's own tombstone, which needs it to find the claim that quotes the post.
        change = update(assignments).where(among(db, assignments.c.post_id, ids), assignments.c.theme == theme)
        db.execute(change.values(role=None, reason=_WITHDRAWN, **_UNLINKED))
    return set(filter(None, losers))


def remove_posts(db: Connection, ids: Collection[str]) -> int:
    """With their scores and assignments. Returns how many there were."""
    numbers = db.scalars(delete(posts).where(among(db, posts.c.post_id, ids)).returning(posts.c.number)).all()
    db.execute(delete(post_words).where(among(db, post_words.c.rowid, numbers)))
    for table in (scores, assignments):
        db.execute(delete(table).where(among(db, table.c.post_id, ids)))
    add_to_tally(db, "posts", -len(numbers))
    note_erasure(db)
    return len(numbers)
