"""Lists of sources, and one source's page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Connection, FromClause, func, select

from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.standing import JUDGED
from claimstream.streams.archive.tables import RANKED, assignments, claims, posts, sources, standings
from claimstream.streams.archive.tallies import tally
from claimstream.streams.desk.answers.board import FLAGGED, FLAGS, sides_of
from claimstream.streams.desk.answers.listings import listings, unquoted
from claimstream.streams.desk.answers.lists import Answer, counted, equal, scanning
from claimstream.streams.desk.listing import Listing
from claimstream.streams.desk.queries import Refused, SourceKey, SourceQuery
from claimstream.streams.records import Source

_MOST_COUNTED, _MOST_JUDGED = 1000, 100
_FIELDS = [name for name in Source.__struct_fields__ if name != "schema"]
_KEYS = {"record": ["track_record", "claims"], "active": ["claims"]}
_SIDES = ("asserts", "repeats", "denies")


def _order(table: FromClause, sort: str) -> list[Any]:
    columns = [table.c[name] for name in (*_KEYS.get(sort, ["reliability"]), "source_id", "theme")]
    return columns if sort == "unreliable" else [column.desc() for column in columns]


def source_list(db: Connection, query: SourceQuery) -> Answer:
    ranking = query.sort not in _KEYS
    found = select(*sources.c[tuple(_FIELDS)]).where(*equal((sources.c.theme, query.theme)))
    if searching := scanning(sources.c.words, query.q, inside=True):
        most = query.offset + _MOST_COUNTED
        hits = found.with_only_columns(sources.c.source_id).where(*searching).order_by(*_order(sources, "record"))
        ids = db.scalars(hits.limit(most + 1)).all()
        everyone, more = min(len(ids), most), len(ids) > most
        found = found.where(among(db, sources.c.source_id, ids[:most]), *searching)
    else:
        everyone, more = tally(db, "sources", query.theme), False
    if ranking:
        found = found.where(RANKED)
    total = counted(db, found.with_only_columns(sources.c.theme))["total"] if ranking else everyone
    page = db.execute(found.order_by(*_order(sources, query.sort)).limit(query.limit).offset(query.offset))
    return {"total": total, "more": more, "unranked": max(everyone - total, 0), "sources": [Source(*r) for r in page]}


def sources_named(db: Connection, theme: str, ids: Sequence[str | None]) -> list[Source]:
    wanted = among(db, sources.c.source_id, set(filter(None, ids))) & (sources.c.theme == theme)
    found = [Source(*row) for row in db.execute(select(*sources.c[tuple(_FIELDS)]).where(wanted))]
    return sorted(found, key=lambda source: ids.index(source.source_id))


def mark_sides(listed: Iterable[Listing], sides: Mapping[str, Any]) -> None:
    for claim in listed:
        claim.side = sides.get(claim.claim_id)
        if claim.side in _SIDES and claim.status in FLAGS["true"] + FLAGS["false"]:
            claim.agrees = (claim.side == "denies") == (claim.status in FLAGS["false"])


def source_page(db: Connection, key: SourceKey) -> Answer:
    if not (found := sources_named(db, key.theme, [key.id])):
        raise Refused(404, "The archive holds no such source in that theme.")
    own = posts.join(assignments, (assignments.c.post_id == posts.c.post_id) & (assignments.c.theme == key.theme))
    counts = select(assignments.c.role, func.count()).select_from(own).where(posts.c.source_id == key.id)
    roles = dict(db.execute(counts.group_by(assignments.c.role)).all())
    sides = {claim: side for claim, side in sides_of(db, (key.id,)).items() if side in _SIDES}
    flagged = select(standings.c.claim).join(claims, claims.c.number == standings.c.claim)
    flagged = flagged.where(among(db, claims.c.claim_id, sides), standings.c.status.in_(FLAGGED))
    flagged = flagged.where(claims.c.theme == key.theme)
    flagged = flagged.order_by(standings.c.status.in_(JUDGED).desc(), standings.c.top.desc(), standings.c.claim)
    judged = unquoted(listings(db, db.scalars(flagged.limit(_MOST_JUDGED)).all()))
    mark_sides(judged, sides)
    return asdict(found[0]) | {
        "posts": sum(roles.values()),
        "roles": {r: n for r, n in roles.items() if r},
        "judged": judged,
    }
