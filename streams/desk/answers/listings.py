"""Claims as the API gives them, as they are or as they were."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, case, func, select

from claimstream.streams.archive.arrivals import to_iso, to_ms
from claimstream.streams.archive.dialects import among
from claimstream.streams.archive.history import is_counted
from claimstream.streams.archive.merges import families, survivors
from claimstream.streams.archive.posts import first_number, time_of
from claimstream.streams.archive.showing import Shown
from claimstream.streams.archive.standing import JUDGED, RECENT_MS, growth
from claimstream.streams.archive.tables import assignments, claims
from claimstream.streams.desk.answers.board import clocks, state_at
from claimstream.streams.desk.answers.lists import Answer
from claimstream.streams.desk.listing import Listing, is_only_denied, listing
from claimstream.streams.records import Claim, Exhibit

_decode = msgspec.json.Decoder(Shown).decode
_NO_ESTIMATE = "No estimate had been published by then. The counts are those of the posts made so far."
UNKNOWN = dict.fromkeys(("claim_id", "theme", "status", "text", "statement", "only_denied"))


def listings(db: Connection, numbers: Sequence[int], as_of_ms: int | None = None) -> list[Listing]:
    """In the order given, but for those that are not on the board."""
    table, dated = state_at(as_of_ms)
    found = select(table, claims.c.record, claims.c.story_id).join(claims, claims.c.number == table.c.claim)
    rows = db.execute(found.where(among(db, table.c.claim, numbers), *dated)).all()
    records = {row.claim: _decode(row.record) for row in rows}
    if as_of_ms is not None:
        counts = _recounted(db, [records[row.claim].claim_id for row in rows if not is_counted(row.figures)], as_of_ms)
        records = {row.claim: _as_it_was(records[row.claim], row, counts, as_of_ms) for row in rows}
    clock, listed = clocks(db, as_of_ms), {}
    for row in rows:
        claim = records[row.claim]
        recent = growth(claim.recent_posts, clock[claim.theme] - to_ms(claim.last_seen))
        one = listed[row.claim] = listing(claim, claim.pending_verdict, recent)
        one.status_since, one.was, one.story_id = to_iso(row.status_ms), row.was, claim.story_id and row.story_id
    return [listed[number] for number in numbers if number in listed]


def listings_of(db: Connection, ids: Collection[str], as_of_ms: int | None = None) -> dict[str, Listing]:
    """Under the ids given. A merged claim gives its survivor, unless it still stood alone at that time."""
    heads = survivors(db, ids)
    numbers = db.scalars(select(claims.c.number).where(among(db, claims.c.claim_id, {*ids, *heads.values()}))).all()
    found = {one.claim_id: one for one in listings(db, numbers, as_of_ms)}
    return {id_: one for id_ in ids if (one := found.get(id_) or found.get(heads[id_]))}


def unquoted(listed: Sequence[Listing]) -> list[Listing]:
    return [replace(claim, first_post=None, supporting=(), denying=()) for claim in listed]


def headlines(db: Connection, ids: Collection[str]) -> defaultdict[str, Answer]:
    """The fields of `UNKNOWN` for each claim's survivor."""
    heads = survivors(db, ids)
    records = db.scalars(select(claims.c.record).where(among(db, claims.c.claim_id, set(heads.values()))))
    found = {claim.claim_id: _headline(claim) for claim in map(_decode, filter(None, records))}
    return defaultdict(lambda: UNKNOWN, {id_: found[head] for id_, head in heads.items() if head in found})


def _headline(claim: Claim) -> Answer:
    return {name: is_only_denied(claim) if name == "only_denied" else getattr(claim, name) for name in UNKNOWN}


def _recounted(db: Connection, ids: list[str], as_of_ms: int) -> dict[str, Answer]:
    """The figures of claims that had no record yet, from their posts."""
    if not (heads := families(db, ids)):
        return {}
    column = assignments.c
    merged = {member: head for member, head in heads.items() if member != head}
    head = (case(merged, value=column.claim_id, else_=column.claim_id) if merged else column.claim_id).label("head")
    voices = func.coalesce(column.source_id, func.cast(column.post, column.source_id.type))
    roles = {"independent_sources": "asserts", "denials": "denies", "questions": "questions"}
    figures = [func.count(voices.distinct()).filter(column.role == role).label(name) for name, role in roles.items()]
    figures += [func.count().label("posts"), func.count(voices.distinct()).label("sources")]
    figures += [func.count().filter(column.post >= first_number(as_of_ms - RECENT_MS)).label("recent_posts")]
    found = select(head, func.max(column.post), *figures).group_by("head")
    rows = db.execute(found.where(among(db, column.claim_id, heads), column.post < first_number(as_of_ms + 1)))
    names = [figure.name for figure in figures]
    return {id_: dict(zip(names, row, strict=True), last_seen=to_iso(time_of(last))) for id_, last, *row in rows}


def _as_it_was(claim: Shown, row: Any, counts: dict[str, Answer], as_of_ms: int) -> Shown:
    def known(posts: Sequence[Exhibit]) -> tuple[Exhibit, ...]:
        return tuple(post for post in posts if to_ms(post.created_at) <= as_of_ms)

    then = {name: getattr(row, name) for name in ("status", "value", "posts", "recent_posts", "active")}
    then |= {"last_seen": to_iso(min(row.last_ms, as_of_ms)), "as_of": to_iso(row.since_ms), "merged_into": None}
    if not is_counted(row.figures):
        then |= {"basis": _NO_ESTIMATE, "truth": 0.5, "superseded_by": None, "as_of": to_iso(as_of_ms)}
        then |= dict.fromkeys(("sources", "independent_sources", "denials", "questions"), 0)
        then |= counts.get(claim.claim_id, {})
    then |= msgspec.json.decode(row.figures)
    if not (row.status == claim.status and row.status in JUDGED):
        then |= {"verdict": None, "verdicts": ()}
    if (line := claim.timeline) and line.start:
        steps = max(0, (as_of_ms - to_ms(line.start)) // 1000 // max(line.step_seconds, 1))  # the whole ones
        then["timeline"] = replace(line, posts=line.posts[:steps], denials=line.denials[:steps])
    day = (to_iso(as_of_ms) or "")[:10]
    then["precedents"] = tuple(one for one in claim.precedents if (one.date or "")[:10] <= day)
    then |= {"supporting": known(claim.supporting), "denying": known(claim.denying)}
    return replace(claim, **then, review=None, pending_verdict=None)
