"""Forgetting what is old, and starting again."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, Connection, delete, exists, select

from claimstream.streams.archive import audit, tables
from claimstream.streams.archive.claims import forget_claims, show_again
from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.posts import remove_posts
from claimstream.streams.archive.sources import remove_sources
from claimstream.streams.archive.tables import alerts, assignments, claims, posts, scores, sources, stories
from claimstream.streams.archive.tallies import add_to_tally, note_erasure

_AT_ONCE = 5000
_RESULTS = (
    *(posts, scores, assignments, claims, stories, sources, alerts, tables.deleted_posts, tables.outcomes),
    *(tables.standings, tables.history, tables.claim_tallies, tables.themes, tables.tallies, tables.positions),
    *(tables.takedowns, *tables.WORD_INDEXES),
)


def forgetting(archive: Archive, before_ms: int) -> Iterator[bool]:
    """Remove what was last published before then, a little at each step. The audit stays."""

    def old(key: Column[Any], *conditions: Any) -> Iterator[list[Any]]:
        found = select(key).where(key.table.c.sent_ms < before_ms, *conditions).limit(_AT_ONCE)
        while True:
            with archive.reading() as db:  # a scan, which must not hold up the writer
                keys = list(db.scalars(found))
            if not keys:
                return
            yield keys

    for table in (posts, scores, assignments):
        orphaned = [] if table is posts else [~exists().where(posts.c.post_id == table.c.post_id)]
        for ids in old(table.c.post_id, *orphaned):
            with archive.writing() as db:
                add_to_tally(db, "forgotten posts", remove_posts(db, ids))
            yield True
    heir = claims.alias()
    # A merged claim is not published again, but leads to posts for as long as its survivor does.
    for numbers in old(claims.c.number, ~exists().where(heir.c.claim_id == claims.c.merged_into)):
        with archive.writing() as db:
            removal = delete(claims).where(among(db, claims.c.number, numbers), claims.c.sent_ms < before_ms)
            forget_claims(db, gone := list(db.scalars(removal.returning(claims.c.number))))
            add_to_tally(db, "forgotten claims", len(gone))
        yield True
    for ids in old(sources.c.source_id):
        with archive.writing() as db:
            which = among(db, sources.c.source_id, ids) & (sources.c.sent_ms < before_ms)
            add_to_tally(db, "forgotten sources", remove_sources(db, which))
        yield True
    unused = ~exists().where(claims.c.story_id.in_([stories.c.story_id, stories.c.merged_into]))
    for key, conditions in ((stories.c.story_id, [unused]), (alerts.c.alert_id, [])):
        for ids in old(key, *conditions):
            with archive.writing() as db:
                db.execute(delete(key.table).where(among(db, key, ids)))
                note_erasure(db)
            yield True


def forget_results(db: Connection) -> None:
    """Remove all that the engine made. What people did stays."""
    for table in _RESULTS:
        db.execute(delete(table))
    note_erasure(db)


def unquote_absent(db: Connection) -> None:
    """Erase from verdicts the words of posts that are no longer among the results."""
    quoted = tables.audit.c.post_id
    absent = select(quoted).where(quoted.is_not(None), ~exists().where(posts.c.post_id == quoted))
    show_again(db, audit.unquote(db, db.scalars(absent).all()))
    note_erasure(db)
