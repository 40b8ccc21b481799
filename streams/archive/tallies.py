"""Counts and facts that are kept as the archive is written, so that no question has to count a large table."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, func, select

from claimstream.streams.archive.dialects import put
from claimstream.streams.archive.tables import KINDS, claim_tallies, facts, tallies


def tally(db: Connection, name: str, theme: str | None = None) -> int:
    wanted = [] if theme is None else [tallies.c.theme == theme]
    return int(db.scalar(select(func.sum(tallies.c.count)).where(tallies.c.name == name, *wanted)) or 0)


def add_to_tally(db: Connection, name: str, count: int, theme: str = "") -> None:
    if count:
        put(db, tallies, [{"name": name, "theme": theme, "count": tally(db, name, theme) + count}])


def recount_claims(db: Connection, gone: Iterable[Mapping[Any, Any]], come: Iterable[Mapping[Any, Any]]) -> None:
    """Given the rows that have left `standings`, and those that have entered it."""
    claims, posts = Counter[tuple[Any, ...]](), Counter[tuple[Any, ...]]()
    for sign, rows in ((-1, gone), (1, come)):
        for row in rows:
            kind = tuple([row[name] for name in KINDS])
            claims[kind] += sign
            posts[kind] += sign * row["posts"]
    for *names, claims_before, posts_before in db.execute(select(claim_tallies)).all():
        if (kind := tuple(names)) in claims:
            claims[kind] += claims_before
            posts[kind] += posts_before
    put(db, claim_tallies, [dict(zip(KINDS, k, strict=True), claims=claims[k], posts=posts[k]) for k in claims])


def fact(db: Connection, name: str) -> str:
    return db.scalar(select(facts.c.value).where(facts.c.name == name)) or ""


def set_fact(db: Connection, name: str, value: str) -> None:
    put(db, facts, [{"name": name, "value": value}])


def note_erasure(db: Connection) -> None:
    """Text has been deleted, and may linger in the indexes and the log until they are scrubbed."""
    add_to_tally(db, "erasures", 1)
