"""Following the merges of claims and of stories. Records come in any order, so a chain may dangle or loop."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Column, Connection, select

from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.tables import claims

CLAIM = claims.c.claim_id


def survivors(db: Connection, ids: Collection[str], key: Column[Any] = CLAIM) -> dict[str, str]:
    """For each id, the one that it has been merged into in the end, or itself."""
    into, links, asked = key.table.c.merged_into, dict[str, str](), set(ids)
    while asked:
        found = db.execute(select(key, into).where(among(db, key, asked))).all()
        links |= {own: other for own, other in found if other}
        asked = {other for _, other in found if other} - links.keys()

    def last(id_: str) -> str:
        seen = set()
        while id_ in links and id_ not in seen:
            seen.add(id_)
            id_ = links[id_]
        return id_

    return {id_: last(id_) for id_ in ids}


def families(db: Connection, ids: Collection[str], key: Column[Any] = CLAIM) -> dict[str, str]:
    """The ids and all that have been merged into them, each with the one of `ids` that it belongs to."""
    into, heads = key.table.c.merged_into, {id_: id_ for id_ in ids}
    asked = list(heads)
    while asked:
        found = db.execute(select(key, into).where(into.is_not(None), among(db, into, asked))).all()
        asked = [own for own, _ in found if own not in heads]
        heads = {own: heads[other] for own, other in found} | heads
    return heads


def survivor(db: Connection, id_: str, key: Column[Any] = CLAIM) -> str:
    return survivors(db, [id_], key)[id_]


def family(db: Connection, id_: str) -> list[str]:
    """A claim's survivor, and all that have been merged into that."""
    return list(families(db, [survivor(db, id_)]))
