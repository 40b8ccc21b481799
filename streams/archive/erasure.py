"""Deleting posts, so that no word of them is left."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, select, update

from claimstream.streams.archive import audit
from claimstream.streams.archive.claims import delete_emptied, show_again
from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.dialects import among, put, scrub_step
from claimstream.streams.archive.posts import remove_posts
from claimstream.streams.archive.tables import alerts, assignments, claims, deleted_posts, posts
from claimstream.streams.archive.tallies import add_to_tally, tally

_REST = 20  # times as long as a scrub took, which bounds its share of the writer


def delete_posts(db: Connection, ids: Collection[str]) -> None:
    """Their reposts go too, as those carry their text. The ids are kept, so that a late repeat brings nothing back."""
    of_these = posts.c.repost_of.is_not(None) & among(db, posts.c.repost_of, ids)
    ids = {*ids, *db.scalars(select(posts.c.post_id).where(of_these, posts.c.text != ""))}
    put(db, deleted_posts, [{"post_id": id_} for id_ in ids])
    quoting = audit.unquote(db, ids)
    for table in (assignments, claims):
        quoting.update(filter(None, db.scalars(select(table.c.claim_id).where(among(db, table.c.post_id, ids)))))
    remove_posts(db, ids)
    db.execute(update(alerts).where(among(db, alerts.c.post_id, ids)).values(text=""))
    show_again(db, quoting)
    delete_emptied(db, quoting)


class Scrubber:
    """Clears deleted text from where no query finds it but the file still holds it, a step at a time."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._covered = 0  # the erasures that the scrub under way will have dealt with
        self._spent = self._due = 0.0

    def step(self) -> bool:
        """Blocks briefly. Returns whether a scrub is under way."""
        began, first = time.monotonic(), not self._covered
        if first:
            if began < self._due:
                return False
            with self._archive.reading() as db:
                self._covered, self._spent = tally(db, "erasures") - tally(db, "scrubbed"), 0.0
            if not self._covered:
                return False
        with self._archive.writing() as db:
            unfinished = scrub_step(db, first)
        if not unfinished:
            if self._archive.finish_scrub():
                with self._archive.writing() as db:
                    add_to_tally(db, "scrubbed", min(self._covered, tally(db, "erasures") - tally(db, "scrubbed")))
            self._covered = 0
        self._spent += time.monotonic() - began
        self._due = time.monotonic() + _REST * self._spent
        return unfinished
