"""Forgetting what is old, and starting again."""

from typing import Any

from sqlalchemy import Connection, Table, delete, exists, select

from claimstream.streams.archive import audit, tables
from claimstream.streams.archive.claims import forget_claims, show_again
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.posts import remove_posts
from claimstream.streams.archive.sources import remove_sources
from claimstream.streams.archive.tables import alerts, assignments, claims, posts, scores, sources, stories
from claimstream.streams.archive.tallies import add_to_tally, note_erasure

_AT_ONCE = 5000
_RESULTS = (
    *(posts, scores, assignments, claims, stories, sources, alerts, tables.deleted_posts, tables.outcomes),
    *(tables.standings, tables.history, tables.claim_tallies, tables.themes, tables.tallies, tables.positions),
    *tables.WORD_INDEXES,
)


def forget_some(db: Connection, before_ms: int) -> bool:
    """Remove some of what was last published before then. Returns whether there was any. The audit stays."""

    def old(table: Table, key: str, *conditions: Any) -> list[Any]:
        return list(db.scalars(select(table.c[key]).where(table.c.sent_ms < before_ms, *conditions).limit(_AT_ONCE)))

    for table in (posts, scores, assignments):
        orphaned = [] if table is posts else [~exists().where(posts.c.post_id == table.c.post_id)]
        if ids := old(table, "post_id", *orphaned):
            add_to_tally(db, "forgotten posts", remove_posts(db, ids))
            return True
    heir = claims.alias()
    # A merged claim is not published again, but leads to posts for as long as its survivor does.
    if numbers := old(claims, "number", ~exists().where(heir.c.claim_id == claims.c.merged_into)):
        db.execute(delete(claims).where(among(db, claims.c.number, numbers)))
        forget_claims(db, numbers)
        add_to_tally(db, "forgotten claims", len(numbers))
        return True
    if ids := old(sources, "source_id"):
        which = among(db, sources.c.source_id, ids) & (sources.c.sent_ms < before_ms)
        add_to_tally(db, "forgotten sources", remove_sources(db, which))
        return True
    unused = ~exists().where(claims.c.story_id.in_([stories.c.story_id, stories.c.merged_into]))
    db.execute(delete(stories).where(stories.c.sent_ms < before_ms, unused))
    if db.execute(delete(alerts).where(alerts.c.sent_ms < before_ms)).rowcount:
        note_erasure(db)
    return False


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
