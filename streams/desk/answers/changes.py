"""Changes of status."""

from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import Connection, Select, select

from claimstream.streams.archive.arrivals import to_iso
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.history import is_counted
from claimstream.streams.archive.tables import claims, history
from claimstream.streams.desk.answers.listings import headlines
from claimstream.streams.desk.answers.lists import Answer, counted, equal, within
from claimstream.streams.desk.queries import SpanPage

_MOST_COUNTED = 10_000


def _matching(query: SpanPage) -> Select[Any]:
    after = None if query.since_ms is None else query.since_ms + 1
    wanted = equal((history.c.theme, query.theme)) + within(history.c.status_ms, after, query.as_of_ms)
    return select(history.c.claim).where(history.c.status_ms == history.c.since_ms, *wanted)


def _changes(db: Connection, matching: Select[Any], query: SpanPage) -> list[Answer]:
    columns = history.c["theme", "status", "was", "status_ms", "posts", "figures"]
    found = matching.add_columns(*columns, claims.c.claim_id).join(claims, claims.c.number == history.c.claim)
    found = found.order_by(history.c.status_ms.desc(), history.c.claim.desc())
    rows = db.execute(found.limit(query.limit).offset(query.offset)).all()
    worded, changes = headlines(db, {row.claim_id for row in rows}), []
    for row in rows:
        figures = msgspec.json.decode(row.figures)
        change = {name: getattr(row, name) for name in ("claim_id", "theme", "status", "was")}
        change["posts"] = row.posts if is_counted(row.figures) else None
        change |= {"at": to_iso(row.status_ms), "truth": figures["truth"], "basis": figures["basis"]}
        changes.append(worded[row.claim_id] | change)
    return changes


def change_list(db: Connection, query: SpanPage) -> Answer:
    matching = _matching(query)
    return {**counted(db, matching, query.offset + _MOST_COUNTED), "changes": _changes(db, matching, query)}


def changes_of(db: Connection, claim_ids: Collection[str], query: SpanPage) -> list[Answer]:
    return _changes(db, _matching(query).where(among(db, claims.c.claim_id, claim_ids)), query) if claim_ids else []
