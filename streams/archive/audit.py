"""Storing what people have done: verdicts, corrections, and what came of those."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, func, select

from claimstream.streams.archive.arrivals import Arrival
from claimstream.streams.archive.dialects import among, put
from claimstream.streams.archive.posts import deleted_among
from claimstream.streams.archive.tables import audit, claims, outcomes, posts
from claimstream.streams.archive.tallies import fact, set_fact
from claimstream.streams.archive.words import spaced
from claimstream.streams.records import Correction, Outcome, Verdict

_KINDS: dict[str, type[Verdict | Correction]] = {"verdict": Verdict, "correction": Correction}


def event_of(row: Any) -> Any:
    """The verdict or correction in a row. A verdict's words have a column of their own, so that they can be erased."""
    event = msgspec.json.decode(row.record, type=_KINDS[row.kind])
    return replace(event, text=row.text) if isinstance(event, Verdict) else event


def lapse(db: Connection) -> set[str]:
    """The topic that held the verdicts so far is gone, so no engine will read them now. Returns their claims."""
    set_fact(db, "lapsed", str(db.scalar(select(func.max(audit.c.number))) or 0))
    return set(db.scalars(select(audit.c.claim_id).where(audit.c.kind == "verdict")))


def verdicts_of(db: Connection, heads: Mapping[str, str], active: Container[str] = ()) -> dict[str, list[Verdict]]:
    """Oldest first, under the head of each claim's family. An `active` claim awaits none that has lapsed."""
    found, lapsed = defaultdict(list), int(fact(db, "lapsed") or 0)
    for row in db.execute(select(audit).where(among(db, audit.c.claim_id, heads)).order_by(audit.c.number)):
        if row.kind == "verdict" and (row.number > lapsed or heads[row.claim_id] not in active):
            found[heads[row.claim_id]].append(event_of(row))
    return found


def store_events(db: Connection, arrivals: Sequence[Arrival[Verdict | Correction]]) -> set[str]:
    """Returns the claims that have a new verdict."""
    events: dict[str, tuple[Verdict | Correction, int]] = {}
    for arrival in arrivals:
        event = arrival.record or Verdict(arrival.key, "withdrawn")
        events.setdefault(arrival.origin, (event, arrival.sent_ms))
    for origin in db.scalars(select(audit.c.origin).where(among(db, audit.c.origin, events))).all():
        del events[origin]
    first = (db.scalar(select(func.max(audit.c.number))) or 0) + 1
    numbered = enumerate(events.items(), first)
    _write(
        db, [{"number": n, "origin": origin, "sent_ms": ms, "event": event} for n, (origin, (event, ms)) in numbered]
    )
    return {event.claim_id for event, _ in events.values() if isinstance(event, Verdict)}


def complete(db: Connection, claim_ids: Collection[str]) -> None:
    """Give verdicts that came before their claims the theme and the words."""
    _write(db, _held(db, among(db, audit.c.claim_id, claim_ids) & audit.c.theme.is_(None)))


def unquote(db: Connection, post_ids: Collection[str]) -> set[str]:
    """Erase these posts' words from verdicts. Returns the claims that those are on."""
    held = _held(db, among(db, audit.c.post_id, post_ids))
    _write(db, held, post_ids)
    return {row["claim_id"] for row in held}


def _held(db: Connection, which: ColumnElement[bool]) -> list[dict[str, Any]]:
    rows = db.execute(select(audit).where(which))
    return [
        {"number": row.number, "origin": row.origin, "sent_ms": row.sent_ms, "event": event_of(row)} for row in rows
    ]


def _write(db: Connection, entries: list[dict[str, Any]], erased: Collection[str] = ()) -> None:
    if not entries:
        return
    verdicts = [entry["event"] for entry in entries if isinstance(entry["event"], Verdict)]
    named = among(db, claims.c.claim_id, {verdict.claim_id for verdict in verdicts})
    columns = claims.c["claim_id", "theme", "post_id", "statement", "text"]
    judged = {row.claim_id: row for row in db.execute(select(*columns).where(named))}
    quoted = {verdict.post_id for verdict in verdicts if verdict.post_id}
    texts: dict[str | None, str] = dict(
        db.execute(select(*posts.c["post_id", "text"]).where(among(db, posts.c.post_id, quoted))).all()
    )
    deleted = deleted_among(db, quoted).union(erased)
    for row in entries:
        event = row.pop("event")
        row |= dict.fromkeys(("kind", "theme", "claim_id", "correction_id", "undoes", "post_id", "text"))
        if isinstance(event, Correction):
            row |= {"kind": "correction", "theme": event.theme, "claim_id": event.claim_id or event.into}
            row |= {"correction_id": event.correction_id, "undoes": event.undoes}
            about = [event.action, event.role, event.statement, event.story_id, event.into, *event.post_ids]
        else:
            claim, text = judged.get(event.claim_id), event.text
            if claim and not text and not event.post_id:
                event = replace(event, post_id=claim.post_id)
            if not text and claim and claim.post_id == event.post_id:
                text = claim.statement or claim.text
            text = None if event.post_id in deleted else text or texts.get(event.post_id)
            event = replace(event, text=None)
            row |= {"kind": "verdict", "theme": claim and claim.theme, "claim_id": event.claim_id}
            row |= {"post_id": event.post_id, "text": text}
            about = [event.verdict, text]
        row["words"] = spaced(event.by, event.note, event.claim_id, *about)
        row["record"] = msgspec.json.encode(event).decode()
    put(db, audit, entries)


def store_outcomes(db: Connection, arrivals: Sequence[Arrival[Outcome]]) -> None:
    last = {arrival.key: arrival.record for arrival in arrivals if arrival.record}
    put(db, outcomes, [{name: getattr(one, name) for name in outcomes.c.keys()} for one in last.values()])  # noqa: SIM118
